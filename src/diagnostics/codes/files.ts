export const FILE_CODES = {
  usage: "A command, flag or flag value is wrong. `podfall help COMMAND` lists them.",
  "cannot-read": "A file or folder is missing or cannot be read.",
  "cannot-write": "A result cannot be written. Earlier results are left whole.",
  "out-of-memory": "Node's heap is full. `NODE_OPTIONS=--max-old-space-size=MB` sets its size, for each thread.",
  "sheet-too-long": "A table has more rows than an Excel sheet holds, so the workbook leaves it out. Its CSV is whole.",
} as const;
