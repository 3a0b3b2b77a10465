package changes

// This file describes the difference that some steps make to a file. It does no I/O.

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"emend/buffers/history"
	"emend/edits"
	"emend/lsp/changes/weave"
)

// A Change is how one file differs today from what it would be without some steps.
type Change struct {
	Path  string // its name today or, if it is deleted, the one that it would come back under
	Hunks []Hunk

	Operation Operation
	// Covered says that a later step, which is to stay, has rewritten some of the change.
	Covered bool
	// Outgrown says that the change created the file, which would stay for the lines that others have added.
	Outgrown bool

	source *source
}

// An Operation is what has become of a file besides its text. The zero value is nothing.
type Operation struct {
	Kind          OperationKind
	MovedFrom     string
	OldMode, Mode fs.FileMode // set if they differ
	Reencoded     bool        // its byte order mark differs

	Origin // the latest
	Flags
	Turns []string
}

// An OperationKind says what has become of a file's name.
type OperationKind uint8

// The kinds.
const (
	Stayed OperationKind = iota
	Created
	Deleted
	Moved
)

// Flags say what the user must know before a change is taken back.
type Flags struct {
	Edited    bool // lines of the user's go with it
	Doubtful  bool // a step that is unsure has a part in it
	MovedIn   bool // its file came from where emend does not look, and may be the only copy
	Covered   bool // a later step that stays has rewritten some of it
	Committed bool // by the agent
}

// A Hunk is one change of a text.
type Hunk struct {
	ID       string
	Line     int // from 1, in today's text; of a removal, the line after it
	Old, New string

	Origin // the latest
	Flags
	Turns []string

	// MovedTo and MovedFrom link the two halves of code that was moved.
	MovedTo, MovedFrom *Place
}

// A Place is a hunk of some file.
type Place struct {
	Path string
	Line int
	ID   string
}

// IsEmpty reports whether the steps make no difference.
func (c Change) IsEmpty() bool { return len(c.Hunks) == 0 && c.Operation.IsEmpty() }

// IsEmpty reports whether only the text differs.
func (o Operation) IsEmpty() bool { return o.Kind == Stayed && o.Mode == 0 && !o.Reencoded }

// Text returns today's text, to which the hunks refer.
func (c Change) Text() string { return c.source.now.Text }

// Base returns today's text without the hunks.
func (c Change) Base() string {
	text := c.Text()
	var base strings.Builder
	add := func(lines string) {
		if lines != "" && !edits.StartsLine(base.String(), base.Len()) {
			base.WriteString(edits.WithLineEnding("\n", edits.LineEnding(text)))
		}
		base.WriteString(lines)
	}
	offset, line := 0, 1
	for _, hunk := range c.Hunks {
		start := offset
		for ; line < hunk.Line; line++ {
			offset = edits.LineEnd(text, offset)
		}
		add(text[start:offset])
		add(hunk.Old)
		offset += len(hunk.New)
		line += edits.CountLines(hunk.New)
	}
	add(text[offset:])
	return base.String()
}

// CountLines returns how many lines some hunks add, and how many they remove.
func CountLines(hunks []Hunk) (added, removed int) {
	for _, hunk := range hunks {
		added += edits.CountLines(hunk.New)
		removed += edits.CountLines(hunk.Old)
	}
	return added, removed
}

// A choice picks the events that are to go.
type choice func(r revision, kind weave.Kind, mark weave.Mark) bool

// undecided chooses all that the agents have done and the user has not kept.
func undecided(now time.Time) choice {
	oldest := now.Add(-undecidedFor).UnixMicro()
	return func(r revision, kind weave.Kind, mark weave.Mark) bool {
		return kind == weave.ByAgent && !mark.Kept && r.Time >= oldest
	}
}

// A difference is a file that has been brought up to today, with each part unwound.
type difference struct {
	*file
	now   State
	parts [partCount]*weave.Unwinding
}

func (f *file) unwind(now State, typed bool, chosen choice) *difference {
	d := &difference{file: f.at(now, typed), now: now}
	for part := range d.parts {
		d.parts[part] = d.Parts[part].Unwind(weave.Choice{
			Takes: func(piece weave.Piece, mark weave.Mark) bool {
				return chosen(d.Revisions[piece.Revision], piece.Kind, mark)
			},
			IsUnsure: func(number int) bool { return d.Revisions[number].Unsure },
		})
	}
	return d
}

func (d *difference) hunks(part history.Part) []weave.Hunk { return d.parts[part].Hunks }

// without returns the state with some hunks of each part undone.
func (d *difference) without(hunks [partCount][]weave.Hunk) State {
	var texts [partCount]string
	for part := range texts {
		texts[part] = d.parts[part].Without(hunks[part])
	}
	state := stateFrom(texts)
	if !state.Exists { // a file that an agent made stays for as long as it holds lines of others
		state.Path, state.Exists = d.Path, state.Text != ""
	}
	return state
}

func (d *difference) all() (hunks [partCount][]weave.Hunk) {
	for part := range hunks {
		hunks[part] = d.parts[part].Hunks
	}
	return hunks
}

func (d *difference) describe() Change {
	change := Change{Path: d.Path}
	for _, part := range d.parts {
		change.Covered = change.Covered || part.Covered
	}
	if !d.now.Exists && !d.parts[history.NamePart].Stands() {
		return change // someone else has taken the file away
	}
	for _, h := range d.hunks(history.TextPart) {
		first := d.Revisions[h.Revisions[0]]
		hunk := Hunk{ID: hunkID(first, h.Origin), Line: h.Line, Old: h.Old, New: h.New}
		hunk.Origin, hunk.Flags, hunk.Turns = d.summarize(h)
		change.Hunks = append(change.Hunks, hunk)
	}
	base := d.without(d.all())
	change.Operation = d.describeOperation(base)
	change.Outgrown = base.Exists && d.now.Exists && d.parts[history.NamePart].Without(d.hunks(history.NamePart)) == ""
	return change
}

func hunkID(first revision, origin int) string {
	if origin < 0 {
		return fmt.Sprintf("%s-%d-r%d", first.Step, first.Index, -origin)
	}
	return fmt.Sprintf("%s-%d-%d", first.Step, first.Index, origin)
}

func (d *difference) describeOperation(base State) (o Operation) {
	switch {
	case base.Exists && !d.now.Exists:
		o.Kind = Deleted
	case !base.Exists && d.now.Exists:
		o.Kind = Created
	case base.Exists && base.Path != d.now.Path:
		o.Kind = Moved
	}
	if base.Exists && base.Path != d.Path {
		o.MovedFrom = base.Path
	}
	if base.Exists && d.now.Exists {
		if len(d.hunks(history.ModePart)) > 0 {
			o.OldMode, o.Mode = base.Mode, d.latest().Mode
		}
		o.Reencoded = len(d.hunks(history.EncodingPart)) > 0
	}
	hunks := slices.Concat(d.hunks(history.NamePart), d.hunks(history.ModePart), d.hunks(history.EncodingPart))
	if len(hunks) == 0 {
		hunks = d.hunks(history.TextPart) // its name is no change, but it would not exist without its text
	}
	if !o.IsEmpty() && len(hunks) > 0 {
		o.Origin, o.Flags, o.Turns = d.summarize(hunks...)
		// A new name is no reason to spare a file that an agent made, but one that the user has rewritten may well
		// be another file by now.
		o.Edited = o.Kind == Moved && (o.Edited || d.Parts[history.TextPart].IsRewritten(hunks[0].Revisions[0]))
	}
	return o
}

// summarize says who made some hunks.
func (d *difference) summarize(hunks ...weave.Hunk) (latest Origin, flags Flags, turns []string) {
	flags.Committed = true
	last := 0
	for _, hunk := range hunks {
		flags.Edited = flags.Edited || hunk.Edited
		flags.Covered = flags.Covered || hunk.Covered
		flags.Committed = flags.Committed && hunk.Committed
		for _, number := range hunk.Revisions {
			r := d.Revisions[number]
			flags.Doubtful = flags.Doubtful || r.Unsure
			flags.MovedIn = flags.MovedIn || r.MovedIn && hunk.New != ""
			turns = append(turns, r.Turn)
			last = max(last, number)
		}
	}
	slices.Sort(turns)
	return d.Revisions[last].Origin, flags, slices.Compact(turns)
}
