// Package command declares emend's commands and runs them through the one pipeline:
// read, plan, review, commit, verify.
package command

import (
	"fmt"
	"reflect"

	"github.com/google/jsonschema-go/jsonschema"

	"emend/lsp/policy"
)

// A Command is one row of the table from which the LSP capability, the MCP tool list, the VS Code
// manifest and the reference are all made.
type Command struct {
	Name, Title, Description string
	ReadOnly                 bool

	arguments func() arguments
	run       func(*call) error
	ask       policy.Ask
}

// Table lists every command.
var Table = []Command{
	{
		Name: "read_file", Title: "Read file", ReadOnly: true,
		Description: "Read a file as the user sees it, with unsaved changes. Read before you edit.",
		arguments:   func() arguments { return new(readArguments) }, run: (*call).readFile,
	},
	{
		Name: "multi_edit", Title: "Edit file",
		Description: "The everyday edit tool. Makes one or more find-and-replace edits in a file, in order, all or none. " +
			"Copy each old_string verbatim from the file, with enough lines to be unique.",
		arguments: func() arguments { return new(multiEditArguments) }, run: (*call).write,
	},
	{
		Name: "multi_edit_files", Title: "Edit files",
		Description: "Like multi_edit, for several files at once: all change or none. Give each file edits or new_content.",
		arguments:   func() arguments { return new(multiEditFilesArguments) }, run: (*call).write,
	},
	{
		Name: "edit_file", Title: "Edit file with approval", ask: policy.Always,
		Description: "One find-and-replace that the user must approve each time. Prefer multi_edit.",
		arguments:   func() arguments { return new(editFileArguments) }, run: (*call).write,
	},
	{
		Name: "replace_file_contents", Title: "Write whole file",
		Description: "Create a file, or rewrite most of one. The user reviews it. Send the whole text, never a placeholder.",
		arguments:   func() arguments { return new(replaceArguments) }, run: (*call).write,
	},
	{
		Name: "apply_patch", Title: "Apply patch",
		Description: "Apply a patch, all or none. The only tool that deletes or moves files.",
		arguments:   func() arguments { return new(patchArguments) }, run: (*call).write,
	},
	{
		Name: "undo", Title: "Undo edit",
		Description: "Undo an earlier call, keeping all later work.",
		arguments:   func() arguments { return new(undoArguments) }, run: (*call).undo,
	},
	{
		Name: "status", Title: "Status", ReadOnly: true,
		Description: "Show the editor, the roots, and which open files have unsaved changes.",
		arguments:   func() arguments { return new(statusArguments) }, run: (*call).status,
	},
}

// Instructions tells an agent how to use the commands.
const Instructions = `Use these tools to read and change files, in place of your own: they see the user's unsaved text and keep the editor's undo.
1. read_file first. Copy old_string verbatim from it, without line numbers.
2. Edit with multi_edit (one file) or multi_edit_files (several). Use replace_file_contents only for a new file or a rewrite, and apply_patch to delete or move. edit_file asks the user every time.
3. A refusal changed nothing. Act on its error_code:
MATCH_NOT_FOUND: if context.already_applied, that edit is done. Otherwise copy old_string from context.snippet and resend the whole call.
AMBIGUOUS_MATCH: add nearby lines to old_string, or set replace_all.
CONFLICT: the file changed. Read it again and redo the edit.
USER_CORRECTED: do what feedback says.
USER_REJECTED, PROTECTED_PATH, OUTSIDE_WORKSPACE, REVIEW_UNAVAILABLE: stop and tell the user. Never make the change another way.
OUTCOME_UNKNOWN: the one refusal that may have changed something. Read the files before you retry.
Any other: follow recovery_hints.
4. After success, user_edits shows how the user changed your proposal, and saved:false means that builds and tests still see the old text.`

// Schema returns the schema of the command's arguments. Agents pay for every byte of the tool
// list, so the options that all writing commands share are described on multi_edit alone.
func (c Command) Schema() *jsonschema.Schema {
	schema := schemaOf(reflect.TypeOf(c.arguments()).Elem())
	if !c.ReadOnly && c.Name != "multi_edit" {
		for name := range schemaOf(reflect.TypeFor[options]()).Properties {
			schema.Properties[name].Description = ""
		}
	}
	return schema
}

func schemaOf(arguments reflect.Type) *jsonschema.Schema {
	schema, err := jsonschema.ForType(arguments, &jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[matchMode](): {Type: "string", Enum: []any{tolerant, exact}},
		reflect.TypeFor[saveMode]():  {Type: "string", Enum: []any{ifClean, never}},
	}})
	if err != nil {
		panic(fmt.Sprintf("the arguments %v have no schema: %v", arguments, err))
	}
	simplify(schema)
	return schema
}

// simplify removes what small models and strict hosts stumble over: nullable types and
// additionalProperties. Parse is what refuses an unknown argument.
func simplify(schema *jsonschema.Schema) {
	if len(schema.Types) > 0 {
		schema.Type, schema.Types = schema.Types[len(schema.Types)-1], nil
	}
	schema.AdditionalProperties = nil
	if schema.Type == "object" && schema.Properties == nil {
		schema.Properties = map[string]*jsonschema.Schema{}
	}
	for _, property := range schema.Properties {
		simplify(property)
	}
	if schema.Items != nil {
		simplify(schema.Items)
	}
}
