/** The kinds of derivation, and which one a pasted text is. A file's extension says so itself. */

import type { TextFile } from "../engine/protocol.ts";

/** The first whose pattern is in the text is taken. */
const KINDS: [format: string, label: string, extensions: string, pattern: RegExp][] = [
  ["notebook", "Notebook", "ipynb", /^\s*\{[^{]*"(cells|metadata)"/],
  ["latex", "LaTeX", "tex latex ltx", /\\documentclass|\\begin\{document\}/],
  ["rst", "reStructuredText", "rst", /^\.\. math::|:math:`/m],
  ["markdown", "Markdown", "md markdown qmd rmd", /^(#+ |```).*\n[\s\S]*\$/m],
  ["python", "Python", "py pyw", /^(def \w+\(|import \w|from [\w.]+ import )/m],
  ["rust", "Rust", "rs", /^[ \t]*(pub )?fn \w+[(<]/m],
  ["c", "C or C++", "c h cc cpp cxx hh hpp ino", /^(#include|(static )?(void|double|float) \w+\()/m],
  ["matlab", "MATLAB", "m", /^(function\b.*\(|syms )/m],
  ["latex", "LaTeX", "", /\\begin\{(align|equation|eqnarray|gather|multline)|\\\[|\\\(/],
  ["markdown", "Markdown", "", /\$/],
  ["text", "Plain text", "txt", /^/],
];

export function labelOf(format: string): string {
  return KINDS.find(([known]) => known === format)?.[1] ?? format;
}

export function formatOf({ name, text }: TextFile): string {
  const extension = /\.(\w+)$/.exec(name)?.[1]?.toLowerCase();
  const named = extension && KINDS.find(([, , extensions]) => extensions.split(" ").includes(extension));
  const opening = text.slice(0, 20_000);
  return (named || KINDS.find(([, , , pattern]) => pattern.test(opening)))?.[0] ?? "text";
}

export function withExtension(file: TextFile): TextFile {
  const extension = KINDS.find(([format]) => format === formatOf(file))?.[2].split(" ")[0];
  return file.name.includes(".") ? file : { ...file, name: `${file.name}.${extension}` };
}
