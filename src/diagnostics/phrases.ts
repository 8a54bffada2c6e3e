/** `a, b, c and 4 more` */
export function someOf(names: Iterable<string>, most: number = 5): string {
  const all = [...names];
  return `${all.slice(0, most).join(", ")}${all.length > most ? ` and ${all.length - most} more` : ""}`;
}
