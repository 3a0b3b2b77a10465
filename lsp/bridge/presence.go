package bridge

// This file works out which editor the user is in.

import (
	"cmp"
	"math"
	"os"
	"slices"
	"sync"
)

// terminalVariable is set by the plugins in the terminals that they host.
const terminalVariable = "EMEND_EDITOR"

// Ancestors returns the ids of this process's parent, its parent and so on, as far as they can be found.
var Ancestors = sync.OnceValue(func() []int {
	var ancestors []int
	for pid := os.Getppid(); pid > 1 && !slices.Contains(ancestors, pid); pid = parentOf(pid) {
		ancestors = append(ancestors, pid)
	}
	return ancestors
})

// isAway reports whether the user would not see what the editor shows.
func (e *editor) isAway() bool { return e.Transient || e.Suspended }

const otherTerminal = math.MaxInt

// terminalDistance is small for the editor whose terminal runs this process, and grows for editors
// that run that one. It looks at the ancestors too, since some agents strip the environment.
func (e *editor) terminalDistance() int {
	if e.TerminalID != "" && e.TerminalID == os.Getenv(terminalVariable) {
		return 0
	}
	if index := slices.Index(Ancestors(), e.PID); index >= 0 {
		return 1 + index
	}
	return otherTerminal
}

// nearerToUser puts first the editor whose terminal runs this process, then the last one focused.
func nearerToUser(a, b *editor) int {
	if a.isAway() != b.isAway() {
		if a.isAway() {
			return 1
		}
		return -1
	}
	return cmp.Or(cmp.Compare(a.terminalDistance(), b.terminalDistance()), b.Focused.Compare(a.Focused))
}

// attended returns the editors in which the user may be working on the roots, the likeliest first.
func attended(editors []*editor, roots []string) []*editor {
	found := slices.DeleteFunc(slices.Clone(editors), func(e *editor) bool {
		return e.isAway() || !e.concerns(roots) && e.terminalDistance() == otherTerminal
	})
	slices.SortStableFunc(found, nearerToUser)
	return found
}

// reviewers returns the editors that may show a review, in the order in which they are asked.
func reviewers(editors []*editor, roots []string) []*editor {
	return slices.DeleteFunc(attended(editors, roots), func(e *editor) bool { return e.NoReviews })
}
