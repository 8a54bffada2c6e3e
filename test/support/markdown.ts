const FENCE = /^( *)```(\w*)(.*)\n([\s\S]*?)^\1```$/gm;

export function blocksOf(page) {
  return [...page.matchAll(FENCE)].map(({ 1: indent, 2: language, 3: info, 4: text, index }) => ({
    language,
    file: /\bfile=(\S+)/.exec(info)?.[1],
    text: text.replace(new RegExp(`^${indent}`, "gm"), ""),
    line: page.slice(0, index).split("\n").length,
  }));
}

/** The commands of a `console` block, each with the lines shown under it. */
export function commandsOf(text) {
  const commandOf = (part) => {
    const [line, ...shown] = part.split("\n").map((each) => each.trim());
    const [, command, target, status] = /^(.*?)(?: +> +(\S+))?(?: +# (?:exit (\d+))?.*)?$/.exec(line);
    const words = command.match(/(?:"[^"]*"|'[^']*'|[^\s"'])+/g).map((word) => word.replace(/(["'])(.*?)\1/g, "$2"));
    return { line, words, target, status: Number(status ?? 0), shown: shown.filter((each) => /[^…]/.test(each)) };
  };
  return text.split(/^\$ /m).slice(1).map(commandOf);
}

/** `…` stands for any text within a line. */
export function shows(output, line) {
  const pieces = line.split("…").map((piece) => piece.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  return new RegExp(pieces.join(".*")).test(output);
}

export function linksOf(page) {
  const prose = page.replace(FENCE, "").replace(/`[^`\n]*`/g, "");
  return [...prose.matchAll(/\]\(([^)\s]+)\)/g)].map(([, link]) => link).filter((link) => !/^[a-z]+:/.test(link));
}

/** As GitHub makes them from headings. */
export function anchorsOf(page) {
  const headings = [...page.replace(FENCE, "").matchAll(/^#+ (.*)/gm)].map(([, text]) => text.toLowerCase());
  return headings.map((text) => text.replace(/[^\p{L}\p{N} _-]/gu, "").replaceAll(" ", "-"));
}
