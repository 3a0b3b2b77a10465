package edits_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"testing"

	"emend/edits"
)

func TestAsFailureKeepsCodesAndCauses(t *testing.T) {
	failure := edits.Fail(edits.FileNotFound, "a: %w", fs.ErrNotExist).Hint("Check the path.").In("a")
	for err, want := range map[error]edits.Code{
		fmt.Errorf("wrapped: %w", failure):          edits.FileNotFound,
		fmt.Errorf("wrapped: %w", context.Canceled): edits.Cancelled,
		fs.ErrClosed: edits.WriteFailed,
	} {
		if got := edits.AsFailure(err, edits.WriteFailed); got.Code != want {
			t.Errorf("%v has the code %s, want %s", err, got.Code, want)
		}
	}
	if !errors.Is(failure, fs.ErrNotExist) || failure.Error() != "a: file does not exist" || failure.Path != "a" {
		t.Errorf("got %+v", *failure)
	}
}
