// The explanation, the warnings and the buttons, pinned in the diff above its first change.

import * as vscode from "vscode";
import type { Review } from "../protocol";
import type { Pair } from "./files";

export function pinNote(
  comments: vscode.CommentController,
  review: Review,
  first: Pair,
): vscode.CommentThread {
  const paragraphs = [
    ...(review.warnings ?? []).map((warning) => `⚠ ${warning}`),
    ...(review.explanation ?? "").split("\n").filter((line) => line.trim() !== ""),
  ];
  const line = Math.max(firstChangedLine(first.file.before, first.file.after) - 1, 0);
  const thread = comments.createCommentThread(
    first.after,
    new vscode.Range(line, 0, line, 0),
    // The words stand as authors, which are never read as Markdown. A comment with a body would
    // open the Comments panel, over the terminal in which the user talks to the agent.
    paragraphs.map((name) => ({ author: { name }, body: "", mode: vscode.CommentMode.Preview })),
  );
  thread.label = review.title;
  thread.canReply = false;
  thread.collapsibleState = vscode.CommentThreadCollapsibleState.Expanded;
  return thread;
}

/** Counts from 0. */
function firstChangedLine(before: string, after: string): number {
  let line = 0;
  for (let i = 0; i < after.length && before[i] === after[i]; i++) {
    if (after[i] === "\n") line++;
  }
  return line;
}
