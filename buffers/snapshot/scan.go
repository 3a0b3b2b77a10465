package snapshot

import (
	"context"
	"io/fs"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"emend/buffers/git"
)

// A State is all that is recorded of a file. The zero value stands for no file.
type State struct {
	Exists bool
	Bytes  string      // the real bytes, or a link's target
	Mode   fs.FileMode // the permission and set-id bits; fs.ModeSymlink|0o777 for a link
}

// A Difference is a file whose state is not the recorded one.
type Difference struct {
	Path          string
	Before, After State
	SameFileAs    string // of a new path: the path, now missing, that had this inode and modification time

	// The file's present times. One that does not exist has only Changed: that of its nearest folder that does.
	Modified, Changed time.Time
}

// Unrecorded is a file or folder that was changed, created or deleted, but whose states cannot be given.
type Unrecorded = struct {
	Path   string
	Reason string // a few plain words for the user
}

// A Result is what a scan found. Its paths are absolute, and its lists are sorted by them.
type Result struct {
	Differences  []Difference
	NewFolders   []string
	Unrecorded   []Unrecorded      // of what git ignores, only a file that was recorded until now
	Unfinished   bool              // the time ran out
	Partial      string            // if the scan is unfinished or the project over budget, a sentence for the user
	Repositories []*git.Repository // the root's, and those nested in it
}

// Scan compares the files with the snapshot. A file whose earlier state is not known, because it was not yet
// read, ignored, secret or too large, never counts as created.
//
// Each covered file in also is reported even if it does not differ, or if its earlier state is not known.
// Its Before is then the same as its After.
//
// When ctx ends, Scan returns what it has, with Partial set and no error. The next scan finds the rest.
func (s *Snapshot) Scan(ctx context.Context, also []string) (Result, error) {
	s.unsaved = nil
	s.pack.length = s.index.packLength
	scan := newScan(ctx, s, also)
	defer scan.close()

	root, err := scan.walk()
	if err != nil {
		return Result{}, err
	}
	walked := ctx.Err() == nil
	if err := scan.compareAll(); err != nil {
		return Result{}, err
	}
	finished := ctx.Err() == nil
	if finished {
		scan.reportAbsent()
	}
	s.unsaved = scan.updateFrom(root, walked)

	switch {
	case !finished:
		scan.result.Unfinished = true
		scan.result.Partial = "emend has not finished reading this project, so some changes may not be recorded yet."
	case s.unsaved.summary.usage.refused > 0:
		scan.result.Partial = "This project is too large for emend to record whole, so some changes may be left out."
	}
	return scan.sortedResult(), nil
}

// A scan is the state of one call of Scan.
type scan struct {
	ctx     context.Context
	options *Options
	index   *index // as it was saved; a scan does not change it
	pack    *pack
	secrets *secrets
	began   time.Time
	also    map[string][]string // names, by their folder's path
	helpers chan struct{}       // a slot for each goroutine that may help with the walk
	sharing bool                // whether to look in HEAD for the bytes that are read

	// What is taken of the budgets so far.
	names, files, bytes, resultBytes atomic.Int64

	purge atomic.Bool

	mu           sync.Mutex
	checks       []*check
	repositories []*repository
	result       Result
}

func newScan(ctx context.Context, snapshot *Snapshot, also []string) *scan {
	s := &scan{
		ctx:     ctx,
		options: &snapshot.options,
		index:   snapshot.index,
		pack:    snapshot.pack,
		secrets: snapshot.secrets.clone(),
		began:   time.Now(),
		also:    map[string][]string{},
		helpers: make(chan struct{}, parallelism()),
	}
	s.names.Store(s.index.usage.names)
	s.files.Store(s.index.usage.files)
	s.bytes.Store(s.index.usage.bytes)
	for _, absolute := range also {
		if path, inside := s.options.relative(absolute); inside {
			folder, name := splitPath(path)
			s.also[folder] = append(s.also[folder], name)
		}
	}
	return s
}

// parallelism is bounded because the work is the kernel's, whose locks soon use up what more threads gain.
func parallelism() int { return min(runtime.GOMAXPROCS(0), 8) }

func (s *scan) close() {
	for _, r := range s.repositories {
		r.objects.Close()
	}
}

func (s *scan) reportUnrecorded(path, reason string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.result.Unrecorded = append(s.result.Unrecorded, Unrecorded{s.options.absolute(path), reason})
}

func (s *scan) report(d Difference) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.result.Differences = append(s.result.Differences, d)
}

// reportAbsent reports the files that were asked for, and that are neither on disk nor in the snapshot.
func (s *scan) reportAbsent() {
	if len(s.also) == 0 {
		return
	}
	reported := map[string]bool{}
	for _, d := range s.result.Differences {
		reported[d.Path] = true
	}
	for _, c := range s.checks {
		if !c.done { // it vanished during the scan, and is left to the next one
			reported[s.options.absolute(c.path)] = true
		}
	}
	lookup := newLookup(s.ctx, s.options, s.secrets)
	for folder, names := range s.also {
		for _, name := range names {
			absolute := s.options.absolute(folder + name)
			if reported[absolute] {
				continue
			}
			reported[absolute] = true
			stamp, err := StampOf(absolute)
			isAbsent := isMissing(err) || err == nil && !stamp.isFile()
			if isAbsent && lookup.covers(absolute) {
				s.report(Difference{Path: absolute, Changed: s.nearestChange(folder)})
			}
		}
	}
}

// nearestChange returns the change time of a folder, or of the nearest one above it that exists.
func (s *scan) nearestChange(folder string) time.Time {
	stamp, _ := StampOfTarget(s.options.absolute(folder))
	if stamp.Mode.IsDir() || folder == "" {
		return time.Unix(0, stamp.Changed)
	}
	parent, _ := splitPath(folder)
	return s.nearestChange(parent)
}

func (s *scan) sortedResult() Result {
	r := s.result
	for _, repository := range s.repositories {
		r.Repositories = append(r.Repositories, repository.Repository)
	}
	slices.SortFunc(r.Differences, func(a, b Difference) int { return strings.Compare(a.Path, b.Path) })
	slices.SortFunc(r.Unrecorded, func(a, b Unrecorded) int { return strings.Compare(a.Path, b.Path) })
	slices.SortFunc(r.Repositories, func(a, b *git.Repository) int { return strings.Compare(a.Root, b.Root) })
	slices.Sort(r.NewFolders)
	return r
}
