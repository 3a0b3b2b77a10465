package edits

import (
	"context"
	"errors"
	"fmt"
)

// A Code names the kind of a refusal. Callers depend on these spellings.
type Code string

// The codes; docs/commands.md says when each is given.
const (
	ValidationFailed  Code = "VALIDATION_FAILED"
	MatchNotFound     Code = "MATCH_NOT_FOUND"
	AmbiguousMatch    Code = "AMBIGUOUS_MATCH"
	FileNotFound      Code = "FILE_NOT_FOUND"
	FileExists        Code = "FILE_EXISTS"
	PermissionDenied  Code = "PERMISSION_DENIED"
	InvalidEncoding   Code = "INVALID_ENCODING"
	ProtectedPath     Code = "PROTECTED_PATH"
	OutsideWorkspace  Code = "OUTSIDE_WORKSPACE"
	LimitExceeded     Code = "LIMIT_EXCEEDED"
	Conflict          Code = "CONFLICT"
	UserRejected      Code = "USER_REJECTED"
	UserCorrected     Code = "USER_CORRECTED"
	ReviewUnavailable Code = "REVIEW_UNAVAILABLE"
	Cancelled         Code = "CANCELLED"
	EditorRefused     Code = "EDITOR_REFUSED"
	OutcomeUnknown    Code = "OUTCOME_UNKNOWN"
	WriteFailed       Code = "WRITE_FAILED"
)

// A Failure is a refusal, with what the caller needs to get its next call right.
type Failure struct {
	Code      Code
	Message   string
	Hints     []string
	Path      string // the file at fault, if one is
	EditIndex *int   // the edit or hunk at fault, from 0
	Context   *Context
	Retryable bool // calling again may succeed, although that is not so for most failures with this code
	cause     error
}

// Context shows the text that a failed match came nearest to.
type Context struct {
	Line           int        `json:"line,omitzero"`
	Snippet        string     `json:"snippet,omitzero"`
	MatchLocations []Location `json:"match_locations,omitempty"`
	AlreadyApplied bool       `json:"already_applied,omitzero"`
}

// A Location is one place of an ambiguous match.
type Location struct {
	Line    int    `json:"line"`
	Snippet string `json:"snippet,omitzero"`
}

// Fail returns a Failure whose message is formatted as by fmt.Errorf, %w included.
func Fail(code Code, format string, args ...any) *Failure {
	cause := fmt.Errorf(format, args...)
	return &Failure{Code: code, Message: cause.Error(), cause: cause}
}

// Hint adds advice on what to do next, and returns f.
func (f *Failure) Hint(hints ...string) *Failure {
	f.Hints = append(f.Hints, hints...)
	return f
}

// In names the file at fault, and returns f.
func (f *Failure) In(path string) *Failure {
	f.Path = path
	return f
}

func (f *Failure) Error() string { return f.Message }

func (f *Failure) Unwrap() error { return f.cause }

// AsFailure returns the Failure that err holds. An error without one is a cancellation, or else
// gets the fallback code.
func AsFailure(err error, fallback Code) *Failure {
	if failure, ok := errors.AsType[*Failure](err); ok {
		return failure
	}
	if errors.Is(err, context.Canceled) {
		return Fail(Cancelled, "the call was cancelled; nothing was changed")
	}
	return Fail(fallback, "%w", err)
}
