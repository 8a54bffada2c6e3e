type Child = Node | string | false | undefined;

/** Strings become text nodes, so no name can be markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Readonly<Record<string, string>> = {},
  ...children: readonly Child[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children.filter((child) => child !== false && child !== undefined));
  return made;
}

export function button(text: string, onPress: () => void, label: string = text): HTMLButtonElement {
  const made = element(
    "button",
    { type: "button", ...(label !== text && { "aria-label": label, title: label }) },
    text,
  );
  made.addEventListener("click", onPress);
  return made;
}

/** The browser must not restore its choice after Back: it would do so without an event, over the wrong chart. */
export function menu(label: string, choices: readonly string[]): HTMLSelectElement {
  const options = choices.map((choice) => element("option", {}, choice));
  return element("select", { "aria-label": label, autocomplete: "off" }, ...options);
}

/** Has the styles say which ways a table scrolls, for as long as it does. Many systems show no scroll bar. */
export function markIfClipped(scroller: HTMLElement): HTMLElement {
  const mark = (): void => {
    scroller.classList.toggle("wide", scroller.scrollWidth > scroller.clientWidth);
    scroller.classList.toggle("tall", scroller.scrollHeight > scroller.clientHeight);
  };
  const observer = new ResizeObserver(() => requestAnimationFrame(mark));
  for (const each of [scroller, ...scroller.children]) observer.observe(each);
  return scroller;
}

/** A heading that starts with `>` is of a column of figures, and one with `*` of the column that names the row. */
export function table(label: string, headings: readonly string[], body: HTMLElement): HTMLElement {
  const head = headings.map((text) =>
    element("th", { scope: "col", class: { ">": "number", "*": "naming" }[text[0]] ?? "" }, text.replace(/^[>*]/, "")),
  );
  const whole = element("table", {}, element("thead", {}, element("tr", {}, ...head)), body);
  return markIfClipped(
    element("div", { class: "scroller", tabindex: "0", role: "region", "aria-label": label }, whole),
  );
}
