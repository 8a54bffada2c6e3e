export const ADVICE_CODES = {} as const;
