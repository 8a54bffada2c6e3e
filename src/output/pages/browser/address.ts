import { appendTo } from "../../../units/lists.js";

/** The reader's choices, kept after the `#` of the page's address, so that a reload, Back or a link shows the same. */
export class Address {
  private readonly choices = new URLSearchParams(location.hash.slice(1));
  private readonly watchers = new Map<string, (() => void)[]>();

  constructor() {
    // The page's own changes replace the address and fire no event, so this is an address that the reader gave.
    addEventListener("hashchange", () => location.reload());
  }

  get(key: string): string | undefined {
    return this.choices.get(key) ?? undefined;
  }

  watch(key: string, onChange: () => void): void {
    appendTo(this.watchers, key, onChange);
  }

  /** A choice that is as the page opens is left out, by giving no value. */
  set(key: string, value: string | undefined): void {
    if (value === this.get(key)) return;
    if (value === undefined) this.choices.delete(key);
    else this.choices.set(key, value);
    for (const onChange of this.watchers.get(key) ?? []) onChange();
    const address = new URL(location.href);
    address.hash = this.choices.toString();
    history.replaceState(null, "", address);
  }
}
