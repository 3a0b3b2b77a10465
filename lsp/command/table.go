// Package command declares emend's commands: their names, arguments and results. It runs none of
// them; package pipeline does.
package command

import (
	"slices"

	"emend/lsp/policy"
)

// A Command is one row of the table from which the LSP capability, the MCP tool list, the VS Code
// manifest and the reference are all made.
type Command struct {
	Name, Title, Description string
	Audience                 Audience
	ReadOnly                 bool
	Ask                      policy.Ask

	arguments func() arguments
}

// An Audience says where a command is offered.
type Audience int

// The audiences.
const (
	Agents Audience = iota // in tool lists, and wherever People's are
	People                 // in editors and on the command line
	Hooks                  // only to emend's own hooks
)

// The names that other packages act on.
const (
	ReadFile     = "read_file"
	Undo         = "undo"
	Status       = "status"
	Changes      = "changes"
	Keep         = "keep"
	Revert       = "revert"
	History      = "history"
	Show         = "show"
	Turns        = "turns"
	Rewind       = "rewind"
	FollowWrites = "follow_writes"
	SaveAll      = "save_all"
	EndTurn      = "end_turn"
	TakeReverted = "take_reverted"
)

// Table lists every command.
var Table = []Command{
	{
		Name: ReadFile, Title: "Read file", ReadOnly: true, arguments: newArguments[readArguments],
		Description: "Read a file as the user sees it, with unsaved changes, or list a folder.",
	},
	{
		Name: "multi_edit", Title: "Edit file", arguments: newArguments[multiEditArguments],
		Description: "The everyday edit tool. Makes find-and-replace edits in a file, in order, all or none. " +
			"Copy each old_string verbatim from the file, with enough lines to be unique. " +
			`To replace, delete or move a function that you have read, give only "func Name(" and block:true. ` +
			"Its comment moves or goes with it.",
	},
	{
		Name: "multi_edit_files", Title: "Edit files", arguments: newArguments[multiEditFilesArguments],
		Description: "Like multi_edit, for several files: all change or none. Give each file edits or new_content.",
	},
	{
		Name: "edit_file", Title: "Edit file with approval", Ask: policy.Always,
		arguments:   newArguments[editFileArguments],
		Description: "One find-and-replace that the user must approve each time. Prefer multi_edit.",
	},
	{
		Name: "replace_file_contents", Title: "Write whole file", arguments: newArguments[replaceArguments],
		Description: "Create a file, or rewrite most of one, which the user reviews. Never send a placeholder.",
	},
	{
		Name: "apply_patch", Title: "Apply patch", arguments: newArguments[patchArguments],
		Description: "Apply a patch, all or none. The only tool that deletes or moves files.",
	},
	{
		Name: Undo, Title: "Undo edit", arguments: newArguments[undoArguments],
		Description: "Undo an earlier call, keeping all later work.",
	},
	{
		Name: Status, Title: "Status", ReadOnly: true, arguments: newArguments[statusArguments],
		Description: "Show the user's active file and selection, the roots, and which open files have unsaved changes.",
	},
	{
		Name: Changes, Title: "List changes", Audience: People, ReadOnly: true,
		arguments:   newArguments[changesArguments],
		Description: "List the agents' changes that nobody has kept or reverted.",
	},
	{
		Name: Keep, Title: "Keep changes", Audience: People, arguments: newArguments[keepArguments],
		Description: "Keep changes: they leave the list, and no file changes. One argument chooses them. " +
			"It can be undone.",
	},
	{
		Name: Revert, Title: "Revert changes", Audience: People, arguments: newArguments[revertArguments],
		Description: "Take changes back, in a transaction that can be undone. Choose them as for keep.",
	},
	{
		Name: History, Title: "List transactions", Audience: People, ReadOnly: true,
		arguments:   newArguments[historyArguments],
		Description: "List the transactions under the roots, the newest first.",
	},
	{
		Name: Show, Title: "Show transaction or turn", Audience: People, ReadOnly: true,
		arguments:   newArguments[showArguments],
		Description: "Show the diff of one transaction or turn.",
	},
	{
		Name: Turns, Title: "List turns", Audience: People, ReadOnly: true, arguments: newArguments[historyArguments],
		Description: "List the turns under the roots, the newest first: each prompt, with the files that it changed.",
	},
	{
		Name: Rewind, Title: "Rewind", Audience: People, arguments: newArguments[rewindArguments],
		Description: "Take back a turn and all later ones, kept or committed, and leave the user's own work.",
	},
	{Name: FollowWrites, Audience: Hooks, arguments: newArguments[followArguments]},
	{Name: SaveAll, Audience: Hooks, arguments: newArguments[noArguments]},
	{Name: EndTurn, Audience: Hooks, ReadOnly: true, arguments: newArguments[endTurnArguments]},
	{Name: TakeReverted, Audience: Hooks, ReadOnly: true, arguments: newArguments[noArguments]},
}

// For returns the commands that are offered to any of the audiences.
func For(audiences ...Audience) []Command {
	isForOthers := func(c Command) bool { return !slices.Contains(audiences, c.Audience) }
	return slices.DeleteFunc(slices.Clone(Table), isForOthers)
}

// Instructions tells an agent how to use the commands. Some hosts show only the first line.
const Instructions = `emend reads and edits files with the user's unsaved text, and can move, delete or replace a ` +
	`whole function without retyping it.
1. Copy old_string verbatim from read_file, without line numbers.
2. Edit with multi_edit (one file) or multi_edit_files (several). Use replace_file_contents only for a new file or ` +
	`a rewrite, and apply_patch to delete or move a file. The user reviews each change to a build file, such as a ` +
	`Makefile, go.mod or package.json.
3. A refusal changed nothing. Act on its error_code:
MATCH_NOT_FOUND: if context.already_applied, that edit is done. Otherwise copy old_string from context.snippet and ` +
	`resend the whole call.
USER_CORRECTED: do what feedback says.
USER_REJECTED, PROTECTED_PATH, OUTSIDE_WORKSPACE, REVIEW_UNAVAILABLE: stop and tell the user. Never make the change ` +
	`another way.
OUTCOME_UNKNOWN: the one refusal that may have changed something. Read the files before you retry.
Any other: follow recovery_hints.
4. After success, read any message. on_disk:false means that builds and tests still see the old text.`
