// Text for the user. Agents choose file names and explanations, so neither may act as a link or an icon.

/** A notification turns [label](command:…) into a link. */
export function withoutLinks(text: string): string {
  return text.replaceAll("](", "] (");
}

/** Labels turn $(name) into an icon. */
export function oneLine(text: string, longest = 80): string {
  const line = text.trim().replace(/\s+/g, " ").replaceAll("$(", "$\u200B(");
  return line.length > longest ? `${line.slice(0, longest)}…` : line;
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

export function lineCounts(file: { lines_added?: number; lines_removed?: number }): string {
  return `+${file.lines_added ?? 0} −${file.lines_removed ?? 0}`;
}
