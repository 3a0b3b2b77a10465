package command

import (
	"cmp"
	"fmt"

	"emend/edits"
	"emend/edits/match"
	"emend/edits/patch"
)

// arguments is a command's argument type. fill checks the values and turns them into a request.
// Texts that may be empty are pointers, so that a forgotten one never deletes anything.
type arguments interface {
	fill(request *Request) error
}

type (
	matchMode string
	saveMode  string
)

const (
	tolerant matchMode = "tolerant"
	exact    matchMode = "exact"
	never    saveMode  = "never"
	ifClean  saveMode  = "if_clean"
)

// options are what every writing command takes.
type options struct {
	DryRun              bool      `json:"dry_run,omitempty" jsonschema:"Change nothing; return diff_preview"`
	Explanation         string    `json:"explanation,omitempty" jsonschema:"Why; shown in the review"`
	RequireConfirmation *bool     `json:"require_confirmation,omitempty" jsonschema:"true asks for review; false waives a default one"`
	BaseVersion         string    `json:"base_version,omitempty" jsonschema:"The version that you last saw; later changes are kept"`
	Match               matchMode `json:"match,omitempty" jsonschema:"tolerant (default) forgives layout; exact does not"`
	Backup              *bool     `json:"backup,omitempty" jsonschema:"true also writes FILE.bak; false keeps no copy in the history"`
	Save                saveMode  `json:"save,omitempty" jsonschema:"if_clean saves an open file unless it held the user's unsaved work"`
	IncludeContent      bool      `json:"include_content,omitempty" jsonschema:"Return final_content"`
	IncludeDiagnostics  bool      `json:"include_diagnostics,omitempty" jsonschema:"Return the editor's new errors and warnings"`
}

func (o options) fill(request *Request) error {
	request.options = o
	if o.Match != "" && o.Match != tolerant && o.Match != exact {
		return invalid("match must be %q or %q", tolerant, exact)
	}
	if o.Save != "" && o.Save != never && o.Save != ifClean {
		return invalid("save must be %q or %q", never, ifClean)
	}
	return nil
}

type fileArgument struct {
	FilePath string `json:"file_path" jsonschema:"Absolute, or relative to the root"`
}

// add appends a step for this file. where is the path of the argument that holds it.
func (f fileArgument) add(request *Request, where string, s step) error {
	if f.FilePath == "" {
		return invalid("%sfile_path is missing or empty", where)
	}
	s.path = f.FilePath
	request.steps = append(request.steps, s)
	return nil
}

type editArgument struct {
	OldString  string  `json:"old_string" jsonschema:"Text to find"`
	NewString  *string `json:"new_string" jsonschema:"Its replacement"`
	ReplaceAll bool    `json:"replace_all,omitempty" jsonschema:"Replace every occurrence"`
}

// findAndReplace makes a step of edits. where gives the path of the argument that holds each.
func findAndReplace(items []editArgument, where func(index int) string) (step, error) {
	specs := make([]match.Spec, len(items))
	for i, edit := range items {
		var failure *edits.Failure
		switch {
		case edit.OldString == "":
			failure = invalid("%sold_string is missing or empty", where(i)).
				Hint("To insert, put a neighbouring line in both strings. To create a file, use replace_file_contents.")
		case edit.NewString == nil:
			failure = invalid(`%snew_string is missing; send "" to delete old_string`, where(i))
		default:
			specs[i] = match.Spec{Old: edit.OldString, New: *edit.NewString, All: edit.ReplaceAll}
			continue
		}
		failure.EditIndex = &i
		return step{}, failure
	}
	return step{count: len(specs), find: func(text string, options match.Options) ([]edits.Edit, []match.Outcome, error) {
		return match.Batch(text, specs, options)
	}}, nil
}

func batch(items []editArgument, where string) (step, error) {
	if len(items) == 0 {
		return step{}, invalid("%sedits is missing or empty", where)
	}
	return findAndReplace(items, func(index int) string { return fmt.Sprintf("%sedits[%d].", where, index) })
}

type readArguments struct {
	fileArgument
	Offset int `json:"offset,omitempty" jsonschema:"First line to return, from 1"`
	Limit  int `json:"limit,omitempty" jsonschema:"Most lines to return"`
}

func (a *readArguments) fill(request *Request) error {
	if a.Offset < 0 || a.Limit < 0 {
		return invalid("offset and limit must not be negative")
	}
	request.offset, request.limit = a.Offset, a.Limit
	return a.add(request, "", step{})
}

type editFileArguments struct {
	fileArgument
	editArgument
	options
}

func (a *editFileArguments) fill(request *Request) error {
	s, err := findAndReplace([]editArgument{a.editArgument}, func(int) string { return "" })
	return cmp.Or(a.add(request, "", s), err, a.options.fill(request))
}

type multiEditArguments struct {
	fileArgument
	Edits list[editArgument] `json:"edits" jsonschema:"Each sees the result of the one before"`
	options
}

func (a *multiEditArguments) fill(request *Request) error {
	s, err := batch(a.Edits, "")
	return cmp.Or(a.add(request, "", s), err, a.options.fill(request))
}

type filesEntry struct {
	fileArgument
	Edits       list[editArgument] `json:"edits,omitempty"`
	NewContent  *string            `json:"new_content,omitempty" jsonschema:"The whole text, in place of edits"`
	BaseVersion string             `json:"base_version,omitempty"`
}

type multiEditFilesArguments struct {
	Files list[filesEntry] `json:"files" jsonschema:"The files and their changes"`
	options
}

func (a *multiEditFilesArguments) fill(request *Request) error {
	if len(a.Files) == 0 {
		return invalid("files is missing or empty")
	}
	request.several = true
	for i, entry := range a.Files {
		where := fmt.Sprintf("files[%d].", i)
		s, err := step{content: entry.NewContent, count: 1}, error(nil)
		if entry.NewContent == nil {
			s, err = batch(entry.Edits, where)
		} else if len(entry.Edits) > 0 {
			err = invalid("files[%d] has both edits and new_content; send one", i)
		}
		s.baseVersion = entry.BaseVersion
		if err := cmp.Or(entry.add(request, where, s), err); err != nil {
			return stepError{err, i, entry.FilePath}
		}
	}
	return a.options.fill(request)
}

type replaceArguments struct {
	fileArgument
	NewContent *string `json:"new_content" jsonschema:"The whole text"`
	options
}

func (a *replaceArguments) fill(request *Request) error {
	var err error
	if a.NewContent == nil {
		err = invalid(`new_content is missing; send "" to empty the file`)
	}
	request.opensFile = true
	return cmp.Or(a.add(request, "", step{content: a.NewContent, count: 1}), err, a.options.fill(request))
}

type patchArguments struct {
	Patch string `json:"patch" jsonschema:"A unified diff, a *** Begin Patch envelope, or SEARCH/REPLACE blocks under file names"`
	options
}

func (a *patchArguments) fill(request *Request) error {
	if a.Patch == "" {
		return invalid("patch is missing or empty")
	}
	files, err := patch.Parse(a.Patch)
	if err != nil {
		return err
	}
	for _, file := range files {
		s := step{path: file.Path, count: max(1, file.Count()), executable: file.Executable}
		switch {
		case file.Kind == patch.Add:
			s.content, s.creates = &file.Content, true
		case file.CopyFrom != "":
			s.find, s.source = file.Edits, file.CopyFrom
		case file.MoveTo != "":
			s.find, s.source, s.path, s.deletes = file.Edits, file.Path, file.MoveTo, true
		default:
			s.find, s.deletes, s.mayCreate = file.Edits, file.Kind == patch.Delete, file.FromNothing
		}
		request.steps = append(request.steps, s)
	}
	request.several = len(files) > 1
	return a.options.fill(request)
}

type undoArguments struct {
	TransactionID string `json:"transaction_id,omitempty" jsonschema:"Default: your latest call that is not yet undone"`
	options
}

func (a *undoArguments) fill(request *Request) error {
	request.transactionID = a.TransactionID
	return a.options.fill(request)
}

type statusArguments struct{}

func (*statusArguments) fill(*Request) error { return nil }

func invalid(format string, args ...any) *edits.Failure {
	return edits.Fail(edits.ValidationFailed, format, args...)
}
