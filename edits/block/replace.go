package block

import (
	"strings"

	"emend/edits"
)

// replacement returns the edit that replaces a block whose quoted text starts at from, and any note on it.
func (s *source) replacement(e extent, from int, text string, exact bool) (change edits.Edit, note string, err error) {
	if err := s.checkReplacement(e, from, text); err != nil {
		return change, "", err
	}
	if !exact {
		text, err = s.atDepth(text, s.lineAt(e.start).indent)
		text = edits.WithLineEnding(text, edits.LineEnding(s.text))
	}
	change = edits.Edit{Start: e.start, End: e.end, New: withFinalEnding(text, edits.LineEnding(s.text))}
	// Comments and decorators that are sent again must not be doubled.
	for start := e.lead; start < e.start; start = s.lineAt(start).end {
		if strings.HasPrefix(text, s.text[start:e.start]) {
			change.Start = start
			return change, "", err
		}
	}
	if sent := newSource(s.path, text); e.lead < e.start && sent.startsWithLead() {
		note = "The comments and decorators that were above the block are still there, above the new ones."
	}
	return change, note, err
}

func (s *source) startsWithLead() bool {
	_, isDecorator := s.decoratorEnd(s.lineAt(0))
	return isDecorator || s.lineAt(0).isComment()
}

// checkReplacement refuses a new text that seems meant for the quoted text alone.
func (s *source) checkReplacement(e extent, from int, text string) error {
	text = strings.TrimSpace(text)
	before, quoted := strings.TrimSpace(s.text[e.start:max(e.start, from)]), strings.TrimSpace(s.text[from:e.end])
	startsAlike := text != "" && quoted != "" && text[0] == quoted[0] && firstWord(text) == firstWord(quoted)
	if before != "" && startsAlike && !strings.HasPrefix(text, before) {
		return edits.Fail(edits.ValidationFailed, "a block is whole lines, so %.60q would be lost from line %d",
			before, s.number(from)).
			Hint("To keep that text, start new_string with it. To drop it, start old_string with it.")
	}
	opensBody := s.braces && strings.HasSuffix(text, "{") || s.name == "python" && strings.HasSuffix(text, ":")
	if opensBody && !strings.Contains(text, "\n") && s.lineAt(e.start).end < e.end {
		return edits.Fail(edits.ValidationFailed, "new_string has no body, and would replace the block's body too").
			Hint("To change only the first line, leave out block.")
	}
	return nil
}
