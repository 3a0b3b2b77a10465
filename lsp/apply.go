package lsp

// This file sends edits and finds out what became of them. An editor's answer is a hint: only
// didChange shows an edit.

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"go.lsp.dev/protocol"

	"emend/buffers"
	"emend/edits"
	"emend/edits/diff"
	"emend/lsp/command"
	"emend/lsp/pipeline"
)

const (
	// lateAnswerWait lets the answer to an edit that began just before its deadline arrive.
	lateAnswerWait = time.Second
	// refusalWait is how long a plain client's refusal waits for the didChange that explains it.
	refusalWait = 2 * time.Second
	// quietWait passes before a changed text is searched for the edit, since more may follow.
	quietWait = 20 * time.Millisecond
)

type applyRequest struct {
	Label    string         `json:"label,omitzero"`
	Edit     jsontext.Value `json:"edit"`
	Deadline int64          `json:"deadline,omitzero"`
}

type applyAnswer struct {
	Applied       bool       `json:"applied"`
	FailureReason string     `json:"failureReason"`
	Code          edits.Code `json:"code"`
}

// A delivery is one buffer's part of a request.
type delivery struct {
	*pipeline.BufferChange
	watch *buffers.Watch
}

// Apply sends a plugin all the changes at once. No other client is known to apply several files
// all or nothing, so it gets one at a time.
func (e *editor) Apply(ctx context.Context, changes []*pipeline.BufferChange) error {
	size := 1
	if e.hasPlugin {
		size = len(changes)
	}
	for group := range slices.Chunk(changes, size) {
		if err := e.deliver(ctx, group); err != nil {
			return err
		}
	}
	return nil
}

func (e *editor) deliver(ctx context.Context, changes []*pipeline.BufferChange) error {
	e.applying.Add(1)
	defer e.applying.Add(-1)
	deliveries := make([]delivery, len(changes))
	files := make([]pipeline.FileChange, len(changes))
	size := 0
	for i, change := range changes {
		buffer := change.Buffer
		planned := buffers.Snapshot{URI: buffer.URI, Version: buffer.Version, Text: buffer.Text}
		watch, unchanged := e.store.Watch(planned, change.After)
		defer watch.Stop()
		if !unchanged {
			return pipeline.ErrStale
		}
		deliveries[i] = delivery{change, watch}
		files[i] = pipeline.FileChange{Kind: command.Edit, Buffer: buffer, Text: buffer.Text, Edits: change.Edits}
		size += len(change.After)
		for _, edit := range change.Edits {
			// VS Code lays out its whole view again for each line that an edit brings.
			size += 1024 * (1 + strings.Count(edit.New, "\n"))
		}
	}
	request, wait := applyRequest{Edit: e.WorkspaceEdit(files)}, patience(size)
	if !e.plainNeovim { // which would print it, and wait for a key
		request.Label = editLabel
	}
	if e.hasPlugin {
		request.Deadline = time.Now().Add(wait).UnixMilli()
		wait += lateAnswerWait
	}
	var answer *applyAnswer
	err := e.ask(ctx, wait, protocol.MethodWorkspaceApplyEdit, &request, &answer)
	switch {
	case unsupported(err):
		return err
	case err != nil && !answered(err):
		return e.judge(deliveries, pipeline.Unknown, err)
	case err != nil || answer == nil:
		e.await(ctx, deliveries, refusalWait, false)
		if err == nil {
			err = edits.Fail(edits.EditorRefused, "%s gave an empty answer to the edit", e.name)
		}
		return e.judge(deliveries, pipeline.Unknown, err)
	case answer.Applied:
		return e.verifyClaim(ctx, deliveries, wait)
	}
	late := e.hasPlugin && time.Now().UnixMilli() > request.Deadline // as when it waited at a prompt
	return e.verifyRefusal(ctx, deliveries, answer, late)
}

func (e *editor) verifyClaim(ctx context.Context, deliveries []delivery, wait time.Duration) error {
	silence := edits.Fail(edits.OutcomeUnknown,
		"%s reported the edit as applied, but its text does not show it", e.name)
	if !slices.ContainsFunc(deliveries, func(d delivery) bool { return !d.watch.Seen() }) {
		return e.judge(deliveries, pipeline.Unknown, silence)
	}
	if e.hasPlugin || e.plainNeovim {
		e.refresh(ctx, deliveries)
	}
	// Neovim applies an edit to its version or not at all, and says applied either way. Had it
	// applied this one, the first changes since would have shown it.
	if d := deliveries[0]; e.plainNeovim {
		e.await(ctx, deliveries, e.straggleWait(), false)
		now, _ := e.store.Snapshot(d.Buffer.URI)
		typedIn := d.watch.Touched() && !d.watch.Broken()
		if typedIn && !changedEndings(d.Buffer.Text, now.Text) {
			return e.judge(deliveries, pipeline.NotApplied, pipeline.ErrStale)
		}
	}
	e.await(ctx, deliveries, wait, false)
	return e.judge(deliveries, pipeline.Unknown, silence)
}

// straggleWait is how long the rest of a plain Neovim's didChange may still take after a flush.
func (e *editor) straggleWait() time.Duration {
	if e.flushesOnRefresh {
		return 0
	}
	return 2 * neovimDebounce
}

// changedEndings reports that :set fileformat may have put the mirror's line endings out of step.
func changedEndings(before, now string) bool {
	return strings.Contains(before, "\r") != strings.Contains(now, "\r") ||
		editorEnding(before) != editorEnding(now)
}

func (e *editor) verifyRefusal(ctx context.Context, deliveries []delivery, answer *applyAnswer, late bool) error {
	if e.hasPlugin && answer.Code == edits.Conflict {
		return e.judge(deliveries, pipeline.NotApplied, pipeline.ErrStale)
	}
	if e.hasPlugin {
		e.refresh(ctx, deliveries)
	} else {
		e.await(ctx, deliveries, refusalWait, true)
	}
	if answer.Code == "" && slices.ContainsFunc(deliveries, func(d delivery) bool { return d.watch.Touched() }) {
		return e.judge(deliveries, pipeline.NotApplied, pipeline.ErrStale)
	}
	refusal := edits.Fail(cmp.Or(answer.Code, edits.EditorRefused), "%s refused the edit: %.500s",
		e.name, cmp.Or(answer.FailureReason, "it gave no reason"))
	if late && refusal.Code == edits.EditorRefused {
		refusal = retryable(refusal)
	}
	if answer.Code == edits.OutcomeUnknown {
		return e.judge(deliveries, pipeline.Unknown, refusal)
	}
	return e.judge(deliveries, pipeline.NotApplied, refusal)
}

// refresh brings the mirror up to date, as far as the editor answers.
func (e *editor) refresh(ctx context.Context, deliveries []delivery) {
	uris := make([]string, len(deliveries))
	for i, d := range deliveries {
		uris[i] = d.Buffer.URI
	}
	_, _ = e.current(ctx, uris)
}

// await waits until each buffer shows its edit or, with anyChange, until it has changed at all.
func (e *editor) await(ctx context.Context, deliveries []delivery, wait time.Duration, anyChange bool) {
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	for _, d := range deliveries {
		var quiet <-chan time.Time
		for done := false; !done && !d.watch.Seen() && !d.watch.Broken(); {
			select {
			case <-d.watch.Changed():
				if done = anyChange; quiet == nil {
					quiet = time.After(quietWait)
				}
			case <-quiet:
				done, quiet = e.holds(d), nil
			case <-e.conn.Ended():
				return
			case <-ctx.Done():
				return
			}
		}
	}
}

// judge sets each outcome by the mirror; an edit that it does not show gets the outcome absent.
// It returns cause unless it shows them all.
func (e *editor) judge(deliveries []delivery, absent pipeline.Outcome, cause error) (err error) {
	// A plugin may learn that it must refuse an edit only by making it, and then takes it back.
	mayBeUndone := e.hasPlugin && absent == pipeline.NotApplied
	for _, d := range deliveries {
		d.Version = -1
		if (mayBeUndone || !d.watch.Seen()) && !e.holds(d) {
			d.Outcome, err = absent, cause
			continue
		}
		d.Outcome = pipeline.Applied
		if !d.Alone { // else the editor's undo takes back the whole call
			e.undos.edited(d.Buffer.URI, len(d.Buffer.Text))
		}
		if now, open := e.store.Snapshot(d.Buffer.URI); open && now.Lost == nil && now.Text == d.After {
			d.Version = now.Version
		}
	}
	return err
}

// holds looks for an edit that the buffer never showed alone: typing came in the same didChange,
// or the editor chose other line endings.
func (e *editor) holds(d delivery) bool {
	if !d.watch.Touched() {
		return false
	}
	now, open := e.store.Snapshot(d.Buffer.URI)
	if !open || now.Lost != nil {
		return false
	}
	before, after := edits.WithLineEnding(d.Buffer.Text, "\n"), edits.WithLineEnding(d.After, "\n")
	missing, ok := diff.Merge3(before, diff.Lines(before, after), edits.WithLineEnding(now.Text, "\n"))
	return ok && len(missing) == 0 && before != after
}
