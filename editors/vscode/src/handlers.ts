import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { applyEdit } from "./apply/apply";
import type { Baselines } from "./baselines";
import type { Changes } from "./changes/list";
import { Diagnostics } from "./diagnostics";
import { follow } from "./follow";
import { Mirror, type Notify } from "./mirror";
import { Presence } from "./presence";
import type * as protocol from "./protocol";
import type { Reviews } from "./review/reviews";
import { save } from "./save";
import { sync } from "./sync";

/** What this extension tells the server that it can do. */
export function capabilities(terminalId: string): object {
  return {
    version: 2,
    can: ["load", "reload", "save", "follow", "merge", "diagnostics", "review", "changes", "focus"],
    normalizesLineEndings: true,
    // The extension host's, which is an ancestor of the agents that other extensions start.
    pid: process.pid,
    label: vscode.workspace.name,
    terminalId,
    changesHint: '"Emend: Show Changes"',
    undoHint: '"Emend: Undo an Edit"',
  };
}

/** Connects a server that has just started to the parts of the window that outlive it. */
export function attach(
  client: LanguageClient,
  baselines: Baselines,
  reviews: Reviews,
  changes: Changes,
): vscode.Disposable {
  // Methods go by name: the library delays typed notifications unequally, which could reorder them.
  // A send fails only when the server has gone, and the next server is told everything anew.
  const notify: Notify = (method, params) => client.sendNotification(method, params).catch(() => undefined);
  const mirror = new Mirror(notify, baselines);
  const diagnostics = new Diagnostics(mirror, notify);
  const presence = new Presence(notify);
  // Not by onRequest: the library installs its own handler for this request after the server starts.
  client.middleware.workspace = { handleApplyEdit: (request) => applyEdit(mirror, baselines.saves, request) };
  return vscode.Disposable.from(
    mirror,
    diagnostics,
    presence,
    client.onRequest("emend/sync", async ({ documents }: protocol.Documents<protocol.SyncRequest>) => ({
      documents: await sync(mirror, baselines, documents),
    })),
    client.onRequest("emend/save", async ({ documents }: protocol.Documents<protocol.SaveRequest>) => ({
      documents: await save(mirror, baselines, documents),
    })),
    client.onRequest("emend/merged", ({ documents }: protocol.Documents<protocol.Merge>) => {
      for (const merge of documents) baselines.merged(merge);
      return {};
    }),
    client.onRequest("emend/diagnostics", (request: protocol.DiagnosticsRequest) => ({
      documents: diagnostics.report(request),
    })),
    client.onRequest("emend/follow", async (request: { changes: protocol.FileChange[] }) => {
      // A new file would otherwise open in the group of the review that has just accepted it.
      if (request.changes.some(({ open }) => open)) await reviews.idle();
      await follow(mirror, request.changes);
      return {};
    }),
    client.onRequest("emend/active", () => presence.active()),
    client.onRequest("emend/review", (review: protocol.Review) => reviews.ask(review)),
    client.onNotification("emend/closeReview", (outcome: protocol.ReviewOutcome) => reviews.close(outcome)),
    client.onNotification("emend/changes", ({ files }: { files: protocol.ChangedFile[] }) => changes.set(files)),
    { dispose: () => reviews.cancel() },
    { dispose: () => changes.set([]) },
  );
}
