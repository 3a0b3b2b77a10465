package lsp

// This file tells the user when the editor's own undo has taken a call out of a buffer, while the
// call's other files keep it.

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"emend/lsp/command"
)

const (
	// undoDepth is how many of the latest edits to a buffer are watched for an undo.
	undoDepth = 8
	// undoHistory is how many transactions are searched for the one that was undone.
	undoHistory = 20
	// maxNamedFiles is how many files a message names.
	maxNamedFiles = 3
)

// An undoDetector suspects an undo when a buffer is back at the size that it had before one of
// emend's edits. That costs a keystroke nothing, and the history then says whether it was one.
type undoDetector struct {
	mu       sync.Mutex
	sizes    map[string][]int // by URI
	suspects []string         // paths
	reported []string         // transactions; only the feed's goroutine uses it
}

func (d *undoDetector) edited(uri string, sizeBefore int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.sizes == nil {
		d.sizes = map[string][]int{}
	}
	earlier := d.sizes[uri]
	d.sizes[uri] = append([]int{sizeBefore}, earlier[:min(len(earlier), undoDepth-1)]...)
}

// changed reports whether a change to a document may have been an undo.
func (d *undoDetector) changed(uri, path string, size int) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	suspect := slices.Contains(d.sizes[uri], size)
	if suspect && !slices.Contains(d.suspects, path) {
		d.suspects = append(d.suspects, path)
	}
	return suspect
}

func (d *undoDetector) forget(uri string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	delete(d.sizes, uri)
}

func (d *undoDetector) takeSuspects() (paths []string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	paths, d.suspects = d.suspects, nil
	return paths
}

func (s *server) reportUndos(ctx context.Context) {
	detector := &s.editor.undos
	suspects := detector.takeSuspects()
	if len(suspects) == 0 {
		return
	}
	recent := s.query(ctx, command.History, map[string]any{"limit": undoHistory}).History
	for _, transaction := range recent.Transactions {
		var undone, standing []string
		for _, file := range transaction.Files {
			if !file.Gone {
				standing = append(standing, s.label(file.FilePath))
			} else if slices.Contains(suspects, file.FilePath) {
				undone = append(undone, s.label(file.FilePath))
			}
		}
		partlyUndone := transaction.State == "" && len(undone) > 0 && len(standing) > 0
		if partlyUndone && !slices.Contains(detector.reported, transaction.ID) {
			detector.reported = append(detector.reported, transaction.ID)
			const message = "You undid an edit in %s, but the same call also changed %s. To undo the rest, %s."
			s.editor.Tell(fmt.Sprintf(message, someOf(undone), someOf(standing), s.undoHint(transaction.ID)), true)
		}
	}
}

func (s *server) undoHint(transactionID string) string {
	inTerminal := fmt.Sprintf("run `emend undo %s`", transactionID)
	if s.editor.UndoHint == "" {
		return inTerminal
	}
	return fmt.Sprintf("use %s or %s", s.editor.UndoHint, inTerminal)
}

func someOf(labels []string) string {
	if len(labels) <= maxNamedFiles {
		return strings.Join(labels, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(labels[:maxNamedFiles], ", "), len(labels)-maxNamedFiles)
}
