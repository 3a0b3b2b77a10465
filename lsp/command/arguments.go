package command

// This file holds the arguments of the commands that agents call.

import (
	"cmp"
	"fmt"

	"emend/edits/patch"
)

// arguments is a command's argument type. fill checks the values and turns them into a request.
// Texts that may be empty are pointers, so that a forgotten one never deletes anything.
type arguments interface {
	fill(request *Request) error
}

func newArguments[T any, P interface {
	*T
	arguments
}]() arguments {
	return P(new(T))
}

// hostArgument is added by Gemini CLI to every call, and is its own business.
const hostArgument = "wait_for_previous"

type hostArguments struct {
	WaitForPrevious bool `json:"wait_for_previous,omitempty"`
}

// A MatchMode says how much of old_string's layout is forgiven.
type MatchMode string

// A SaveMode says whether an edit of an open file is to reach the disk.
type SaveMode string

// The modes.
const (
	Tolerant MatchMode = "tolerant"
	Exact    MatchMode = "exact"
	Never    SaveMode  = "never"
	IfClean  SaveMode  = "if_clean"
)

// Options are what every writing command takes.
type Options struct {
	DryRun              bool      `json:"dry_run,omitempty" jsonschema:"Change nothing; return diff_preview"`
	Explanation         string    `json:"explanation,omitempty" jsonschema:"Why; shown to the user"`
	RequireConfirmation *bool     `json:"require_confirmation,omitempty" jsonschema:"Ask for review, or waive it"`
	BaseVersion         string    `json:"base_version,omitempty" jsonschema:"The version that you last saw"`
	Match               MatchMode `json:"match,omitempty" jsonschema:"tolerant (default) forgives layout"`
	Backup              *bool     `json:"backup,omitempty" jsonschema:"true also writes FILE.bak; false keeps no copy"`
	Save                SaveMode  `json:"save,omitempty" jsonschema:"never leaves an open file's edit unsaved"`
	IncludeContent      bool      `json:"include_content,omitempty" jsonschema:"Return final_content"`
	IncludeDiagnostics  bool      `json:"include_diagnostics,omitempty" jsonschema:"Return the editor's new errors"`
	hostArguments
}

func (o Options) fill(request *Request) error {
	request.Options = o
	if o.Match != "" && o.Match != Tolerant && o.Match != Exact {
		return invalid("match must be %q or %q", Tolerant, Exact)
	}
	if o.Save != "" && o.Save != Never && o.Save != IfClean {
		return invalid("save must be %q or %q", Never, IfClean)
	}
	return nil
}

type fileArgument struct {
	FilePath string `json:"file_path" jsonschema:"Absolute, or relative to the root"`
}

// add appends a part for this file. where is the path of the argument that holds it.
func (f fileArgument) add(request *Request, where string, part Part) error {
	if f.FilePath == "" {
		return invalid("%sfile_path is missing or empty", where)
	}
	part.Path = f.FilePath
	request.Parts = append(request.Parts, part)
	return nil
}

type readArguments struct {
	fileArgument
	Offset int `json:"offset,omitempty" jsonschema:"First line to return, from 1"`
	Limit  int `json:"limit,omitempty" jsonschema:"Most lines to return"`
	Column int `json:"column,omitempty" jsonschema:"To read on in a line that was cut: next_column"`
	hostArguments
}

func (a *readArguments) fill(request *Request) error {
	if min(a.Offset, a.Limit, a.Column) < 0 {
		return invalid("offset, limit and column must not be negative")
	}
	request.Offset, request.Limit, request.Column = a.Offset, a.Limit, a.Column
	return a.add(request, "", Part{})
}

type editFileArguments struct {
	fileArgument
	editArgument
	Options
}

func (a *editFileArguments) fill(request *Request) error {
	part, err := editPart(a.FilePath, []editArgument{a.editArgument}, func(int) string { return "" })
	return cmp.Or(a.add(request, "", part), err, a.Options.fill(request))
}

type multiEditArguments struct {
	fileArgument
	Edits list[editArgument] `json:"edits" jsonschema:"Each sees the result of the one before"`
	Options
}

func (a *multiEditArguments) fill(request *Request) error {
	part, err := batch(a.FilePath, a.Edits, "")
	return cmp.Or(a.add(request, "", part), err, a.Options.fill(request))
}

type filesEntry struct {
	fileArgument
	Edits       list[editArgument] `json:"edits,omitempty"`
	NewContent  *string            `json:"new_content,omitempty" jsonschema:"The whole text, in place of edits"`
	BaseVersion string             `json:"base_version,omitempty"`
}

// part takes an empty new_content beside edits for a field that was not used.
func (entry filesEntry) part(where string) (Part, error) {
	switch {
	case entry.NewContent != nil && len(entry.Edits) == 0:
		return Part{Content: entry.NewContent, Count: 1}, nil
	case entry.NewContent != nil && *entry.NewContent != "":
		return Part{}, invalid("%s has both edits and new_content; send one", where[:len(where)-1])
	}
	return batch(entry.FilePath, entry.Edits, where)
}

type multiEditFilesArguments struct {
	Files list[filesEntry] `json:"files" jsonschema:"The files and their changes"`
	Options
}

func (a *multiEditFilesArguments) fill(request *Request) error {
	if len(a.Files) == 0 {
		return invalid("files is missing or empty")
	}
	request.Several = true
	for i, entry := range a.Files {
		where := fmt.Sprintf("files[%d].", i)
		part, err := entry.part(where)
		part.BaseVersion = entry.BaseVersion
		if err := cmp.Or(entry.add(request, where, part), err); err != nil {
			return PartError{err, i, entry.FilePath}
		}
	}
	return a.Options.fill(request)
}

type replaceArguments struct {
	fileArgument
	NewContent *string `json:"new_content" jsonschema:"The whole text"`
	Options
}

func (a *replaceArguments) fill(request *Request) error {
	var err error
	if a.NewContent == nil {
		err = invalid(`new_content is missing; send "" to empty the file`)
	}
	request.OpensFile = true
	return cmp.Or(a.add(request, "", Part{Content: a.NewContent, Count: 1}), err, a.Options.fill(request))
}

type patchArguments struct {
	Patch string `json:"patch" jsonschema:"A unified diff, a *** Begin Patch envelope, or SEARCH/REPLACE blocks"`
	Options
}

func (a *patchArguments) fill(request *Request) error {
	if a.Patch == "" {
		return invalid("patch is missing or empty")
	}
	files, err := patch.Parse(a.Patch, patch.Limits{Files: request.limits.Files, Edits: request.limits.Edits})
	if err != nil {
		return err
	}
	for _, file := range files {
		part := Part{Path: file.Path, Count: max(1, file.Count()), Executable: file.Executable}
		switch {
		case file.Kind == patch.Add:
			part.Content, part.Creates = &file.Content, true
		case file.CopyFrom != "":
			part.Find, part.Source = file.Edits, file.CopyFrom
		case file.MoveTo != "":
			part.Find, part.Source, part.Path, part.Deletes = file.Edits, file.Path, file.MoveTo, true
		default:
			part.Find, part.Deletes, part.MayCreate = file.Edits, file.Kind == patch.Delete, file.FromNothing
		}
		if file.Padding != "" {
			part.Padded = file.Path + file.Padding
		}
		if file.Opaque() {
			part.Find = nil
		}
		request.Parts = append(request.Parts, part)
	}
	request.Several = len(files) > 1
	return a.Options.fill(request)
}

type undoArguments struct {
	TransactionID string `json:"transaction_id,omitempty" jsonschema:"Default: your latest call that still stands"`
	Options
}

func (a *undoArguments) fill(request *Request) error {
	request.TransactionID = a.TransactionID
	return a.Options.fill(request)
}

type statusArguments struct {
	IncludeUnsaved bool `json:"include_unsaved,omitempty" jsonschema:"Show the unsaved changes as diffs"`
	hostArguments
}

func (a *statusArguments) fill(request *Request) error {
	request.IncludeUnsaved = a.IncludeUnsaved
	return nil
}
