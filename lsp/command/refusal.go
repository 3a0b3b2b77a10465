package command

import (
	"errors"

	"emend/edits"
)

// Refusal returns the result for an error.
func Refusal(err error) *Result {
	result := new(Result)
	result.Refuse(err)
	return result
}

// Refuse makes r the refusal for an error, and keeps what else it says.
func (r *Result) Refuse(err error) {
	failure := edits.AsFailure(err, edits.WriteFailed)
	r.Success, r.ErrorCode, r.Message = false, failure.Code, failure.Message
	r.FilePath, r.EditIndex, r.Context = failure.Path, failure.EditIndex, failure.Context
	advice := adviceFor[failure.Code]
	r.Retryable, r.RecoveryHints = new(advice.retryable || failure.Retryable), failure.Hints
	if len(r.RecoveryHints) == 0 {
		r.RecoveryHints = []string{advice.hint}
	}
	if atPart, ok := errors.AsType[PartError](err); ok {
		r.FailedFileIndex = &atPart.Index
		if r.FilePath == "" && len(atPart.Path) < longestEchoedPath {
			r.FilePath = atPart.Path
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
	edits.Cancelled:         {true, "Call again if the change is still wanted."},
	edits.EditorRefused:     {false, "Ask the user to look at the editor. Do not write the file on disk."},
	edits.OutcomeUnknown:    {false, "Read the files to see what landed before you edit them again."},
	edits.WriteFailed:       {false, "Tell the user; call again once the cause is gone."},
}
