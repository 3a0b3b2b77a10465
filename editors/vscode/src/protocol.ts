// The messages that the server and its plugins add to LSP. docs/protocol.md describes them.

import type { ApplyWorkspaceEditParams, ApplyWorkspaceEditResult } from "vscode-languageclient/node";

export type Code =
  | "CANCELLED"
  | "CONFLICT"
  | "EDITOR_REFUSED"
  | "INVALID_ENCODING"
  | "LIMIT_EXCEEDED"
  | "OUTCOME_UNKNOWN"
  | "PERMISSION_DENIED";

/** Why a document cannot be edited. The message reaches the agent. */
export class Refusal extends Error {
  constructor(
    readonly code: Code,
    message: string,
  ) {
    super(message);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The fields of a command's result that the extension reads; callers get all of them. */
export interface Result {
  success: boolean;
  error_code?: string;
  message?: string;
  retryable?: boolean;
  recovery_hints?: string[];
  file_path?: string;
  files_edited?: number;
  applied_edit?: unknown;
  workspace_edit?: unknown;
}

export interface SyncRequest {
  uri: string;
  load?: boolean;
  resend?: boolean;
}

export interface DocumentState {
  uri: string;
  version: number;
  hash: string;
  dirty: boolean;
  readOnly: boolean;
  refusal?: { code: Code; message: string };
}

export interface ApplyRequest extends ApplyWorkspaceEditParams {
  /** Unix milliseconds. */
  deadline?: number;
}

export interface ApplyAnswer extends ApplyWorkspaceEditResult {
  code?: Code;
}

export interface SaveRequest {
  uri: string;
  version: number;
}

export interface SaveAnswer {
  uri: string;
  saved: boolean;
  reason?: string;
}

export interface DiagnosticsRequest {
  uris: string[];
  waitMs: number;
}

export interface DocumentDiagnostics {
  uri: string;
  diagnostics: { line: number; severity: string; message: string; source?: string }[];
}

export interface FileChange {
  kind: "create" | "delete" | "move";
  uri: string;
  newUri?: string;
  version?: number;
}

export interface ReviewFile {
  uri: string;
  label: string;
  kind: "edit" | "create" | "delete" | "move";
  newLabel?: string;
  before: string;
  after: string;
}

export interface Review {
  id: string;
  title: string;
  explanation?: string;
  warnings?: string[];
  files: ReviewFile[];
}

export interface EditedFile {
  index: number;
  text: string;
}

export interface Verdict {
  choice: "accept" | "reject" | "correct";
  feedback?: string;
  files?: EditedFile[];
}
