package bridge

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"emend/edits"
	"emend/lsp/command"
)

func TestACallGoesToTheEditorThatHasItsFile(t *testing.T) {
	f := newFixture(t)
	equal(t, "with no editor", f.call("multi_edit", edit("c")).AppliedTo, "disk")
	first, second := f.editor("first", nil, "a", "b"), f.editor("second", nil, "b*")
	second.focusAt(1)
	first.focusAt(2)
	for file, want := range map[string]string{"a": "first", "b": "second", "c": "first", ".env": "first"} {
		equal(t, "the editor for "+file, f.call("multi_edit", edit(file)).Message, want)
	}
	equal(t, "the holder", must(f.router.Holder(t.Context(), f.caller.Roots, "b")), "second in "+f.root)
	equal(t, "the holder", must(f.router.Holder(t.Context(), f.caller.Roots, "c")), "")
	equal(t, "the open files", must(f.router.OpenFiles(f.caller.Roots)), []string{f.path("a"), f.path("b")})

	second.Closed(f.path("b"))
	equal(t, "once it is closed there", f.call("multi_edit", edit("b")).Message, "first")
	_ = first.Close()
	equal(t, "once that editor is gone", f.call("multi_edit", edit("b")).Message, "second")
}

func TestUnsavedChangesInTwoEditorsAreAConflict(t *testing.T) {
	f := newFixture(t)
	f.editor("Ed", nil, "a*").Describe(func(d *Description) { d.Label = "left" })
	f.editor("Ed", nil, "a*").Describe(func(d *Description) { d.PID = 4 << 20 })
	refused(t, f.call("multi_edit", edit("a")), edits.Conflict, "Ed (left)", "Ed (process 4194304) in "+f.root)
	equal(t, "listing its changes", f.call("changes", `{"file_path": "a"}`).Success, true)
}

func TestPeersAreTheOtherEditors(t *testing.T) {
	f := newFixture(t)
	peers := f.editor("first", nil, "c*").Peers()
	f.editor("second", nil, "a", "b*")
	equal(t, "open", peers.Open([]string{f.path("a"), f.path("c")}), []string{f.path("a")})
	equal(t, "the check", peers.Check(t.Context(), []string{f.path("a"), f.path("c")}), nil)
	refused(t, command.Refusal(peers.Check(t.Context(), []string{f.path("b")})), edits.Conflict, "second", f.path("b"))
}

func TestAnEditorThatIsAwayLendsItsSettingsToClosedFiles(t *testing.T) {
	f := newFixture(t)
	f.frozenEditor(`{"protect": ["b"]}`)
	refused(t, f.call("multi_edit", edit("b")), edits.ProtectedPath)
	equal(t, "beside a frozen editor", f.call("multi_edit", edit("a")).AppliedTo, "disk")

	f = newFixture(t)
	f.editor("git commit", nil).Describe(func(d *Description) { d.Transient = true })
	equal(t, "beside git commit's editor", f.call("multi_edit", edit("a")).AppliedTo, "disk")
}

func TestAFrozenHolderIsARetryableRefusal(t *testing.T) {
	f := newFixture(t)
	f.frozenEditor("{}", "a")
	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	result := f.router.Call(ctx, f.caller, "multi_edit", []byte(edit("a")))
	refused(t, result, edits.EditorRefused, "frozen", "does not answer")
	equal(t, "retryable, and the file", []any{*result.Retryable, f.read("a")}, []any{true, "1\n"})
	status := f.router.CallWithin(t.Context(), time.Millisecond, f.caller, "status", nil)
	equal(t, "status names it", strings.Contains(status.Message, "frozen"), true)
}

func TestACallWithPatienceDoesWithoutAStalledEditor(t *testing.T) {
	f := newFixture(t)
	f.editor("at a prompt", func(h *fakeHost) {
		h.run = func(ctx context.Context, _ command.Caller, _ *command.Request) *command.Result {
			<-ctx.Done()
			return command.Refusal(ctx.Err())
		}
	}, "a")
	result := f.router.CallWithin(t.Context(), 20*time.Millisecond, f.caller, "read_file", []byte(`{"file_path": "a"}`))
	equal(t, "the source", result.Read.Source, "disk")
	status := f.router.CallWithin(t.Context(), 20*time.Millisecond, f.caller, "status", nil)
	equal(t, "the message", strings.HasSuffix(status.Message, "now: it does not answer."), true)
}

func TestADeadServersFilesAreRemoved(t *testing.T) {
	f := newFixture(t)
	h := f.editor("dead", nil, "a")
	_, _ = h.socket.Close(), h.lock.Close()
	equal(t, "applied_to", f.call("multi_edit", edit("a")).AppliedTo, "disk")
	equal(t, "what is left", len(must(os.ReadDir(SocketFolder(f.rules.Home)))), 0)
}

func TestDeletedFilesArePutBack(t *testing.T) {
	f := newFixture(t)
	h := f.editor("Ed", nil, "a")
	_ = os.Remove(h.address.registration())
	refused(t, f.call("multi_edit", edit("a")), edits.EditorRefused, "cannot tell which files")
	for _, path := range []string{h.address.registration(), SocketFolder(f.rules.Home)} {
		_ = os.RemoveAll(path)
		h.repair()
		equal(t, "the editor", f.call("multi_edit", edit("a")).Message, "Ed")
	}
}

func TestARegistrationAlwaysListsTheOpenFiles(t *testing.T) {
	f := newFixture(t)
	h, buffers := f.editor("Ed", nil), map[string]int{}
	rapid.Check(t, func(t *rapid.T) {
		names := rapid.SampledFrom([]string{"a", "é", "line\nbreak", "\xff"})
		for _, name := range rapid.SliceOf(names).Draw(t, "files") {
			path := f.path(name)
			if buffers[path] == 0 || rapid.Bool().Draw(t, "opens") {
				h.Opened(path)
				buffers[path]++
			} else if h.Closed(path); buffers[path] == 1 {
				delete(buffers, path)
			} else {
				buffers[path]--
			}
		}
		got, want := must(f.router.OpenFiles(f.caller.Roots)), slices.Sorted(maps.Keys(buffers))
		if !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func TestALongHomeIsReachedThroughALink(t *testing.T) {
	f := newFixture(t)
	f.rules.Home = filepath.Join(f.rules.Home, strings.Repeat("long", 30))
	f.router = NewRouter(f.rules)
	f.editor("Ed", nil, "a")
	equal(t, "the editor", f.call("multi_edit", edit("a")).Message, "Ed")
}

// The edit waits in its review while the undo is sent. Only once it has landed is it known that the
// undo is of a file which an editor, started meanwhile, has open.
func TestAnUndoIsRoutedAfterTheCallersEarlierCalls(t *testing.T) {
	f := newFixture(t)
	undone := make(chan *command.Result)
	editing := f.caller
	editing.Reviewer = reviewerFunc(func() command.Verdict {
		queued, undoing := make(chan struct{}), f.caller
		undoing.Queued = func() { close(queued) }
		f.editor("Ed", func(h *fakeHost) { h.Describe(func(d *Description) { d.Folders = nil }) }, "a")
		go func() { undone <- f.router.Call(t.Context(), undoing, "undo", nil) }()
		<-queued
		return command.Verdict{Choice: command.Accept}
	})
	equal(t, "the edit", f.router.Call(t.Context(), editing, "edit_file", []byte(reviewOfA)).Success, true)
	equal(t, "the undo's editor", (<-undone).Message, "Ed")
}

func TestStatusAddsUpTheEditorsAndWaitsForNoCall(t *testing.T) {
	f := newFixture(t)
	saving, saved := make(chan struct{}), make(chan struct{})
	for second, name := range []string{"a", "b"} {
		f.editor(name, func(h *fakeHost) {
			h.run = func(_ context.Context, _ command.Caller, request *command.Request) *command.Result {
				if request.Command.Name != command.Status {
					close(saving)
					<-saved
				}
				return &command.Result{Success: true, Status: command.StatusResult{
					Active:  &command.Active{FilePath: name},
					Buffers: []command.OpenBuffer{{FilePath: name}},
				}}
			}
		}, name).focusAt(int64(second))
	}
	f.editor("elsewhere", nil).Describe(func(d *Description) { d.Folders = []string{f.rules.Home} })
	go f.call("multi_edit", edit("a"))
	<-saving
	defer close(saved)
	status := f.call("status", "")
	equal(t, "the buffers", status.Status.Buffers, []command.OpenBuffer{{FilePath: "b"}, {FilePath: "a"}})
	equal(t, "the active file", status.Status.Active.FilePath, "b")
	equal(t, "all editors", len(must(f.router.Editors(t.Context(), f.caller))), 3)
}

func TestTheEndOfATurnIsToldToTheUsersEditor(t *testing.T) {
	f := newFixture(t)
	f.editor("later", nil).focusAt(2)
	f.editor("earlier", nil).focusAt(1)
	equal(t, "the editor", f.call("end_turn", "").Message, "later")
}

func TestEachHolderRevertsItsOwnFiles(t *testing.T) {
	f := newFixture(t)
	reverts := func(name string) func(*fakeHost) {
		return func(h *fakeHost) {
			h.run = func(_ context.Context, caller command.Caller, request *command.Request) *command.Result {
				result := &command.Result{Success: true, TransactionID: name}
				for _, file := range request.Paths() {
					if !slices.Contains(caller.Skip, f.path(file)) {
						result.FileResults = append(result.FileResults, command.FileResult{FilePath: name + ":" + file})
						result.Hunks++
					}
				}
				if request.Explanation == name {
					return command.Refusal(edits.Fail(edits.Conflict, "refused on purpose"))
				}
				return result
			}
		}
	}
	f.editor("first", reverts("first"), "a", "b")
	f.editor("second", reverts("second"), "b*")
	const all = `{"files": [{"file_path": "a"}, {"file_path": "b"}, {"file_path": "c"}], "explanation": %q}`
	result := f.call("revert", fmt.Sprintf(all, ""))
	equal(t, "the files", result.FileResults, []command.FileResult{
		{FilePath: "first:a"}, {FilePath: "first:c"}, {FilePath: "second:b"},
	})
	namesSecond := strings.HasSuffix(result.Message, "second.")
	equal(t, "both transactions", []any{result.TransactionID, namesSecond, result.Hunks}, []any{"first", true, 3})
	refused(t, f.call("revert", fmt.Sprintf(all, "second")), edits.Conflict, "2 changes outside second", "on purpose")
}

func TestAChangeThatNoEditorHasIsRefused(t *testing.T) {
	f := newFixture(t)
	f.editor("first", nil, "a")
	f.editor("second", nil, "b")
	both := `{"files": [{"file_path": "a"}, {"file_path": "b"}]}`
	refused(t, f.call("keep", both), edits.ValidationFailed, "no such change")
}
