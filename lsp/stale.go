package lsp

// This file finds out whether a clean buffer still holds its file. It compares the content, since
// a write can land between an editor's reading of a file and its noting of the file's time.

import (
	"errors"
	"io/fs"
	"math"
	"os"
	"reflect"
	"sync"
	"syscall"
	"time"

	"emend/buffers"
	"emend/buffers/disk"
)

// A standing is how a file stands to its clean buffer.
type standing int

const (
	fileSame standing = iota
	fileNewer
	fileGone
)

// A stamp is all that the system tells of a file without reading it: identity, size and times.
type stamp struct{ fs.FileInfo }

func (s stamp) equal(other stamp) bool { return reflect.DeepEqual(s.Sys(), other.Sys()) }

// proves reports whether any write after the given time must change the stamp. Two writes within
// one tick of the file system's clock share a time, and a clock without fractions ticks in seconds.
func (s stamp) proves(since time.Time) bool {
	tick := 20 * time.Millisecond
	if s.ModTime().Nanosecond() == 0 {
		tick = 2 * time.Second
	}
	return since.Sub(s.ModTime()).Abs() > tick
}

// A reload is the state of things when the editor was asked to load a file again.
type reload struct {
	stamp stamp
	saved *string
}

// mayHelp reports whether a file with this stamp has not been reloaded yet. The whole stamp would
// not do, since the reload may have changed the file's access time.
func (r *reload) mayHelp(now stamp) bool {
	return r == nil || r.stamp.Size() != now.Size() || !r.stamp.ModTime().Equal(now.ModTime())
}

// loaded reports whether the editor has since loaded the file that has this stamp. Its text then
// counts as the file's even if it differs, as when the editor decompresses or decodes in its own way.
func (r *reload) loaded(snapshot buffers.Snapshot, now stamp) bool {
	return !r.mayHelp(now) && snapshot.Saved != r.saved
}

// A fileCache remembers which text was last found to be which file, so that the sync of a large
// unchanged file reads nothing (the benchmark's edit to a buffer of 100,000 lines).
type fileCache struct {
	mu    sync.Mutex
	byURI map[string]agreement
}

type agreement struct {
	stamp stamp
	text  string // shares its bytes with the mirror, which makes comparing them free
}

// compare tells how the file of a clean buffer stands to it.
func (c *fileCache) compare(snapshot buffers.Snapshot, asked *reload) (standing, stamp) {
	began := time.Now()
	info, err := os.Stat(snapshot.Path)
	if isMissing(err) && !snapshot.New {
		return fileGone, stamp{}
	}
	if err != nil {
		return fileSame, stamp{} // the buffer is all that there is to go by
	}
	now := stamp{info}
	if known, found := c.get(snapshot.URI); found && known.stamp.equal(now) && known.text == snapshot.Text {
		return fileSame, now
	}
	if !asked.loaded(snapshot, now) && !holdsFile(snapshot) {
		return fileNewer, now
	}
	if now.proves(began) {
		c.put(snapshot.URI, agreement{now, snapshot.Text})
	}
	return fileSame, now
}

func holdsFile(snapshot buffers.Snapshot) bool {
	file, err := readFile(snapshot.Path)
	return err == nil && file.Holds(snapshot.Text)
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
