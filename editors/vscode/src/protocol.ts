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
  undone?: string;
  /** The files in which a revert has left changes. */
  left?: string[];
  page?: string;
  files?: { base?: string }[];
  transactions?: Transaction[];
}

export interface Transaction {
  id: string;
  time: string;
  command: string;
  agent?: string;
  explanation?: string;
  undoes?: string;
  state?: string;
  files: { file_path: string; lines_added?: number; lines_removed?: number }[];
}

export interface Documents<T> {
  documents: T[];
}

export interface SyncRequest {
  uri: string;
  load?: boolean;
  reload?: boolean;
  resend?: boolean;
}

export interface DocumentState {
  uri: string;
  version: number;
  /** In UTF-16 units. */
  length: number;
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

export interface Merge {
  uri: string;
  /** The SHA-256 of the file's bytes. */
  hash: string;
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
  watch?: boolean;
}

export interface DocumentDiagnostics {
  uri: string;
  checked: boolean;
  diagnostics: { line: number; severity: string; message: string; source?: string }[];
}

export interface FileChange {
  kind: "create" | "delete" | "move";
  uri: string;
  newUri?: string;
  version?: number;
  open?: boolean;
}

/** Lines count from 1. */
export interface Active {
  uri: string;
  line: number;
  endLine: number;
  selection: string;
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
  agent?: string;
  explanation?: string;
  warnings?: string[];
  /** How many more reviews are queued. */
  waiting?: number;
  files: ReviewFile[];
}

export interface EditedFile {
  index: number;
  text: string;
}

export interface Verdict {
  choice: "accept" | "reject" | "correct" | "cancel" | "unavailable";
  feedback?: string;
  files?: EditedFile[];
}

export interface ReviewOutcome {
  id: string;
  outcome: "applied" | "failed" | "withdrawn";
  message?: string;
}

export interface Hunk {
  id: string;
  /** Counts from 1 in today's text. For a removal it is the line after. */
  line: number;
  old: string;
  new: string;
  caller?: string;
  explanation?: string;
  /** The user may have written it. */
  unsure?: boolean;
}

export interface ChangedFile {
  uri: string;
  file_path: string;
  label: string;
  created?: boolean;
  deleted?: boolean;
  moved_from?: string;
  lines_added?: number;
  lines_removed?: number;
  hunks: Hunk[];
}
