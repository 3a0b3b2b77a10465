import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { applyEdit } from "./apply";
import { Diagnostics } from "./diagnostics";
import { follow } from "./follow";
import { Mirror } from "./mirror";
import type { DiagnosticsRequest, FileChange, Review, SaveRequest, SyncRequest } from "./protocol";
import type { Reviews } from "./review/queue";
import { save } from "./save";
import { sync } from "./sync";

/** Connects a server that has just started to the window. */
export function attach(client: LanguageClient, reviews: Reviews): vscode.Disposable {
  // Methods go by name: the library delays typed notifications unequally, which could reorder them.
  const mirror = new Mirror((method, params) => client.sendNotification(method, params));
  const diagnostics = new Diagnostics();
  // Not by onRequest: the library installs its own handler for this request after the server starts.
  client.middleware.workspace = { handleApplyEdit: (request) => applyEdit(mirror, request) };
  return vscode.Disposable.from(
    mirror,
    diagnostics,
    client.onRequest("emend/sync", async ({ documents }: { documents: SyncRequest[] }) => ({
      documents: await sync(mirror, documents),
    })),
    client.onRequest("emend/save", async ({ documents }: { documents: SaveRequest[] }) => ({
      documents: await save(mirror, documents),
    })),
    client.onRequest("emend/diagnostics", async (request: DiagnosticsRequest) => ({
      documents: await diagnostics.report(request),
    })),
    client.onRequest("emend/follow", async ({ changes }: { changes: FileChange[] }) => {
      await follow(mirror, changes);
      return {};
    }),
    client.onRequest("emend/review", (review: Review) => reviews.ask(review)),
    client.onNotification("emend/closeReview", ({ id }: { id: string }) => reviews.withdraw(id)),
    { dispose: () => reviews.withdrawAll() },
  );
}
