package bridge

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	"emend/edits"
	"emend/lsp/policy"
)

// An editor is a running server, with its registration as last read.
type editor struct {
	*registration
	address address
	stamp   fs.FileInfo // of the registration's file
	silent  atomic.Bool // it did not answer the last probe

	idle *atomic.Pointer[client] // a connection for the next call, which outlasts changes to the registration
}

// String names the editor for the user, who may have several of one kind.
func (e *editor) String() string {
	name := cmp.Or(e.Name, "the editor")
	switch {
	case e.Label != "":
		return fmt.Sprintf("%s (%s)", name, e.Label)
	case e.PID > 0:
		name += fmt.Sprintf(" (process %d)", e.PID)
	}
	if len(e.Folders) > 0 {
		name += " in " + e.Folders[0]
	}
	return name
}

// rules returns the policy that the editor's server applies.
func (e *editor) rules(home string) (*policy.Policy, error) {
	return policy.Load(home, []byte(e.settings))
}

// A directory finds the editors that are running now. That costs one listing and one stat for
// each editor, since a registration is read again only when it has changed.
type directory struct {
	folder string
	self   address // the server that asks, if one does; it is left out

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
	// A server goes on without the folder. It has told its user, and no other can listen there either.
	if errors.Is(err, fs.ErrNotExist) || err != nil && d.self != "" {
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
		at := address(filepath.Join(d.folder, stem))
		if !isSocket || at == d.self {
			continue
		}
		e, err := d.read(at)
		if inDoubt := err != nil || d.known[at] == nil; inDoubt && at.removeIfDead() {
			continue
		}
		if err != nil {
			return nil, edits.Fail(edits.EditorRefused, "cannot tell which files the editor at %s has open: %w",
				at.socket(), err).
				Hint("Ask the user to restart that editor and the agent, so that they run the same emend.")
		}
		found, known[at] = append(found, e), e
	}
	d.known = known
	return found, nil
}

func (d *directory) read(at address) (*editor, error) {
	// The stamp is taken first, so that a change during the read shows next time.
	stamp, err := os.Stat(at.registration())
	if err != nil {
		return nil, err
	}
	e := &editor{address: at, stamp: stamp, idle: new(atomic.Pointer[client])}
	if last := d.known[at]; last != nil {
		if unchanged(last.stamp, stamp) {
			return last, nil
		}
		e.idle = last.idle
	}
	e.registration, err = readRegistration(at.registration())
	return e, err
}

func unchanged(before, now fs.FileInfo) bool {
	return os.SameFile(before, now) && before.Size() == now.Size() && before.ModTime().Equal(now.ModTime())
}
