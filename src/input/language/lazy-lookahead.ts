import { type ILookaheadStrategy, LLkLookaheadStrategy } from "chevrotain";

type ForAlternation = ILookaheadStrategy["buildLookaheadForAlternation"];
type ForOptional = ILookaheadStrategy["buildLookaheadForOptional"];

function builtOnFirstUse<This, Argument, Result>(
  build: () => (this: This, argument?: Argument) => Result,
): (this: This, argument?: Argument) => Result {
  let lookahead: ReturnType<typeof build> | undefined;
  return function (argument) {
    lookahead ??= build();
    return lookahead.call(this, argument);
  };
}

/** Works a choice's lookahead out when a text first reaches it. Most scenarios use a small part of the grammar. */
export class LazyLookahead extends LLkLookaheadStrategy {
  override buildLookaheadForAlternation(options: Parameters<ForAlternation>[0]): ReturnType<ForAlternation> {
    return builtOnFirstUse(() => super.buildLookaheadForAlternation(options));
  }

  override buildLookaheadForOptional(options: Parameters<ForOptional>[0]): ReturnType<ForOptional> {
    return builtOnFirstUse(() => super.buildLookaheadForOptional(options));
  }
}
