// The explanation, the warnings and the buttons, pinned in the diff at its first change.

import * as vscode from "vscode";
import type { Review, ReviewFile } from "../protocol";
import { oneLine } from "../words";
import { originalOf } from "./files";

const mostLinesAboveNote = 4;

/** The note shows below the given line of the proposal, or with -1 above its first. */
export function pinNote(
  comments: vscode.CommentController,
  review: Review,
  proposal: vscode.Uri,
  line: number,
): vscode.CommentThread {
  const agent = review.agent ?? "An agent";
  const explanation = (review.explanation ?? "").split("\n").filter((line) => line.trim() !== "");
  const paragraphs = [...(review.warnings ?? []).map((warning) => `⚠ ${warning}`), ...explanation];
  // A thread without comments has a bin icon, which would remove it and its buttons.
  if (paragraphs.length === 0 || review.files.length > 1) {
    paragraphs.push(oneLine(`${agent} wants to ${review.files.map(describe).join(", ")}`, 200));
  }

  const range = line < 0 ? undefined : new vscode.Range(line, 0, line, 0);
  const thread = comments.createCommentThread(
    proposal,
    range as unknown as vscode.Range, // The type of a thread's range has undefined, and that of this argument lacks it.
    // The words stand as authors, which are never read as Markdown. A comment with a body would
    // open the Comments panel, over the terminal in which the user talks to the agent.
    paragraphs.map((name) => ({ author: { name }, body: "", mode: vscode.CommentMode.Preview })),
  );
  const byAgent = review.agent !== undefined && review.agent !== "user";
  thread.label = byAgent ? `${review.title} (${agent})` : review.title;
  thread.canReply = false;
  thread.collapsibleState = vscode.CommentThreadCollapsibleState.Expanded;
  return thread;
}

function describe({ kind, label, newLabel }: ReviewFile): string {
  return kind === "move" ? `move ${label} to ${newLabel ?? ""}` : `${kind} ${label}`;
}

/** The lines of the first change in the proposal, from 0. A long one is cut short, to leave room for the note. */
export function firstChange(file: ReviewFile): { first: number; last: number } {
  const [before, after] = [originalOf(file).split("\n"), file.after.split("\n")];
  const differing = after.findIndex((line, i) => line !== before[i]);
  const first = differing < 0 ? after.length - 1 : differing;
  // The change ends where two lines in a row come from the original again. One alone may be just a bracket.
  const original = before.slice(first, first + 2 * mostLinesAboveNote).join("\n");
  const limit = Math.min(first + mostLinesAboveNote, after.length) - 1;
  let last = first;
  while (last < limit && !original.includes(after.slice(last + 1, last + 3).join("\n"))) last++;
  return { first, last };
}
