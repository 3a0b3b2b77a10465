package upgrade

// Format 2 stored the undecided changes themselves: a record for each file, as of a cursor in the index. This file
// finds which steps those changes came from.

import (
	"encoding/base64"
	"slices"
	"strings"

	"emend/buffers/history"
	"emend/edits"
	"emend/edits/diff"
)

// A changedFile is format 2's record of one file's undecided changes.
type changedFile struct {
	Version string // of the text that its hunks refer to
	Hunks   []hunk

	Created, Deleted bool
	MovedFrom        string
	Operation        origin // of the creation, deletion or move
	Recreation       origin // who put a file there again after Operation had deleted it
	Last             *struct {
		Text  base64Text
		Hunks []hunk
	} // the file as it was when it was deleted
}

// A hunk is some bytes of a text, the bytes that they replaced, and the steps that had a part in that.
type hunk struct {
	Start, End int
	Old        base64Text
	Revisions  []origin
}

// An origin is one file of one step.
type origin struct {
	Transaction string
	Index       int
}

type base64Text string

func (t *base64Text) UnmarshalText(data []byte) error {
	decoded, err := base64.StdEncoding.AppendDecode(nil, data)
	*t = base64Text(decoded)
	return err
}

// A remainder is what is still undecided of what a step did to one file.
type remainder struct {
	isWhole   bool // all of its text
	operation bool
	hunks     []*hunkSet
}

// A hunkSet is some changes as lines of two texts: one that has them, and a base that has no undecided change.
type hunkSet struct {
	text, base     string
	added, removed []history.Range
}

// undecided gathers the remainders of the steps up to the cursor.
type undecided struct {
	*converter
	steps      []*step
	places     map[string]int // of the steps, by id
	remainders map[origin]*remainder
}

// findUndecided returns the steps that format 2 had worked into its records, and what those hold of them. Whatever a
// damaged record held counts as kept.
func (c *converter) findUndecided(steps []*step) (folded []*step, remainders map[origin]*remainder) {
	u := &undecided{converter: c, steps: steps, places: map[string]int{}, remainders: map[origin]*remainder{}}
	for i, s := range steps {
		u.places[s.ID] = i
	}
	hasRecords := false
	for record, err := range c.List("changes", "") {
		hasRecords = true
		var file changedFile
		if err == nil && record.Decode(&file) == nil {
			u.addFile(record.Key, file)
		}
	}
	var cursor int64
	found, err := c.Get("changes-cursor", "", &cursor)
	isLost := err != nil || !found && hasRecords
	isFolded := func(s *step) bool { return s.isListed() && (isLost || found && s.Seq <= cursor) }
	for _, s := range steps {
		if isFolded(s) {
			folded = append(folded, s)
		} else if place, known := u.places[s.Undoes]; known && isFolded(steps[place]) {
			u.addEndedBy(steps[place])
		}
	}
	return folded, u.remainders
}

// file returns what an origin names, or nil.
func (u *undecided) file(at origin) *history.File {
	place, known := u.places[at.Transaction]
	if !known || uint(at.Index) >= uint(len(u.steps[place].Files)) {
		return nil
	}
	return &u.steps[place].Files[at.Index]
}

// remainder takes both names of a move as its new one.
func (u *undecided) remainder(at origin) *remainder {
	if file := u.file(at); file != nil && file.MovedTo > 0 {
		at.Index = file.MovedTo - 1
	}
	if u.remainders[at] == nil {
		u.remainders[at] = new(remainder)
	}
	return u.remainders[at]
}

func (u *undecided) addFile(path string, file changedFile) {
	text, err := u.Text(file.Version)
	if err != nil {
		return
	}
	u.addOperation(path, file)
	if file.Last != nil && (file.Deleted || file.Recreation.Transaction != "") {
		u.addHunks(string(file.Last.Text), file.Last.Hunks)
	}
	if file.Deleted { // its one hunk is the whole file, and says nothing of the lines of earlier steps
		return
	}
	// A recreated file's hunks name the creation alone, although it was the deletion that removed their old lines.
	if deletion := u.file(file.Operation); deletion != nil && deletion.Deleted && deletion.MovedTo == 0 {
		for i, h := range file.Hunks {
			isCreation := func(at origin) bool { return u.file(at) != nil && u.file(at).Created }
			if slices.ContainsFunc(h.Revisions, isCreation) {
				file.Hunks[i].Revisions = append(file.Hunks[i].Revisions, file.Operation)
			}
		}
	}
	u.addHunks(text, file.Hunks)
}

// addOperation marks a file's creation, deletion or move. A record names one step for that, so the file's other moves
// are found by its name.
func (u *undecided) addOperation(path string, file changedFile) {
	operated := u.file(file.Operation)
	isRecreated := file.Recreation.Transaction != ""
	if operated == nil || !file.Created && !file.Deleted && file.MovedFrom == "" && !isRecreated {
		return
	}
	left := u.remainder(file.Operation)
	left.operation = true
	left.isWhole = left.isWhole || file.Created || file.Deleted || isRecreated
	if isRecreated {
		*u.remainder(file.Recreation) = remainder{isWhole: true, operation: true}
	}
	place, name := u.places[file.Operation.Transaction], operated.Path
	if file.Deleted {
		if file.MovedFrom != "" {
			path = file.MovedFrom
		}
		for _, s := range slices.Backward(u.steps[:place+1]) {
			if from, _, found := u.addMove(s, func(_, to string) bool { return name != path && to == name }); found {
				name = from
			}
		}
		return
	}
	for _, s := range u.steps[place+1:] {
		if _, to, found := u.addMove(s, func(from, _ string) bool { return from == name }); found {
			name = to
		}
	}
}

// addMove marks the wanted one of a step's moves, if it has one.
func (u *undecided) addMove(s *step, isWanted func(from, to string) bool) (from, to string, found bool) {
	for i, file := range s.Files {
		isMove := file.MovedTo > 0 && file.MovedTo <= len(s.Files)
		if isMove && isWanted(file.Path, s.Files[file.MovedTo-1].Path) {
			u.remainder(origin{s.ID, i}).operation = true
			return file.Path, s.Files[file.MovedTo-1].Path, true
		}
	}
	return "", "", false
}

// addHunks gives each step the hunks in which it has a part.
func (u *undecided) addHunks(text string, hunks []hunk) {
	inverse := make([]edits.Edit, len(hunks))
	done := 0
	for i, h := range hunks {
		if h.Start < done || h.End < h.Start || h.End > len(text) {
			return
		}
		inverse[i], done = edits.Edit{Start: h.Start, End: h.End, New: string(h.Old)}, h.End
	}
	base := edits.Apply(text, inverse)
	sets := map[origin]*hunkSet{}
	for i, lines := range lineHunks(text, inverse) {
		for _, at := range hunks[i].Revisions {
			set := sets[at]
			if set == nil {
				set = &hunkSet{text: text, base: base}
				sets[at] = set
				left := u.remainder(at)
				left.hunks = append(left.hunks, set)
			}
			set.added, set.removed = append(set.added, lines.from), append(set.removed, lines.to)
		}
	}
}

// addEndedBy adds the changes that a step ended, as a revert does. It is for a step whose undo format 2 had still to
// work into its records, which would have brought them back.
func (u *undecided) addEndedBy(s *step) {
	for record, err := range u.List("changes-ended", s.ID+"\n") {
		var ended struct {
			File      changedFile
			Revisions map[string][]origin
		}
		path := strings.TrimPrefix(record.Key, s.ID+"\n")
		index := slices.IndexFunc(s.Files, func(file history.File) bool { return file.Path == path })
		if err != nil || index < 0 || record.Decode(&ended) != nil {
			continue
		}
		before, after, err := u.texts(s, index, "")
		if err != nil {
			continue
		}
		var revisions []origin
		for _, some := range ended.Revisions {
			revisions = append(revisions, some...)
		}
		var hunks []hunk
		for _, change := range diff.Lines(before, after) {
			hunks = append(hunks, hunk{change.Start, change.End, base64Text(change.New), revisions})
		}
		u.addOperation(path, ended.File)
		u.addHunks(before, hunks)
	}
}
