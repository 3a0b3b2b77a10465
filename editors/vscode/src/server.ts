// The window's one server process: starting it, restarting it, and calling it.

import * as vscode from "vscode";
import {
  type DynamicFeature,
  ExecuteCommandRequest,
  type InitializeParams,
  LanguageClient,
  State,
  type StaticFeature,
} from "vscode-languageclient/node";
import { type Code, messageOf, type Result } from "./protocol";
import { withoutLinks } from "./words";

const settingNames = ["review", "protect", "allow", "limits", "trace"];

export interface Options {
  executable: string;
  log: vscode.LogOutputChannel;
  capabilities: object;
  /** Answers the requests of one server process, until the result is disposed. */
  attach(client: LanguageClient): vscode.Disposable;
  beforeStop(): Promise<void>;
}

class Client extends LanguageClient {
  constructor(private readonly options: Options) {
    super(
      "emend",
      "Emend",
      { command: options.executable, args: ["lsp"] },
      // No document selector: mirror.ts synchronises the documents.
      { outputChannel: options.log, initializationOptions: userSettings },
    );
  }

  // The library would register the server's commands only while it runs, and answer undefined if
  // it dies during one. tools.ts registers them instead.
  override registerFeature(feature: StaticFeature | DynamicFeature<unknown>): void {
    if ("registrationType" in feature && feature.registrationType.method === ExecuteCommandRequest.method) return;
    super.registerFeature(feature);
  }

  protected override fillInitializeParams(params: InitializeParams): void {
    super.fillInitializeParams(params);
    params.capabilities.experimental = { emend: this.options.capabilities };
  }
}

export class Server {
  private readonly stateChanged = new vscode.EventEmitter<State>();
  readonly onDidChangeState = this.stateChanged.event;
  private client: Client | undefined;
  private restarted = Promise.resolve();
  private settings = "";

  constructor(private readonly options: Options) {}

  /** Starts the server with today's settings, in place of any that runs. */
  restart(): Promise<void> {
    this.settings = JSON.stringify(userSettings());
    this.restarted = this.restarted.then(async () => {
      await this.stop();
      // A client that failed to start cannot start again, so each attempt has its own.
      this.client = this.createClient();
      await this.client.start().catch(() => undefined); // The client has told the user why.
    });
    return this.restarted;
  }

  /** A restart ends the reviews on show, so it takes a change to the settings that the server gets. */
  followSettings(): void {
    if (JSON.stringify(userSettings()) !== this.settings) void this.restart();
  }

  async stop(): Promise<void> {
    await this.options.beforeStop();
    await this.client?.dispose().catch(() => undefined); // It has logged why, and ends the process.
  }

  /** Runs a command of the server's table. Like the server, it answers a failure with a result. */
  async call(command: string, args: unknown[], token?: vscode.CancellationToken): Promise<Result> {
    await this.restarted;
    const { client } = this;
    // After a crash the library starts the server again; this waits for that start.
    if (client?.state === State.Starting) await client.start().catch(() => undefined);
    if (!client?.isRunning()) {
      return failure(
        "EDITOR_REFUSED",
        "emend's server is not running; nothing was changed",
        'Ask the user to look at "Emend: Show Log" and to run "Emend: Restart Server".',
      );
    }
    if (token?.isCancellationRequested) return failure("CANCELLED", "the call was cancelled; nothing was changed");
    try {
      return (await client.sendRequest(ExecuteCommandRequest.type, { command, arguments: args }, token)) as Result;
    } catch (error) {
      return failure(
        "OUTCOME_UNKNOWN",
        `emend's server did not finish the call: ${messageOf(error)}`,
        "Read the files before you try again: the edit may have landed.",
      );
    }
  }

  /** Runs a command for the user, who is told why if it fails. */
  async callAsUser(name: string, args: object): Promise<Result> {
    const result = await this.call(`emend.${name}`, [args, { caller: "user" }]);
    const declined = result.error_code === "USER_REJECTED" || result.error_code === "USER_CORRECTED";
    if ((!result.success && !declined) || result.left) {
      void vscode.window.showWarningMessage(withoutLinks(`Emend: ${result.message ?? `${name} failed`}`));
    }
    return result;
  }

  private createClient(): Client {
    const client = new Client(this.options);
    let attachment: vscode.Disposable | undefined;
    client.onDidChangeState(({ newState }) => {
      attachment?.dispose();
      attachment = newState === State.Running ? this.options.attach(client) : undefined;
      this.stateChanged.fire(newState);
    });
    return client;
  }
}

/** Only what the user has set, so that defaults do not override config.json, and never a workspace's value. */
function userSettings(): Record<string, unknown> {
  const configuration = vscode.workspace.getConfiguration("emend");
  return Object.fromEntries(settingNames.map((name) => [name, configuration.inspect(name)?.globalValue]));
}

function failure(code: Code, message: string, hint?: string): Result {
  return { success: false, error_code: code, message, retryable: false, recovery_hints: hint ? [hint] : [] };
}
