package pipeline

import (
	"fmt"
	"slices"
	"strings"

	"emend/lsp/changes"
	"emend/lsp/command"
)

// This file names what a revert or a rewind has left in the files.

// nameLeft adds to a result the changes that were chosen and are still there.
func (c *call) nameLeft(result *command.Result, chosen, done []changes.Pick) {
	doneOf := map[string]changes.Pick{}
	for _, pick := range done {
		doneOf[pick.Change.TodaysPath()] = pick
	}
	byReason := map[string][]string{}
	var reasons []string
	for _, pick := range chosen {
		taken := doneOf[pick.Change.TodaysPath()]
		if samePicks([]changes.Pick{pick}, []changes.Pick{taken}) && !pick.Change.Covered {
			continue
		}
		reason := whyLeft(pick)
		if byReason[reason] == nil {
			reasons = append(reasons, reason)
		}
		byReason[reason] = append(byReason[reason], c.relative(pick.Change.Path))
		result.Left = append(result.Left, pick.Change.Path)
	}
	for _, reason := range reasons {
		result.Message = sentences(result.Message, fmt.Sprintf("Left in %s: %s.", someOf(byReason[reason]), reason))
	}
	mayBeAsked := func(pick changes.Pick) bool { return pick.Flags().NeedsConsent() }
	leftUnasked := len(result.Left) > 0 && result.UserApproved == nil
	if leftUnasked && slices.ContainsFunc(chosen, mayBeAsked) && !c.waivesReview() {
		way := "require_confirmation:false"
		if c.caller.Terminal {
			way = "--yes"
		}
		result.Message = sentences(result.Message, "To take those back too, give "+way+".")
	}
}

func (c *call) waivesReview() bool { return c.RequireConfirmation != nil && !*c.RequireConfirmation }

func whyLeft(pick changes.Pick) string {
	switch flags := pick.Flags(); {
	case flags.Covered || pick.Change.Covered:
		return "lines that a later turn has rewritten"
	case flags.Doubtful:
		return "changes that may be your own"
	case flags.Edited:
		return "changes that you have edited"
	case flags.MovedIn:
		return "a file that seems to have been moved in, and may be the only copy"
	}
	return "changes that go with others that were left"
}

func (c *call) relative(path string) string {
	if place, err := c.locateEntry(c.scope(), path); err == nil {
		return c.label(place)
	}
	return path
}

func someOf(names []string) string {
	const mostNamed = 8
	if len(names) > mostNamed {
		names = append(names[:mostNamed:mostNamed], counted(len(names)-mostNamed, "more file"))
	}
	return strings.Join(names, ", ")
}

// expect notes which of the files to take back cannot be looked at. They stay as they are, and so does their turn.
func (t *takeBack) expect(paths []string) {
	for _, path := range paths {
		if _, isKnown := t.now.states[path]; !isKnown {
			t.unreached = append(t.unreached, path)
			t.entry.TakesBack = nil
		}
	}
}

func (t *takeBack) nameUnreached(result *command.Result) {
	if len(t.unreached) > 0 {
		result.Left = append(result.Left, t.unreached...)
		result.Message = sentences(result.Message,
			"Left, since they are outside the roots, protected or unreadable: "+someOf(t.unreached)+".")
	}
}
