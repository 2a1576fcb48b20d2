/** Joins alternatives into one case-blind pattern. Their gaps must be bounded, which keeps matching linear. */
export function anyOf(...alternatives: string[]): RegExp {
  return new RegExp(alternatives.map((source) => `(?:${source})`).join('|'), 'i');
}
