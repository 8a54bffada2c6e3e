export const STUDY_CODES = {} as const;
