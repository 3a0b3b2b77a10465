package command

import (
	"bytes"
	"errors"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"emend/edits"
	"emend/edits/diff"
)

// A Result is the answer to any command; docs/commands.md describes its fields.
type Result struct {
	Success   bool       `json:"success"`
	ErrorCode edits.Code `json:"error_code,omitzero"`
	Message   string     `json:"message,omitzero"`

	Retryable       *bool          `json:"retryable,omitzero"`
	RecoveryHints   []string       `json:"recovery_hints,omitempty"`
	FailedFileIndex *int           `json:"failed_file_index,omitzero"`
	EditIndex       *int           `json:"edit_index,omitzero"`
	Context         *edits.Context `json:"context,omitzero"`
	Feedback        string         `json:"feedback,omitzero"`
	Rollback        *Rollback      `json:"rollback,omitzero"`

	TransactionID string `json:"transaction_id,omitzero"`
	DryRun        *bool  `json:"dry_run,omitzero"`
	UserApproved  *bool  `json:"user_approved,omitzero"`
	UserEdits     string `json:"user_edits,omitzero"`
	Undone        string `json:"undone,omitzero"`
	FileResult
	FileResults  []FileResult `json:"file_results,omitempty"`
	FilesEdited  *int         `json:"files_edited,omitzero"`
	Summary      *Totals      `json:"summary,omitzero"`
	UnsavedFiles []string     `json:"unsaved_files,omitempty"`
	DiffPreview  string       `json:"diff_preview,omitzero"`

	AppliedEdit   jsontext.Value `json:"applied_edit,omitzero"`
	WorkspaceEdit jsontext.Value `json:"workspace_edit,omitzero"`

	Source     string  `json:"source,omitzero"`
	Dirty      *bool   `json:"dirty,omitzero"`
	TotalLines *int    `json:"total_lines,omitzero"`
	Content    *string `json:"content,omitzero"`

	Bases map[string]Base `json:"-"` // for Caller.Bases

	Editor  string       `json:"editor,omitzero"`
	Roots   []string     `json:"roots,omitempty"`
	Buffers []OpenBuffer `json:"buffers,omitempty"`
}

// A FileResult is the part of a result that concerns one file.
type FileResult struct {
	FilePath       string        `json:"file_path,omitzero"`
	State          string        `json:"state,omitzero"` // after a commit that failed
	AppliedTo      string        `json:"applied_to,omitzero"`
	Created        bool          `json:"created,omitzero"`
	Deleted        bool          `json:"deleted,omitzero"`
	MovedFrom      string        `json:"moved_from,omitzero"`
	Merged         bool          `json:"merged,omitzero"`
	Saved          *bool         `json:"saved,omitzero"`
	Version        string        `json:"version,omitzero"`
	EditsApplied   int           `json:"edits_applied,omitzero"`
	Edits          []EditResult  `json:"edits,omitempty"`
	ChangesSummary *diff.Summary `json:"changes_summary,omitzero"`
	BackupPath     string        `json:"backup_path,omitzero"`
	Diagnostics    []Diagnostic  `json:"diagnostics,omitempty"`
	FinalContent   *string       `json:"final_content,omitzero"`
}

// An EditResult tells how one edit matched.
type EditResult struct {
	Matched             bool   `json:"matched"`
	OccurrencesReplaced int    `json:"occurrences_replaced"`
	Line                int    `json:"line,omitzero"`
	MatchedBy           string `json:"matched_by,omitzero"`
}

// Totals sums up a call on several files.
type Totals struct {
	TotalFiles int `json:"total_files"`
	TotalEdits int `json:"total_edits"`
}

// Rollback counts the files that a failed call had already changed.
type Rollback struct {
	FilesRolledBack     int `json:"files_rolled_back"`
	FilesFailedRollback int `json:"files_failed_rollback"`
}

// An OpenBuffer is one row of status.
type OpenBuffer struct {
	FilePath string `json:"file_path"`
	Dirty    bool   `json:"dirty"`
	Problem  string `json:"problem,omitzero"`
}

// JSON encodes the result. Bytes of a file that is not UTF-8 become U+FFFD.
func (r *Result) JSON() []byte {
	// Growing the buffer to a whole file's size would leave several copies of it behind.
	size := len(r.DiffPreview) + len(r.AppliedEdit) + len(r.WorkspaceEdit) + 96*len(r.Edits)
	for _, text := range []*string{r.Content, r.FinalContent} {
		if text != nil {
			size += len(*text)
		}
	}
	data := bytes.NewBuffer(make([]byte, 0, 2*size+1024)) // room that is never touched costs nothing
	if err := json.MarshalWrite(data, r, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)); err != nil {
		panic(err) // every field is a plain value
	}
	return data.Bytes()
}

// Refusal returns the result for an error.
func Refusal(err error) *Result {
	result := new(Result)
	result.refuse(err)
	return result
}

func (r *Result) refuse(err error) {
	failure := edits.AsFailure(err, edits.WriteFailed)
	r.Success, r.ErrorCode, r.Message = false, failure.Code, failure.Message
	r.FilePath, r.EditIndex, r.Context = failure.Path, failure.EditIndex, failure.Context
	advice := adviceFor[failure.Code]
	r.Retryable, r.RecoveryHints = &advice.retryable, failure.Hints
	if len(r.RecoveryHints) == 0 {
		r.RecoveryHints = []string{advice.hint}
	}
	if atStep, ok := errors.AsType[stepError](err); ok {
		r.FailedFileIndex = &atStep.index
		if r.FilePath == "" && len(atStep.path) < longestEchoedPath {
			r.FilePath = atStep.path
		}
	}
}

const longestEchoedPath = 1024

// adviceFor tells whether a corrected call can succeed without the user, and gives the hint for
// a failure that has none of its own.
var adviceFor = map[edits.Code]struct {
	retryable bool
	hint      string
}{
	edits.ValidationFailed:  {true, "Correct the arguments and call again."},
	edits.MatchNotFound:     {true, "Read the file and copy old_string from it."},
	edits.AmbiguousMatch:    {true, "Add nearby lines to old_string, or set replace_all."},
	edits.FileNotFound:      {true, "Check the path. To create a file, use replace_file_contents."},
	edits.FileExists:        {true, "Edit the existing file, or choose another path."},
	edits.Conflict:          {true, "Read the file again and redo the edit."},
	edits.UserCorrected:     {true, "Do what feedback says, then propose the change again."},
	edits.LimitExceeded:     {false, "Split the work into smaller calls."},
	edits.PermissionDenied:  {false, "Ask the user to make the file writable."},
	edits.InvalidEncoding:   {false, "Ask the user to convert the file to UTF-8."},
	edits.ProtectedPath:     {false, "Ask the user to make this change."},
	edits.OutsideWorkspace:  {false, "Ask the user to add the folder to the workspace."},
	edits.UserRejected:      {false, "Do not make this change another way. Ask the user what they want."},
	edits.ReviewUnavailable: {false, "Ask the user to open the project in an editor that runs emend."},
	edits.Cancelled:         {false, "Call again if the change is still wanted."},
	edits.EditorRefused:     {false, "Ask the user to look at the editor. Do not write the file on disk."},
	edits.OutcomeUnknown:    {false, "Read the files to see what landed before you edit them again."},
	edits.WriteFailed:       {false, "Tell the user; call again once the cause is gone."},
}
