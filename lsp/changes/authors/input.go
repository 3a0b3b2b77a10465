package authors

// This file tells which part of a write an edit tool's arguments explain. It goes by words, since each host has its own
// ways to correct an edit, and a formatter may have run by now.

import (
	"strings"
	"unicode"

	"emend/buffers/disk"
	"emend/buffers/snapshot"
	"emend/edits"
	"emend/edits/diff"
)

// An Input is what an edit tool was asked to do.
type Input struct {
	Texts    []string          // every string among its arguments
	Rewrites bool              // it may remove lines that it does not quote
	Opaque   bool              // it writes more than it is given, as in a notebook
	Moves    map[string]string // the new name → the old
	MayStray bool              // its host may correct the path
}

// unexplained returns a file with only those of the changes toward found that the tool cannot have made.
func (in Input) unexplained(state, found snapshot.State) snapshot.State {
	before, after := fileOf("", state), fileOf("", found)
	if in.Opaque || !state.Exists || !found.Exists || !isText(before) || !isText(after) {
		return state
	}
	given := map[string]bool{}
	for _, text := range in.Texts {
		for _, word := range words(text) {
			given[word] = true
		}
	}
	all := strings.Join(in.Texts, "\n")
	var others []edits.Edit
	for _, hunk := range diff.Lines(before.Text, after.Text) {
		if !in.explains(before.Text[hunk.Start:hunk.End], hunk.New, given, all) {
			others = append(others, hunk)
		}
	}
	if len(others) == 0 {
		return state
	}
	return stateOf(disk.FromText("", edits.Apply(before.Text, others), before.Encoding, state.Mode))
}

// unexplainedAnywhere is unexplained for a file that the tool does not name, where nothing goes without saying.
func (in Input) unexplainedAnywhere(state, found snapshot.State) snapshot.State {
	if !found.Exists || !isText(fileOf("", found)) || state.Exists && state.Mode != found.Mode {
		return found
	}
	if state.Exists {
		return in.unexplained(state, found)
	}
	if empty := (snapshot.State{Exists: true, Mode: found.Mode}); in.unexplained(empty, found) != empty {
		return found
	}
	return state
}

// explains reports whether the arguments have each word that a hunk adds or removes. An edit may also replace a part
// of a word.
func (in Input) explains(old, replacement string, given map[string]bool, all string) bool {
	gained := map[string]int{}
	for _, word := range words(replacement) {
		gained[word]++
	}
	for _, word := range words(old) {
		gained[word]--
	}
	for word, count := range gained {
		isChanged := count > 0 || count < 0 && !in.Rewrites
		if isChanged && !given[word] {
			return replacesPartsOfWords(old, replacement, all)
		}
	}
	return true
}

// replacesPartsOfWords reports whether each changed word differs from the old one only by something that was given.
func replacesPartsOfWords(old, replacement, given string) bool {
	for _, change := range diff.Words(old, []edits.Edit{{End: len(old), New: replacement}}) {
		removed, added := old[change.Start:change.End], change.New
		for removed != "" && added != "" && removed[0] == added[0] {
			removed, added = removed[1:], added[1:]
		}
		for removed != "" && added != "" && removed[len(removed)-1] == added[len(added)-1] {
			removed, added = removed[:len(removed)-1], added[:len(added)-1]
		}
		for _, part := range append(words(removed), words(added)...) {
			if !strings.Contains(given, part) {
				return false
			}
		}
	}
	return true
}

func words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}
