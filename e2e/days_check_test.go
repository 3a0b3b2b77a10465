package e2e_test

// This file has what must hold throughout a working day.

import (
	"maps"
	"slices"
	"strings"

	. "emend/e2e/harness"
)

func joined(texts map[string]string) string {
	return strings.Join(slices.Collect(maps.Values(texts)), "")
}

// checkList compares the list of changes with who wrote each line, and returns its hunks.
func (d *day) checkList() (hunks []Hunk) {
	d.note("the changes are listed")
	for _, file := range d.f.Changes() {
		hunks = append(hunks, file.Hunks...)
	}
	listed := map[string]bool{}
	for _, hunk := range hunks {
		for text := range strings.Lines(hunk.New) {
			listed[text] = true
			if !hunk.IsSure() || strings.Contains(hunk.Old, text) {
				continue
			}
			if !d.lines[text].byAgent {
				d.t.Fatalf("the user's %q is listed as the agent's: %+v", text, hunk)
			}
			if d.lines[text].fate == kept {
				d.t.Fatalf("the kept %q is listed: %+v", text, hunk)
			}
		}
		for text := range strings.Lines(hunk.Old) {
			if hunk.IsSure() && !strings.Contains(hunk.New, text) && !d.lines[text].removedByAgent {
				d.t.Fatalf("%q is listed as removed by the agent: %+v", text, hunk)
			}
		}
	}
	for text := range strings.Lines(joined(d.shown())) {
		if known := d.lines[text]; known.byAgent && known.fate == undecided && !listed[text] {
			d.t.Fatalf("the agent's %q is not listed:\n%s", text, d.f.Prints("changes"))
		}
	}
	return hunks
}

// checkTyping checks that all unsaved typing is in the buffers, and none of it on disk.
func (d *day) checkTyping() {
	shown, saved := joined(d.shown()), joined(d.disk())
	for text, known := range d.lines {
		if known.unsaved && !strings.Contains(shown, text) {
			d.t.Fatalf("the unsaved %q is lost", text)
		}
		if known.unsaved && strings.Contains(saved, text) {
			d.t.Fatalf("the unsaved %q is on disk", text)
		}
	}
}

// takeBack runs a revert or a rewind, and may undo it. mustGo names the agent's lines that it has to take unless it
// says that it has left some.
func (d *day) takeBack(command string, arguments Args, mustGo func(line) bool) {
	d.note("the user calls %s %v", command, arguments)
	shown, saved := d.shown(), d.disk()
	result := d.callAndReject(command, arguments)
	d.note("%.300s", result)
	if result.ErrorCode == "USER_REJECTED" || result.ErrorCode == "REVIEW_UNAVAILABLE" {
		Equal(d.t, "the files after a refusal", []any{d.shown(), d.disk()}, []any{shown, saved})
		return
	}
	result.OK(d.t)
	d.checkTyping()
	for _, texts := range [][2]map[string]string{{shown, d.shown()}, {saved, d.disk()}} {
		before, after := joined(texts[0]), joined(texts[1])
		for text := range strings.Lines(before) {
			known, stays := d.lines[text], strings.Contains(after, text)
			if !known.byAgent && !stays {
				d.t.Fatalf("%s has taken the user's %q", command, text)
			}
			if known.byAgent && stays && mustGo != nil && mustGo(known) && result.Field("left") == nil {
				d.t.Fatalf("%s has left the agent's %q", command, text)
			}
		}
	}
	if result.TransactionID != "" && d.oneIn(2) {
		d.undo(result)
		Equal(d.t, "the buffers and files after the undo", []any{d.shown(), d.disk()}, []any{shown, saved})
	}
}

// callAndReject runs a command in the terminal, and rejects any review that it brings up in Neovim.
func (d *day) callAndReject(command string, arguments Args) *Result {
	ended := make(chan *Result, 1)
	go func() { ended <- d.f.Call(command, arguments) }()
	Eventually(d.t, "a result or a review", func() bool {
		return len(ended) > 0 ||
			d.neovim != nil && strings.Contains(Eval[string](d.t, d.neovim, "require('emend').statusline()"), "review")
	})
	if len(ended) == 0 {
		openReview(d.t, d.neovim)
		Must(d.t, d.neovim.Keys(":Emend reject<CR>"))
	}
	return <-ended
}
