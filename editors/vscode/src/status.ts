import * as vscode from "vscode";
import { State } from "vscode-languageclient/node";
import type { Reviews } from "./review/queue";
import type { Server } from "./server";

interface Look {
  text: string;
  tooltip: string;
  command: string;
  background?: "warning" | "error";
}

/** One status bar item for the server's health and the reviews that wait. */
export function showStatus(server: Server, reviews: Reviews): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Right);
  item.name = "Emend";
  let state = State.Starting;
  const update = () => {
    const { text, tooltip, command, background } = lookOf(state, reviews.count);
    Object.assign(item, { text, tooltip, command });
    item.backgroundColor = background && new vscode.ThemeColor(`statusBarItem.${background}Background`);
  };
  update();
  item.show();
  return vscode.Disposable.from(
    item,
    reviews.onDidChange(update),
    server.onDidChangeState((newState) => {
      state = newState;
      update();
    }),
  );
}

function lookOf(state: State, reviews: number): Look {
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
  return { text: "$(check) Emend", tooltip: "Emend is ready. Click for its log.", command: "emend.showLog" };
}
