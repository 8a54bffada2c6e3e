import type { Span } from "../../diagnostics/diagnostic.js";
import {
  type ActionSyntax,
  type Expression,
  type NodeChoice,
  OBJECT_WORDS,
  type ObjectWord,
  type Reference,
  type Statement,
} from "../../scenario/syntax.js";
import { BlockParser } from "./block-parser.js";
import type { Rule } from "./expression-parser.js";
import { spanOf } from "./scanner.js";

type Failure = Extract<ActionSyntax, { duration?: Expression; node: NodeChoice } | { verb: "failZone" }>;

/** The grammar of what can follow `at INSTANT`, and of the references that it acts on. */
export class ActionParser extends BlockParser {
  protected begin(word: string): Span {
    return spanOf(this.take(word));
  }

  readonly kind: Rule<ObjectWord> = this.RULE("kind", (): ObjectWord => this.oneOf(OBJECT_WORDS).image as ObjectWord);

  /** In `scale node to 3` and `omit pod`, the word is a workload's name. */
  readonly reference: Rule<Reference> = this.RULE(
    "reference",
    (): Reference => ({
      kind: this.OPTION({
        GATE: () => this.isNameAt(2) && (this.LA(2).image !== "to" || this.LA(3).image === "to"),
        DEF: () => this.SUBRULE(this.kind),
      }),
      name: this.SUBRULE(this.name),
    }),
  );

  readonly patch: Rule<Statement & { type: "patch" }> = this.RULE("patch", (): Statement & { type: "patch" } => ({
    type: "patch",
    span: this.begin("patch"),
    target: this.SUBRULE(this.reference),
    body: this.SUBRULE(this.block),
  }));

  readonly action: Rule<ActionSyntax> = this.RULE(
    "action",
    (): ActionSyntax =>
      this.OR<ActionSyntax>({
        DEF: [
          { ALT: () => this.SUBRULE(this.scaling) },
          { ALT: () => this.SUBRULE(this.failure) },
          {
            GATE: () => this.LA(1).image !== "delete" || (this.LA(2).image === "node" && this.isNameAt(3)),
            ALT: () => this.SUBRULE(this.nodeAction),
          },
          {
            ALT: () => ({
              verb: this.oneOf(["restart", "delete"]).image as "restart",
              target: this.SUBRULE(this.reference),
            }),
          },
          { ALT: () => ({ ...this.SUBRULE(this.patch), verb: "patch" }) },
        ],
        ERR_MSG: 'an action: "scale", "restart", "delete", "patch", "fail", "drain", "cordon" or "uncordon"',
      }),
  );

  readonly scaling: Rule<ActionSyntax> = this.RULE("scaling", (): ActionSyntax => {
    this.take("scale");
    const target = this.SUBRULE(this.reference);
    this.take("to");
    return { verb: "scale", target, count: this.value(this.sum) };
  });

  readonly failure: Rule<ActionSyntax> = this.RULE("failure", (): ActionSyntax => {
    this.take("fail");
    const zone = (): Failure => {
      this.take("zone");
      return { verb: "failZone", zone: this.SUBRULE(this.label) };
    };
    const node = (): Failure => ({ verb: "failNode", node: this.SUBRULE(this.chosenNode) });
    const failure = this.OR({ DEF: [{ ALT: node }, { ALT: zone }], ERR_MSG: '"node" or "zone"' });
    const duration = this.OPTION(() => {
      this.take("for");
      return this.value(this.sum);
    });
    return { ...failure, duration };
  });

  readonly nodeAction: Rule<ActionSyntax> = this.RULE("nodeAction", (): ActionSyntax => {
    const { image } = this.oneOf(["drain", "cordon", "uncordon", "delete"]);
    return { verb: image === "delete" ? "deleteNode" : (image as "drain"), node: this.SUBRULE(this.chosenNode) };
  });

  readonly chosenNode: Rule<NodeChoice> = this.RULE("chosenNode", (): NodeChoice => {
    this.take("node");
    const by = this.OPTION({
      GATE: () => this.isNameAt(2) && this.LA(2).image !== "for",
      DEF: () => this.oneOf(["busiest", "of"]).image as "busiest" | "of",
    });
    return { by: by ?? "name", name: this.SUBRULE(this.name) };
  });
}
