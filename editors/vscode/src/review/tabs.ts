// Finding and closing the tabs of reviews.

import * as vscode from "vscode";
import { allTabs, editedBy } from "../tabs";
import { scheme } from "./files";

/** The API has no type for the tab of a multi-file diff, so it is known by its label. */
export const wholeReviewTitle = "Review: all";

export function isWholeReview(tab: vscode.Tab): boolean {
  return editedBy(tab) === undefined && tab.label.startsWith(wholeReviewTitle);
}

export function reviewTabs(): vscode.Tab[] {
  return allTabs().filter((tab) => editedBy(tab)?.scheme === scheme || isWholeReview(tab));
}

/** Closes tabs without the prompt for an unsaved proposal. */
export async function closeReviewTabs(): Promise<void> {
  for (const tab of reviewTabs()) {
    // After a reload, a dirty tab may not have loaded its document yet.
    const proposal = editedBy(tab);
    if (tab.isDirty && proposal) await vscode.workspace.openTextDocument(proposal);
  }
  const documents = vscode.workspace.textDocuments.filter(({ uri }) => uri.scheme === scheme);
  await Promise.all(
    documents.map(async (document) => {
      // VS Code keeps a document for minutes after its tab, and language servers would keep its problems listed.
      if (document.languageId !== "plaintext") await vscode.languages.setTextDocumentLanguage(document, "plaintext");
      if (document.isDirty) await document.save();
    }),
  );
  const tabs = reviewTabs();
  if (tabs.length > 0) await vscode.window.tabGroups.close(tabs, true);
}
