package policy

import (
	"fmt"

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
	Place         Place
	Text          string       // the text now
	Hunks         []edits.Edit // whole lines of Text, as the caller wrote them
	Deletes       bool
	Moves         bool
	LosesTyping   bool // it deletes, moves or overwrites unsaved changes that the caller has not read
	RemovesUnseen bool // it removes lines that a partial read never showed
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
			warnings = append(warnings, fmt.Sprintf(
				"%s can run code in a build, an editor or an agent, so each change to "+
					`it is reviewed, unless %q is under "allow" in %s.`, name, escapeGlob(name), p.configPath()))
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
	case !w.LosesTyping:
	case w.Moves:
		warnings = append(warnings, name+" has unsaved changes, and this moves it.")
	case w.Deletes:
		warnings = append(warnings, name+" has unsaved changes, and this deletes it.")
	default:
		warnings = append(warnings, name+" has unsaved changes that the agent has not read, and this discards them.")
	}
	if w.RemovesUnseen {
		warnings = append(warnings,
			"The agent has read only part of "+name+", and this removes lines that it has not seen.")
	}
	if line, found := findPlaceholder(w.Text, w.Hunks); found {
		warnings = append(warnings,
			fmt.Sprintf("The new text of %s has the placeholder %q in place of lines that it removes.", name, line))
	}
	return warnings
}
