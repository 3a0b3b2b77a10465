package weave

// This file finds the dead lines that a new text brings back, as after an undo in the editor or `git stash pop`.

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"emend/edits"
)

// offers returns the dead runs that the hunks of the live text seem to bring back. It only has to be generous: a run
// that the text does not have at that place is dropped again by the diff.
//
// What one piece removed is offered whole, if the hunks have more than half of it. With singly, so is any one run
// that they have whole. The user's typing must not be judged so, or a lone `}` would become an agent's.
func (w Weave) offers(hunks []edits.Edit, singly bool) (offered []int) {
	hunks = slices.DeleteFunc(slices.Clone(hunks), func(hunk edits.Edit) bool { return hunk.New == "" })
	var arriving map[string]int
	offset := 0
	for i := 0; i < len(w.Runs); {
		if w.Runs[i].isLive() {
			offset += len(w.Runs[i].Text)
			i++
			continue
		}
		first := i
		for i < len(w.Runs) && !w.Runs[i].isLive() {
			i++
		}
		if !isNear(hunks, offset) {
			continue
		}
		if arriving == nil {
			arriving = countLines(hunks)
		}
		offered = append(offered, w.offersAmong(first, i, supply{arriving, map[string]int{}}, singly)...)
	}
	return offered
}

// isNear allows for a diff that puts a hunk as far from its true place as the hunk is long.
func isNear(hunks []edits.Edit, offset int) bool {
	after, _ := slices.BinarySearchFunc(hunks, offset, func(hunk edits.Edit, at int) int { return hunk.Start - at })
	for _, hunk := range hunks[max(0, after-1):min(after+1, len(hunks))] {
		if reach := len(hunk.New); hunk.Start-reach <= offset && offset <= hunk.End+reach {
			return true
		}
	}
	return false
}

func countLines(hunks []edits.Edit) map[string]int {
	counts := map[string]int{}
	for _, hunk := range hunks {
		for line := range strings.Lines(hunk.New) {
			counts[line]++
		}
	}
	return counts
}

// A group is the dead runs at one place that went together, and were all an agent's or all the user's.
type group struct {
	remover int // a piece
	birth   Kind
}

func (w Weave) groupOf(run Run) group { return group{run.lastPiece(), w.birth(run).Kind} }

// offersAmong judges the dead runs at one place, those that died last first.
func (w Weave) offersAmong(first, end int, lines supply, singly bool) (offered []int) {
	groups := map[group][]int{}
	for i := first; i < end; i++ {
		if lines.hasAny(w.Runs[i].Text) {
			groups[w.groupOf(w.Runs[i])] = nil
		}
	}
	for i := first; i < end && len(groups) > 0; i++ {
		key := w.groupOf(w.Runs[i])
		if runs, isCandidate := groups[key]; isCandidate {
			groups[key] = append(runs, i)
		}
	}
	lastFirst := func(a, b group) int { return cmp.Or(b.remover-a.remover, int(b.birth)-int(a.birth)) }
	for _, key := range slices.SortedFunc(maps.Keys(groups), lastFirst) {
		var texts []string
		for _, i := range groups[key] {
			texts = append(texts, w.Runs[i].Text)
		}
		if lines.take(strings.Join(texts, ""), false) {
			offered = append(offered, groups[key]...)
			continue
		}
		for _, i := range groups[key] {
			if singly && lines.take(w.Runs[i].Text, true) {
				offered = append(offered, i)
			}
		}
	}
	return offered
}

// A supply is the lines that arrive with a text, less those that the offers at one place have claimed.
type supply struct{ arriving, claimed map[string]int }

func (s supply) hasAny(text string) bool {
	for line := range strings.Lines(text) {
		if s.arriving[line] > 0 {
			return true
		}
	}
	return false
}

// take claims a text's lines if the supply has all of them or, unless whole, more than half of its characters.
func (s supply) take(text string, whole bool) bool {
	taken := map[string]int{}
	found, total, hasAll := 0, 0, true
	for line := range strings.Lines(text) {
		weight := visibleLength(line)
		total += weight
		if s.claimed[line]+taken[line] < s.arriving[line] {
			taken[line]++
			found += weight
		} else {
			hasAll = false
		}
	}
	if !hasAll && (whole || 2*found <= total) {
		return false
	}
	for line, count := range taken {
		s.claimed[line] += count
	}
	return true
}

func visibleLength(text string) (length int) {
	for _, character := range text {
		if !unicode.IsSpace(character) {
			length++
		}
	}
	return length
}
