package plan

// This file plans whole content, which is merged over what the caller has not seen.

import (
	"strings"

	"emend/buffers/history"
	"emend/edits"
	"emend/edits/diff"
	"emend/lsp/command"
)

const byteOrderMark = "\ufeff"

// An OverwriteError refuses content that differs from the file only by others' changes. Its result
// shows them, so the same call then writes what it sends.
type OverwriteError struct {
	error
	file    *File
	Content string
}

func (e OverwriteError) Unwrap() error { return e.error }

func (p *planner) planContent(part command.Part, file *Proposal) error {
	content := *part.Content
	if int64(len(content)) > p.limits.FileBytes {
		return TooLarge(file.File, len(content), p.limits)
	}
	if !file.File.Exists && !file.Present {
		if part.BaseVersion != "" {
			return edits.Fail(edits.Conflict, "%s has been deleted since version %.40s",
				file.File.Name(), part.BaseVersion).
				Hint("To create it again, leave out base_version.")
		}
		file.Propose(content)
		file.Sent = new(strings.TrimPrefix(content, byteOrderMark))
		return nil
	}
	content = strings.TrimPrefix(content, byteOrderMark)
	text, err := p.textSoFar(file)
	if err != nil {
		return err
	}
	base, isSeen, err := p.contentBase(part, file, text, content)
	if err != nil {
		return err
	}
	wanted := diff.Rewrite(base.Text, content)
	hunks, ok := diff.Merge3(base.Text, wanted, text)
	if shown, wasShown := p.known.Versions[base.Shown]; !ok && wasShown {
		// The caller may have built on the lines that an earlier result showed it.
		base, wanted = View{Text: shown}, diff.Rewrite(shown, content)
		hunks, ok = diff.Merge3(shown, wanted, text)
	}
	if !ok {
		return changedSinceRead(file)
	}
	if len(hunks) == 0 && base.Text != text && len(diff.Rewrite(text, content)) > 0 {
		failure := edits.Fail(edits.Conflict, "%s has been changed since you last saw it, and your content would "+
			"only take those changes back; kept_changes shows them", file.File.Name()).
			Hint("If they are to go, send the same call again.")
		return OverwriteError{failure, file.File, content}
	}
	file.Present, file.MovedAway, file.Sent = true, false, &content
	file.Merged, file.Blind, file.RemovesUnseen = file.Merged || base.Text != text, !isSeen, base.removesUnseen(wanted)
	p.add(file, text, hunks)
	return nil
}

// contentBase returns the text that the caller's content was made from, as far as that is known,
// and whether this very caller has seen it.
func (p *planner) contentBase(part command.Part, file *Proposal, text, content string) (View, bool, error) {
	seen, hasSeen := p.known.Views[file.File]
	hasSeen = hasSeen && file.Count == 0
	isRetry := hasSeen && seen.Text == text && seen.Refused == history.VersionOf(content)
	switch {
	case isRetry || hasSeen && part.BaseVersion == "":
		return seen, !p.known.Shared, nil
	case hasSeen && part.BaseVersion == seen.Version:
		return seen, true, nil
	}
	base, err := p.baseText(part.BaseVersion, file, text)
	return View{Text: base}, part.BaseVersion != "", err
}
