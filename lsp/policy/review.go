package policy

import (
	"fmt"
	"slices"
	"strconv"

	"emend/edits"
)

// Ask says when a command is reviewed, before the rules that look at what it writes.
type Ask int

// The values of Ask.
const (
	OnRequest Ask = iota // only with require_confirmation:true
	ByDefault            // unless require_confirmation:false
	Always               // whatever the caller says
)

// maxWarnings keeps a review of thousands of files readable.
const maxWarnings = 8

// A Write is what a call would do to one file.
type Write struct {
	Place       Place
	Text        string       // the text now
	Hunks       []edits.Edit // whole lines of Text
	Whole       bool         // the caller sent the whole content
	Blind       bool         // and it has no base to be merged from
	UnsavedWork bool         // Text holds changes of the user's that are not on disk
	Deletes     bool
	Moves       bool
}

// NeedsReview reports whether a person must see the writes first; requested is the caller's
// require_confirmation. The warnings say why the review cannot be waived.
func (p *Policy) NeedsReview(ask Ask, requested *bool, writes []Write) (needed bool, warnings []string) {
	// Lost work comes first, so that it is never among the warnings left out.
	for _, write := range writes {
		warnings = append(warnings, write.losses()...)
	}
	for _, write := range writes {
		if name := write.Place.Relative; write.Place.Guarded {
			warnings = append(warnings, name+" can run code in a build, an editor or an agent, so each change to it is reviewed. "+
				p.howToAllow(strconv.Quote(escapeGlob(name))))
		}
	}
	if len(warnings) > maxWarnings {
		warnings = append(warnings[:maxWarnings], fmt.Sprintf("There are %d more warnings.", len(warnings)-maxWarnings))
	}
	if p.Review == reviewAlways {
		warnings = append(warnings, `The "review" setting is "always".`)
	}
	switch {
	case len(warnings) > 0 || ask == Always:
		return true, warnings
	case requested != nil:
		return *requested, nil
	}
	return ask == ByDefault, nil
}

// losses describes the work that the write would destroy.
func (w Write) losses() (warnings []string) {
	name := w.Place.Relative
	switch {
	case !w.UnsavedWork:
	case w.Moves:
		warnings = append(warnings, name+" has unsaved changes, and this moves it.")
	case w.Deletes:
		warnings = append(warnings, name+" has unsaved changes, and this deletes it.")
	case w.Whole && w.Blind && w.discardsTyping():
		warnings = append(warnings, name+" has unsaved changes that the agent has not read, and this content discards them.")
	}
	if line, found := findPlaceholder(w.Text, w.Hunks); found {
		warnings = append(warnings,
			fmt.Sprintf("The new text of %s has the placeholder %q in place of lines that it removes.", name, line))
	}
	return warnings
}

func (w Write) discardsTyping() bool {
	return slices.ContainsFunc(w.Hunks, func(hunk edits.Edit) bool { return hunk.End > hunk.Start })
}
