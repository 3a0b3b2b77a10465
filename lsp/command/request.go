package command

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"emend/edits"
	"emend/edits/block"
	"emend/edits/match"
	"emend/lsp/policy"
)

// A Request is a command with checked arguments.
type Request struct {
	Command *Command
	Parts   []Part
	Options

	Several   bool // the result lists its files
	OpensFile bool // a closed file is opened in the editor, so that undo works there

	Offset, Column, Limit int            // of read_file; Limit also of history
	TransactionID         string         // of undo and show
	Selection             Selection      // of changes, keep and revert
	Exact                 bool           // of rewind
	SkipsScan             bool           // of changes and history, when an editor only brings its marks up to date
	IncludeBase           bool           // of changes
	IncludeUnsaved        bool           // of status
	Writes                []OutsideWrite // of follow_writes

	// Damage is what was found in the history while the call was routed. It may have been mended since.
	Damage []error

	limits policy.Limits
}

// A Part is what a call asks of one file. The parts apply in order.
type Part struct {
	Path        string
	Source      string // the file that Path is copied from or, with Deletes, moved from
	Padded      string // the first of those names with the spaces that followed it in a patch, if any did
	BaseVersion string
	Count       int // of edits

	Specs      []match.Spec // a batch of edits
	Ops        []block.Op   // in place of Specs, where some edit is more than a find-and-replace
	Pastes     []Paste      // one for each op whose clip is exported
	Find       Finder       // in place of either; with none, the text is not read
	Content    *string      // the whole text, in place of edits
	Creates    bool         // the file must not exist
	MayCreate  bool         // the file need not exist
	Deletes    bool
	Executable *bool
}

// A Paste is the second half of a move to another file.
type Paste struct {
	Path string
	Op   block.Op
}

// A Finder works out a part's edits of a text.
type Finder func(text string, options match.Options) ([]edits.Edit, []match.Outcome, error)

// A PartError is the failure of one part.
type PartError struct {
	Err   error
	Index int
	Path  string
}

func (e PartError) Error() string { return e.Err.Error() }

func (e PartError) Unwrap() error { return e.Err }

// Parse checks the arguments of a command, and its size against the limits. It does not keep the bytes.
func Parse(name string, data []byte, limits policy.Limits) (*Request, error) {
	index := slices.IndexFunc(Table, func(command Command) bool { return command.Name == name })
	if index < 0 {
		return nil, Unknown(name)
	}
	request := &Request{Command: &Table[index], limits: limits}
	arguments := request.Command.arguments()
	if len(data) > 0 {
		if err := json.Unmarshal(data, arguments, decoding); err != nil {
			return nil, explain(err, request.Command)
		}
	}
	if err := arguments.fill(request); err != nil {
		return nil, err
	}
	if err := request.checkLimits(); err != nil {
		return nil, err
	}
	if request.BaseVersion != "" && len(request.Parts) > 0 {
		if slices.ContainsFunc(request.Parts, func(s Part) bool { return s.Path != request.Parts[0].Path }) {
			return nil, invalid("base_version is the version of one file, but the call has several").
				Hint("Give each entry of multi_edit_files its own base_version.")
		}
		request.Parts[0].BaseVersion = request.BaseVersion
	}
	return request, nil
}

// Unknown is the refusal of a name that is not a command, or not one that the caller is offered.
func Unknown(name string) error {
	var names []string
	for _, command := range For(Agents, People) {
		names = append(names, command.Name)
	}
	return invalid("there is no command %.80q; the commands are %s", name, strings.Join(names, ", "))
}

func (r *Request) checkLimits() error {
	count, destinations := 0, map[string]bool{}
	for _, part := range r.Parts {
		count += part.Count
		for _, paste := range part.Pastes {
			destinations[paste.Path] = true
		}
	}
	if count > r.limits.Edits {
		return edits.Fail(edits.LimitExceeded, "the call has %d edits; the limit is %d", count, r.limits.Edits)
	}
	if files := len(r.Parts) + len(destinations); files > r.limits.Files {
		return edits.Fail(edits.LimitExceeded, "the call has %d files; the limit is %d", files, r.limits.Files)
	}
	return nil
}

// Paths returns the files that the request names, as the caller spelled them.
func (r *Request) Paths() []string {
	var paths []string
	for _, part := range r.Parts {
		paths = append(paths, part.Path, part.Source)
		for _, paste := range part.Pastes {
			paths = append(paths, paste.Path)
		}
	}
	for _, lines := range r.Selection.Files {
		paths = append(paths, lines.FilePath)
	}
	for _, write := range r.Writes {
		paths = append(paths, write.FilePath, write.MovedFrom)
	}
	return slices.DeleteFunc(paths, func(path string) bool { return path == "" })
}

func invalid(format string, args ...any) *edits.Failure {
	return edits.Fail(edits.ValidationFailed, format, args...)
}
