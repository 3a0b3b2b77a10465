package bridge

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	"emend/edits"
	"emend/lsp/policy"
)

// An editor is a running server, with its card as last read.
type editor struct {
	*card
	address address
	stamp   fs.FileInfo // of the card's file
	asleep  atomic.Bool // it did not greet the last call

	spare *atomic.Pointer[link] // an idle connection, which outlasts changes to the card
}

func (e *editor) name() string { return cmp.Or(e.editor, "the editor") }

// rules returns the policy that the editor's server applies.
func (e *editor) rules(home string) (*policy.Policy, error) {
	return policy.Load(home, []byte(e.settings))
}

// String names the editor for the user, who may have several of one kind.
func (e *editor) String() string {
	name := e.name()
	if len(e.folders) > 0 {
		name += " in " + e.folders[0]
	}
	return name
}

// A directory finds the editors that are running now. That costs one listing and one stat for
// each editor, since a card is read again only when it has changed.
type directory struct {
	folder string

	mu    sync.Mutex
	known map[address]*editor
}

// editors returns them in a stable order. It fails rather than leave out one that may be alive.
func (d *directory) editors() ([]*editor, error) {
	err := checkFolder(d.folder)
	var entries []fs.DirEntry
	if err == nil {
		entries, err = os.ReadDir(d.folder)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, edits.AsFailure(err, edits.PermissionDenied)
	}

	d.mu.Lock()
	defer d.mu.Unlock()
	var found []*editor
	known := map[address]*editor{}
	for _, entry := range entries {
		stem, isSocket := strings.CutSuffix(entry.Name(), socketSuffix)
		if !isSocket {
			continue
		}
		at := address(filepath.Join(d.folder, stem))
		e, err := d.read(at)
		if (err != nil || d.known[at] == nil) && sweep(at) {
			continue
		}
		if err != nil {
			return nil, edits.Fail(edits.EditorRefused, "cannot tell which files the editor at %s has open: %w", at.socket(), err).
				Hint("Ask the user to restart that editor and the agent.")
		}
		found, known[at] = append(found, e), e
	}
	d.known = known
	return found, nil
}

func (d *directory) read(at address) (*editor, error) {
	// The stamp is taken first, so that a change during the read shows next time.
	stamp, err := os.Stat(at.card())
	if err != nil {
		return nil, err
	}
	last := d.known[at]
	if last != nil && os.SameFile(last.stamp, stamp) && last.stamp.Size() == stamp.Size() && last.stamp.ModTime().Equal(stamp.ModTime()) {
		return last, nil
	}
	published, err := readCard(at.card())
	spare := new(atomic.Pointer[link])
	if last != nil {
		spare = last.spare
	}
	return &editor{card: published, address: at, stamp: stamp, spare: spare}, err
}

// sweep clears away what a dead server left, and reports whether it was dead.
func sweep(at address) bool {
	dead := at.abandoned()
	if dead {
		at.remove()
	}
	return dead
}
