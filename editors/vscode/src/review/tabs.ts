// Finding and closing the tabs of reviews.

import * as vscode from "vscode";
import { allTabs, editedBy } from "../tabs";
import { scheme } from "./files";

/** The proposal that a tab shows; for a multi-file diff, its first. */
export function proposalIn(tab: vscode.Tab): vscode.Uri | undefined {
  // The input of a multi-file diff has no class in the stable API.
  const { textDiffs } = (tab.input ?? {}) as { textDiffs?: vscode.TabInputTextDiff[] };
  const uri = textDiffs?.[0]?.modified ?? editedBy(tab);
  return uri?.scheme === scheme ? uri : undefined;
}

export function reviewTabs(wanted: (proposal: vscode.Uri) => boolean): vscode.Tab[] {
  return allTabs().filter((tab) => {
    const proposal = proposalIn(tab);
    return proposal !== undefined && wanted(proposal);
  });
}

/** Closes tabs without the prompt for an unsaved proposal. */
export async function closeReviewTabs(unwanted: (proposal: vscode.Uri) => boolean): Promise<void> {
  for (const tab of reviewTabs(unwanted)) {
    // After a reload, a dirty tab may not have loaded its document yet.
    const proposal = proposalIn(tab);
    if (tab.isDirty && proposal) await vscode.workspace.openTextDocument(proposal);
  }
  await Promise.all(
    vscode.workspace.textDocuments
      .filter(({ uri, isDirty }) => isDirty && uri.scheme === scheme && unwanted(uri))
      .map(async (document) => document.save()),
  );
  const tabs = reviewTabs(unwanted);
  if (tabs.length > 0) await vscode.window.tabGroups.close(tabs, true);
}
