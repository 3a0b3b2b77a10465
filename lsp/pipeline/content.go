package pipeline

// This file plans whole content, which is merged over what the caller has not seen. It does no I/O.

import (
	"strings"

	"emend/buffers/history"
	"emend/edits"
	"emend/edits/diff"
	"emend/lsp/command"
)

const byteOrderMark = "\ufeff"

// An overwriteError refuses content that differs from the file only by others' changes. Its result
// shows them, so the same call then writes what it sends.
type overwriteError struct {
	error
	file    *snapshot
	content string
}

func (e overwriteError) Unwrap() error { return e.error }

func (p *planner) planContent(step command.Step, file *proposal) error {
	content := *step.Content
	if int64(len(content)) > p.limits.FileBytes {
		return tooLarge(file.file, len(content), p.limits)
	}
	if !file.file.exists && !file.present {
		if step.BaseVersion != "" {
			return edits.Fail(edits.Conflict, "%s has been deleted since version %.40s",
				file.file.name(), step.BaseVersion).
				Hint("To create it again, leave out base_version.")
		}
		file.propose(content)
		file.sent = new(strings.TrimPrefix(content, byteOrderMark))
		return nil
	}
	content = strings.TrimPrefix(content, byteOrderMark)
	text, err := p.textSoFar(file)
	if err != nil {
		return err
	}
	base, isSeen, err := p.contentBase(step, file, text, content)
	if err != nil {
		return err
	}
	wanted := diff.Rewrite(base.text, content)
	hunks, ok := diff.Merge3(base.text, wanted, text)
	if shown, wasShown := p.known.versions[base.Shown]; !ok && wasShown {
		// The caller may have built on the lines that an earlier result showed it.
		base, wanted = view{text: shown}, diff.Rewrite(shown, content)
		hunks, ok = diff.Merge3(shown, wanted, text)
	}
	if !ok {
		return changedSinceRead(file)
	}
	if len(hunks) == 0 && base.text != text && len(diff.Rewrite(text, content)) > 0 {
		failure := edits.Fail(edits.Conflict, "%s has been changed since you last saw it, and your content would "+
			"only take those changes back; kept_changes shows them", file.file.name()).
			Hint("If they are to go, send the same call again.")
		return overwriteError{failure, file.file, content}
	}
	file.present, file.movedAway, file.sent = true, false, &content
	file.merged, file.blind, file.removesUnseen = file.merged || base.text != text, !isSeen, base.removesUnseen(wanted)
	p.add(file, text, hunks)
	return nil
}

// contentBase returns the text that the caller's content was made from, as far as that is known,
// and whether this very caller has seen it.
func (p *planner) contentBase(step command.Step, file *proposal, text, content string) (view, bool, error) {
	seen, hasSeen := p.known.views[file.file]
	hasSeen = hasSeen && file.count == 0
	isRetry := hasSeen && seen.text == text && seen.Refused == history.VersionOf(content)
	switch {
	case isRetry || hasSeen && step.BaseVersion == "":
		return seen, !p.known.shared, nil
	case hasSeen && step.BaseVersion == seen.Version:
		return seen, true, nil
	}
	base, err := p.baseText(step.BaseVersion, file, text)
	return view{text: base}, step.BaseVersion != "", err
}
