package harness

import (
	"fmt"
	"maps"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Args is a JSON object: a command's arguments, or any other parameters.
type Args = map[string]any

// A Caller runs emend's commands by some route. Names have no "emend." in front.
type Caller interface {
	Call(name string, arguments any) *Result
}

// Edits returns the `edits` argument for pairs of old and new strings.
func Edits(pairs ...string) []Args {
	list := make([]Args, len(pairs)/2)
	for i := range list {
		list[i] = Args{"old_string": pairs[2*i], "new_string": pairs[2*i+1]}
	}
	return list
}

// Batch returns the arguments of multi_edit, or one entry of multi_edit_files.
func Batch(file string, pairs ...string) Args {
	return Args{"file_path": file, "edits": Edits(pairs...)}
}

// With returns the arguments with one more set.
func With(arguments Args, name string, value any) Args {
	extended := maps.Clone(arguments)
	extended[name] = value
	return extended
}

// A Result is a command's answer. It is spelt out apart from the server's own type, so that a
// renamed field fails the tests.
type Result struct {
	Err     error          `json:"-"` // no answer came, or not a result
	Raw     jsontext.Value `json:"-"`
	Elapsed time.Duration  `json:"-"` // from request to reply, without the harness's own JSON work

	FileResult
	Success       bool           `json:"success"`
	TransactionID string         `json:"transaction_id"`
	DryRun        bool           `json:"dry_run"`
	UserApproved  *bool          `json:"user_approved"`
	UserEdits     string         `json:"user_edits"`
	AppliedEdit   *WorkspaceEdit `json:"applied_edit"`
	WorkspaceEdit *WorkspaceEdit `json:"workspace_edit"`

	FileResults  []FileResult `json:"file_results"`
	FilesEdited  int          `json:"files_edited"`
	UnsavedFiles []string     `json:"unsaved_files"`
	Summary      struct {
		TotalFiles int `json:"total_files"`
		TotalEdits int `json:"total_edits"`
	} `json:"summary"`

	Content    string `json:"content"`
	Source     string `json:"source"`
	Dirty      bool   `json:"dirty"`
	TotalLines int    `json:"total_lines"`

	ErrorCode       string   `json:"error_code"`
	Retryable       bool     `json:"retryable"`
	RecoveryHints   []string `json:"recovery_hints"`
	FailedFileIndex *int     `json:"failed_file_index"`
	EditIndex       *int     `json:"edit_index"`
	Feedback        string   `json:"feedback"`
	Context         struct {
		Place
		MatchLocations []Place `json:"match_locations"`
		AlreadyApplied bool    `json:"already_applied"`
	} `json:"context"`
}

// A FileResult is the part of a result that is about one file.
type FileResult struct {
	FilePath       string         `json:"file_path"`
	AppliedTo      string         `json:"applied_to"`
	Saved          bool           `json:"saved"`
	OnDisk         bool           `json:"on_disk"`
	Merged         bool           `json:"merged"`
	Version        string         `json:"version"`
	Message        string         `json:"message"`
	EditsApplied   int            `json:"edits_applied"`
	Edits          []EditOutcome  `json:"edits"`
	ChangesSummary ChangesSummary `json:"changes_summary"`
	BackupPath     string         `json:"backup_path"`
	DiffPreview    string         `json:"diff_preview"`
	FinalContent   string         `json:"final_content"`
	Diagnostics    []Diagnostic   `json:"diagnostics"`
}

// An EditOutcome says how one edit matched.
type EditOutcome struct {
	Matched             bool   `json:"matched"`
	OccurrencesReplaced int    `json:"occurrences_replaced"`
	Line                int    `json:"line"`
	MatchedBy           string `json:"matched_by"`
}

// A ChangesSummary counts changed lines.
type ChangesSummary struct {
	LinesAdded    int `json:"lines_added"`
	LinesRemoved  int `json:"lines_removed"`
	LinesModified int `json:"lines_modified"`
}

// A Place is where a failed match came near.
type Place struct {
	Line    int    `json:"line"`
	Snippet string `json:"snippet"`
}

// A Diagnostic is one problem in a buffer.
type Diagnostic struct {
	Line     int    `json:"line"`
	Severity string `json:"severity"`
	Message  string `json:"message"`
	Source   string `json:"source,omitzero"`
}

// ParseResult decodes a result's JSON.
func ParseResult(raw []byte, elapsed time.Duration) *Result {
	result := &Result{Raw: raw, Elapsed: elapsed}
	if err := json.Unmarshal(raw, result); err != nil {
		result.Err = fmt.Errorf("not a result: %w: %.2000s", err, raw)
	}
	return result
}

// Field returns any member of the result as plain JSON data, or nil if it was left out.
func (r *Result) Field(path ...string) any {
	var value any
	if json.Unmarshal(r.Raw, &value) != nil {
		return nil
	}
	for _, name := range path {
		object, _ := value.(Args)
		value = object[name]
	}
	return value
}

// Failure returns nil for a success, and otherwise an error that shows the answer.
func (r *Result) Failure() error {
	if r.Err != nil || r.Success {
		return r.Err
	}
	return fmt.Errorf("refused: %s", r)
}

func (r *Result) String() string {
	if r.Err != nil {
		return r.Err.Error()
	}
	return fmt.Sprintf("%.4000s", []byte(r.Raw))
}
