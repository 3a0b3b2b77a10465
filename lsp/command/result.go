package command

import (
	"bytes"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"emend/edits"
	"emend/edits/diff"
	"emend/edits/syntax"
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

	TransactionID string   `json:"transaction_id,omitzero"`
	DryRun        *bool    `json:"dry_run,omitzero"`
	UserApproved  *bool    `json:"user_approved,omitzero"`
	UserEdits     string   `json:"user_edits,omitzero"`
	Undone        string   `json:"undone,omitzero"`
	PassedOver    []string `json:"passed_over,omitempty"` // transactions that undo found gone
	Hunks         int      `json:"hunks,omitzero"`        // that were kept or reverted
	Turn          string   `json:"turn,omitzero"`         // the one that the call was about
	Left          []string `json:"left,omitempty"`        // the files in which a revert or a rewind has left changes
	FileResult
	FileResults  []FileResult `json:"file_results,omitempty"`
	FilesEdited  *int         `json:"files_edited,omitzero"`
	Summary      *Totals      `json:"summary,omitzero"`
	UnsavedFiles []string     `json:"unsaved_files,omitempty"`
	DiffPreview  string       `json:"diff_preview,omitzero"`

	AppliedEdit   jsontext.Value `json:"applied_edit,omitzero"`
	WorkspaceEdit jsontext.Value `json:"workspace_edit,omitzero"`

	// The answers of the commands that do not write. In JSON their members stand beside those above,
	// so each must be left out when it is zero, and no two may have one name.
	Read    ReadResult    `json:",embed"`
	Changes ChangesResult `json:",embed"`
	History HistoryResult `json:",embed"`
	Turns   TurnsResult   `json:",embed"`
	Status  StatusResult  `json:",embed"`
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
	OnDisk         *bool         `json:"on_disk,omitzero"` // of an unsaved buffer: whether its file has the change
	Version        string        `json:"version,omitzero"`
	EditsApplied   int           `json:"edits_applied,omitzero"`
	Edits          []EditResult  `json:"edits,omitempty"`
	ChangesSummary *diff.Summary `json:"changes_summary,omitzero"`
	BackupPath     string        `json:"backup_path,omitzero"`
	KeptChanges    string        `json:"kept_changes,omitzero"`
	SyntaxError    *syntax.Error `json:"syntax_error,omitzero"`
	Diagnostics    []Diagnostic  `json:"diagnostics,omitzero"` // empty if the file was checked and nothing is new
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

// A Diagnostic is an error or a warning that the editor shows.
type Diagnostic struct {
	Line     int    `json:"line"`
	Severity string `json:"severity"`
	Message  string `json:"message"`
	Source   string `json:"source,omitzero"`
}

// EachFile returns the part of each file, whether the result is for one or for several.
func (r *Result) EachFile() []FileResult {
	if len(r.FileResults) == 0 && r.FilePath != "" {
		return []FileResult{r.FileResult}
	}
	return r.FileResults
}

// JSON encodes the result. Bytes of a file that is not UTF-8 become U+FFFD.
func (r *Result) JSON() []byte {
	// Growing the buffer to a whole file's size would leave several copies of it behind.
	size := len(r.DiffPreview) + len(r.AppliedEdit) + len(r.WorkspaceEdit) + 96*len(r.Edits)
	for _, text := range []*string{r.Read.Content, r.FinalContent} {
		if text != nil {
			size += len(*text)
		}
	}
	data := bytes.NewBuffer(make([]byte, 0, 2*size+1024)) // room that is never touched costs nothing
	err := json.MarshalWrite(data, r, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	if err != nil {
		panic(err) // every field is a plain value
	}
	return data.Bytes()
}
