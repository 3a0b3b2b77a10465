// Package notebook shows a Jupyter notebook as the sources of its cells, and carries edits of that
// view back to the notebook's JSON, in which everything else keeps its bytes.
package notebook

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"emend/edits"
	"emend/edits/diff"
)

// A marker is the line above each cell. It is no comment, so that no block takes it along.
const markerStart, markerEnd = "--- cell ", " ---\n"

// A Notebook is a parsed notebook.
type Notebook struct {
	// View has a marker line and then the source for each cell.
	View string
	// Extension is that of a file in the language of the code cells.
	Extension string

	json  string
	cells []cell
}

type cell struct {
	kind       string
	source     value   // a string, or an array of them
	parts      []value // the strings
	outputs    place
	start, end int // of its lines in the view, below the marker
}

// HasExtension reports whether a file is named as a notebook.
func HasExtension(path string) bool { return strings.EqualFold(filepath.Ext(path), ".ipynb") }

// Parse returns nil unless the file is a notebook that has cells and states that it is of format 4.
func Parse(path, text string) *Notebook {
	if !HasExtension(path) {
		return nil
	}
	document, err := decode(text)
	if err != nil || document.format != "4" || len(document.cells) == 0 {
		return nil
	}
	var view strings.Builder
	for i := range document.cells {
		c := &document.cells[i]
		fmt.Fprintf(&view, "%s%d (%.20s)%s", markerStart, i+1, strings.Join(strings.Fields(c.kind), " "), markerEnd)
		c.start = view.Len()
		for _, part := range c.parts {
			view.WriteString(part.text)
		}
		// A source's last line has no ending, so one that does end in a line break shows a blank line.
		if view.Len() > c.start {
			view.WriteByte('\n')
		}
		c.end = view.Len()
	}
	extension := cmp.Or(document.extension, ".py")
	return &Notebook{View: view.String(), Extension: extension, json: text, cells: document.cells}
}

// Check returns why a text is no notebook that Jupyter could open.
func Check(text string) error {
	document, err := decode(text)
	switch {
	case err != nil:
		return err
	case document.format == "":
		return errors.New("it has no nbformat")
	case document.format == "4" && !document.hasCells:
		return errors.New("it has no cells")
	case slices.ContainsFunc(document.cells, func(c cell) bool { return c.kind == "" }):
		return errors.New("a cell has no cell_type")
	}
	return nil
}

// CellAt returns the lines of the cell of a view that holds offset, and the name of a file in that
// cell's language. The view's path is the notebook's with its Extension; any other has no cells.
func CellAt(path, view string, offset int) (start, end int, cellPath string, ok bool) {
	extension := filepath.Ext(path)
	if !HasExtension(strings.TrimSuffix(path, extension)) || !strings.HasPrefix(view, markerStart) {
		return 0, 0, "", false
	}
	marker := strings.LastIndex(view[:edits.LineEnd(view, offset)], "\n"+markerStart) + 1
	start, end = edits.LineEnd(view, marker), len(view)
	if next := strings.Index(view[start-1:], "\n"+markerStart); next >= 0 {
		end = start + next
	}
	if !strings.Contains(view[marker:start], "(code)") {
		extension = ".md"
	}
	return start, end, "cell" + extension, true
}

// ChangesOutputs reports whether some edit of the JSON lies inside a cell's outputs.
func (n *Notebook) ChangesOutputs(changes []edits.Edit) bool {
	cells := n.cells
	for _, change := range changes {
		for len(cells) > 0 && cells[0].outputs.end <= change.End {
			cells = cells[1:]
		}
		if len(cells) > 0 && cells[0].outputs.start < change.Start {
			return true
		}
	}
	return false
}

// Carry returns the edits of the JSON that make the given changes to the view.
func (n *Notebook) Carry(changes []edits.Edit) ([]edits.Edit, error) {
	var carried []edits.Edit
	hunks := diff.Align(n.View, changes)
	for i, c := range n.cells {
		var inside []edits.Edit
		for ; len(hunks) > 0 && hunks[0].Start <= c.end; hunks = hunks[1:] {
			hunk := hunks[0]
			addsMarker := markersIn(hunk.New) > markersIn(n.View[hunk.Start:hunk.End])
			if hunk.Start < c.start || hunk.End > c.end || addsMarker {
				return nil, crossesCells(i, hunk.Start >= c.end && hunk.End > c.end)
			}
			inside = append(inside, edits.Edit{Start: hunk.Start - c.start, End: hunk.End - c.start, New: hunk.New})
		}
		if inside != nil {
			source := strings.TrimSuffix(edits.Apply(n.View[c.start:c.end], inside), "\n")
			carried = append(carried, edits.Edit{Start: c.source.start, End: c.source.end, New: n.encode(c, source)})
		}
	}
	return carried, nil
}

// Sources returns where the JSON holds the sources of the cells for whose lines in the view chosen holds.
func (n *Notebook) Sources(chosen func(start, end int) bool) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		for _, c := range n.cells {
			if chosen(c.start, c.end) && !yield(c.source.start, c.source.end) {
				return
			}
		}
	}
}

func markersIn(text string) int { return strings.Count("\n"+text, "\n"+markerStart) }

func crossesCells(index int, isOfNext bool) error {
	if isOfNext {
		index++
	}
	return edits.Fail(edits.ValidationFailed, "the edit changes a cell's marker line or crosses one, at cell %d; "+
		"emend edits only the text inside a notebook's cells", index+1).
		Hint("Make one edit for each cell, and leave the markers as they are. This adds and removes no cells.")
}
