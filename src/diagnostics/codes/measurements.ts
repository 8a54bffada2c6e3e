export const MEASUREMENT_CODES = {} as const;
