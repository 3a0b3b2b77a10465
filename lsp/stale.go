package lsp

// This file finds out whether a clean buffer still holds its file. It compares the content, since
// a write can land between an editor's reading of a file and its noting of the file's time.

import (
	"errors"
	"io/fs"
	"math"
	"sync"
	"syscall"
	"time"

	"emend/buffers"
	"emend/buffers/disk"
	"emend/buffers/snapshot"
)

// A standing is how a file stands to its clean buffer.
type standing int

const (
	fileSame standing = iota
	fileNewer
	fileGone
)

// A reload is the state of things when the editor was asked to load a file again.
type reload struct {
	stamp snapshot.Stamp
	saved *string
}

// mayHelp reports whether a file with this stamp has not been reloaded yet.
func (r *reload) mayHelp(now snapshot.Stamp) bool { return r == nil || r.stamp != now }

// loaded reports whether the editor has since loaded the file that has this stamp. Its text then
// counts as the file's even if it differs, as when the editor decompresses or decodes in its own way.
func (r *reload) loaded(buffer buffers.Snapshot, now snapshot.Stamp) bool {
	return !r.mayHelp(now) && buffer.Saved != r.saved
}

// A fileCache remembers which text was last found to be which file, so that the sync of a large
// unchanged file reads nothing (the benchmark's edit to a buffer of 100,000 lines).
type fileCache struct {
	mu    sync.Mutex
	byURI map[string]agreement
}

type agreement struct {
	stamp snapshot.Stamp
	text  string // shares its bytes with the mirror, which makes comparing them free
}

// compare tells how the file of a clean buffer stands to it.
func (c *fileCache) compare(buffer buffers.Snapshot, asked *reload) (standing, snapshot.Stamp) {
	began := time.Now()
	now, err := snapshot.StampOfTarget(buffer.Path)
	if isMissing(err) && !buffer.New {
		return fileGone, now
	}
	if err != nil {
		return fileSame, now // the buffer is all that there is to go by
	}
	if known, found := c.get(buffer.URI); found && known.stamp == now && known.text == buffer.Text {
		return fileSame, now
	}
	if !asked.loaded(buffer, now) && !holdsFile(buffer) {
		return fileNewer, now
	}
	if now.Trusted(began) {
		c.put(buffer.URI, agreement{now, buffer.Text})
	}
	return fileSame, now
}

func holdsFile(buffer buffers.Snapshot) bool {
	file, err := readFile(buffer.Path)
	return err == nil && file.Holds(buffer.Text)
}

// readFile has no limit of its own, since the editor has the file in memory already.
func readFile(path string) (*disk.File, error) { return disk.Read(path, math.MaxInt32) }

func isMissing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

func (c *fileCache) get(uri string) (agreement, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	known, found := c.byURI[uri]
	return known, found
}

func (c *fileCache) put(uri string, known agreement) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.byURI == nil {
		c.byURI = map[string]agreement{}
	}
	c.byURI[uri] = known
}

func (c *fileCache) forget(uri string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.byURI, uri)
}
