import * as vscode from "vscode";
import { State } from "vscode-languageclient/node";
import type { Changes } from "./changes/list";
import type { Reviews } from "./review/reviews";
import type { Server } from "./server";
import { counted } from "./words";

interface Look {
  text: string;
  tooltip: string;
  command: string;
  background?: "warning" | "error";
}

/** One status bar item for the server's health, the reviews that wait and the agents' changes. */
export function showStatus(server: Server, reviews: Reviews, changes: Changes): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Right);
  item.name = "Emend";
  let state = State.Starting;
  const update = () => {
    const { text, tooltip, command, background } = lookOf(state, reviews.count, changes);
    Object.assign(item, { text, tooltip, command });
    item.backgroundColor = background && new vscode.ThemeColor(`statusBarItem.${background}Background`);
  };
  update();
  item.show();
  return vscode.Disposable.from(
    item,
    reviews.onDidChange(update),
    changes.onDidChange(update),
    server.onDidChangeState((newState) => {
      state = newState;
      update();
    }),
  );
}

function lookOf(state: State, reviews: number, changes: Changes): Look {
  if (state === State.Starting) {
    return { text: "$(loading~spin) Emend", tooltip: "Emend is starting", command: "emend.showLog" };
  }
  if (state !== State.Running) {
    return {
      text: "$(error) Emend: stopped",
      tooltip: "Agents cannot reach this window. Click to restart.",
      command: "emend.restart",
      background: "error",
    };
  }
  if (reviews > 0) {
    return {
      text: `$(diff) Emend: ${reviews} to review`,
      tooltip: "An agent is waiting for you. Click to go to the review.",
      command: "emend.review.show",
      background: "warning",
    };
  }
  if (changes.count > 0) {
    return {
      text: `$(diff-multiple) Emend: ${counted(changes.count, "change")}`,
      tooltip: `Agents have changed ${counted(changes.files.length, "file")}. Click to keep or revert.`,
      command: "emend.changes.show",
    };
  }
  return { text: "$(check) Emend", tooltip: "Emend is ready. Click for its log.", command: "emend.showLog" };
}
