// Package weave remembers where each line of a text came from. A weave, as in SCCS, is one ordered list of all the
// lines that the text has had, each live or dead. So a line that goes away and comes back, as with `git stash`, is the
// same line again, and still its writer's.
//
//	revision 0, the user    a  b  c
//	revision 1, an agent    a  B  c
//	the weave               a [b] B  c    piece 1 removed b and added B
//
// Advance adds a revision, and Unwind works out the text without some of them. Nothing here does I/O.
package weave

import (
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"emend/edits"
)

// A Weave is the history of one text. The zero value is the empty text. Methods return a new Weave, and the fields
// are exported only to be stored.
type Weave struct {
	Runs   []Run
	Pieces []Piece // the oldest first
	Seen   []Seen
}

// A Run is whole lines that have always been added and removed together.
type Run struct {
	Text   string
	Lines  int
	Events []Event // the first adds the run, the second removes it, and so on
}

// An Event is a piece's adding or removing of a run.
type Event struct {
	Piece int
	Line  int // of the run, from 0: in the text after the piece's revision if added, and before it if removed
	Mark
}

// A Mark is what has become of an agent's event since.
type Mark struct {
	Kept      bool
	Committed bool // by the agent itself, which decides nothing
}

// A Piece is one hunk of a revision.
type Piece struct {
	Revision int
	Kind     Kind
	By       Writer
	// Displaces says that a line which no agent wrote has gone for this piece, or for one that it replaces.
	Displaces bool
}

// A Kind says what a piece means for the lines that it touches.
type Kind uint8

// The kinds.
const (
	Neutral   Kind = iota // it only takes lines away or brings them back, or is git's: it makes them nobody's
	ByAgent               // sure or not
	Typed                 // by the user
	Formatted             // it changes only their layout
)

// A Seen is a text that the weave had after a revision.
type Seen struct {
	Hash     uint64
	Revision int
}

func hashOf(text string) uint64 { return xxh3.HashString(text) }

// noEnding ends a last line that has no line ending, so that such a line can lie anywhere in a weave.
const noEnding = "\x00\n"

// asLines returns the form in which a weave holds a text.
func asLines(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + noEnding
}

// asText is the inverse of asLines. A line that is no longer the last gets the ending of the others.
func asText(lines string) string {
	if !strings.Contains(lines, noEnding) {
		return lines
	}
	lines = strings.TrimSuffix(lines, noEnding)
	ending := edits.LineEnding(strings.ReplaceAll(lines, noEnding, ""))
	return strings.ReplaceAll(lines, noEnding, edits.WithLineEnding("\n", ending))
}

// Text returns the present text.
func (w Weave) Text() string { return asText(w.join(w.liveness())) }

func (r Run) isLive() bool { return len(r.Events)%2 == 1 }

// lastPiece returns the piece that made the run live or dead, as it is now.
func (r Run) lastPiece() int { return r.Events[len(r.Events)-1].Piece }

// adds reports whether a run's event with that index adds it.
func adds(event int) bool { return event%2 == 0 }

func (w Weave) liveness() []bool {
	live := make([]bool, len(w.Runs))
	for i, run := range w.Runs {
		live[i] = run.isLive()
	}
	return live
}

// wasLive reports whether a run was live after a revision.
func (w Weave) wasLive(run Run, revision int) bool {
	count, _ := slices.BinarySearchFunc(run.Events, revision+1, func(event Event, limit int) int {
		return w.Pieces[event.Piece].Revision - limit
	})
	return count%2 == 1
}

// IsRewritten reports whether the user has since typed over most of the text that a revision left.
func (w Weave) IsRewritten(revision int) bool {
	total, gone := 0, 0
	for _, run := range w.Runs {
		if !w.wasLive(run, revision) {
			continue
		}
		total += len(run.Text)
		if !run.isLive() && w.Pieces[run.lastPiece()].Kind == Typed {
			gone += len(run.Text)
		}
	}
	return 2*gone > total
}

// birth returns the piece that first added a run.
func (w Weave) birth(run Run) Piece { return w.Pieces[run.Events[0].Piece] }

// join returns the lines of the chosen runs.
func (w Weave) join(chosen []bool) string { return joinRuns(w.Runs, chosen) }

func joinRuns(runs []Run, chosen []bool) string {
	var texts []string
	for i, run := range runs {
		if chosen[i] {
			texts = append(texts, run.Text)
		}
	}
	return strings.Join(texts, "")
}

// cut splits a run at the start of a line.
func (r Run) cut(offset int) (head, tail Run) {
	lines := strings.Count(r.Text[:offset], "\n")
	head = Run{Text: r.Text[:offset], Lines: lines, Events: r.Events}
	tail = Run{Text: r.Text[offset:], Lines: r.Lines - lines, Events: slices.Clone(r.Events)}
	for i := range tail.Events {
		tail.Events[i].Line += lines
	}
	return head, tail
}

// withLineEnding returns the weave as if all its lines had always had that ending.
func (w Weave) withLineEnding(ending string) Weave {
	w.Runs = slices.Clone(w.Runs)
	for i, run := range w.Runs {
		lines, lacksEnding := strings.CutSuffix(run.Text, noEnding)
		w.Runs[i].Text = edits.WithLineEnding(lines, ending)
		if lacksEnding {
			w.Runs[i].Text += noEnding
		}
	}
	return w
}
