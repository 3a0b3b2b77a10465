package changes

// This file keeps what has been folded of the history, so that a listing costs the same however long that is. The
// cache can be thrown away and built again, from the steps and git's reflog. Only a step without a backup is lost then.

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"emend/buffers/disk"
	"emend/buffers/history"
	"emend/lsp/changes/authors"
	"emend/lsp/policy"
)

// cacheVersion changes whenever the cache's types do, or what the fold makes of a step.
const cacheVersion = 2

// The cache's files, beside one for each file of the project.
const (
	summaryName   = "summary"
	catalogueName = "catalogue"
)

// A Timeline is the steps in one emend home.
type Timeline struct {
	disk    *disk.Store
	history *history.Store

	// An editor asks for the same summary and file after every pause in the typing.
	lastSummary memo[summary]
	lastFile    memo[*file]
}

// A memo decodes files of the cache, and remembers the last. Views share its value, and so only an update, which reads
// the files anew, may change one.
type memo[V any] struct {
	mu    sync.Mutex
	data  []byte
	value V
}

// read returns the zero value if it fails. An update then reads the file again, and reports why.
func (m *memo[V]) read(store *history.Store, key, name string) (value V) {
	data, found, _ := store.GetCache(key, name)
	m.mu.Lock()
	defer m.mu.Unlock()
	if found && bytes.Equal(data, m.data) {
		return m.value
	}
	if !found || gob.NewDecoder(bytes.NewReader(data)).Decode(&value) != nil {
		return *new(V)
	}
	m.data, m.value = data, value
	return value
}

// NewTimeline touches nothing.
func NewTimeline(store *disk.Store) *Timeline {
	return &Timeline{disk: store, history: store.History()}
}

// A View is the timeline of the projects around some roots, as of one moment. It is for one goroutine.
type View struct {
	*Timeline
	// Damage is what was found wrong with stored files on the way.
	Damage []error

	projects []string // none stands for all
	key      string
	summary  summary
	names    *catalogue       // nil until it is needed
	files    map[string]*file // those that have been loaded, by id
	touched  map[string]bool  // and changed since
	isBroken bool             // a file of the cache could not be read
	isLocked bool
}

// A summary is all that a listing needs of the files that are as the timeline last saw them.
type summary struct {
	Version  int // 0 while the cache's other files are being written
	Built    time.Time
	Cursor   history.Cursor
	Pending  map[string]*pendingFile // by id
	ReflogAt map[string]string       // for each repository, how far its commits have been compared with the changes
}

// A pendingFile is one that has undecided steps.
type pendingFile struct {
	ID, Path         string
	Exists, InBuffer bool
	Version          string // of its text
	Mode             fs.FileMode
	Encoding         int   // -1 if it is not known
	Last             int64 // the time of the latest undecided step
	Expires          int64 // when the earliest stops being a change
	Change           Change
}

func (p *pendingFile) holdsChange() bool { return !p.Change.IsEmpty() }

func (p *pendingFile) isAt(state State) bool {
	seen := State{Path: p.Path, Exists: p.Exists, Text: state.Text, Mode: p.Mode}
	if p.Encoding >= 0 {
		seen.Encoding = new(disk.Encoding(p.Encoding))
	}
	return seen.Equal(state) && p.Version == history.VersionOf(state.Text)
}

// A catalogue finds the files by name.
type catalogue struct {
	Named  map[string][]string // the files that have ever had each name, the latest last
	Owners map[string]string   // the file that has each name now
	// Folders are those that steps have made, each with its step. They go again with the files in them.
	Folders map[string]string
	Commits map[string]bool // that an agent made
}

func newCatalogue() *catalogue {
	return &catalogue{map[string][]string{}, map[string]string{}, map[string]string{}, map[string]bool{}}
}

// IsUntitled reports whether a path names a document that has no file.
func IsUntitled(path string) bool { return strings.HasPrefix(path, "untitled:") }

// Open returns the view of the projects around the roots, with every step that has landed so far.
func (t *Timeline) Open(ctx context.Context, roots []string) (*View, error) {
	v := &View{Timeline: t, files: map[string]*file{}, touched: map[string]bool{}}
	for _, root := range roots {
		v.projects = append(v.projects, authors.ProjectOf(root))
	}
	slices.Sort(v.projects)
	v.projects = slices.Compact(v.projects)
	v.key = strings.Join(v.projects, "\n")
	end, err := t.history.End()
	if err != nil || !disk.Exists(t.history.Path("entries")) {
		v.names = newCatalogue()
		return v, err
	}
	v.summary = t.lastSummary.read(t.history, v.key, summaryName)
	if v.summary.isUsable() && v.summary.Cursor == end {
		return v, nil
	}
	return v, v.update(ctx, nil)
}

// Unfolded returns a view that has no files, and so is good only for reading steps and turns.
func (t *Timeline) Unfolded() *View { return &View{Timeline: t, names: newCatalogue()} }

// InProjects reports whether a path lies in the view's projects.
func (v *View) InProjects(path string) bool {
	return len(v.projects) == 0 || IsUntitled(path) || policy.Within(path, v.projects...)
}

// isUsable is false too for a cache whose weaves may hold steps that were pruned long ago.
func (s summary) isUsable() bool {
	return s.Version == cacheVersion && time.Since(s.Built) < 2*undecidedFor
}

// update folds the new steps, lets change work on the result, and saves it. Only one process does so at a time.
func (v *View) update(ctx context.Context, change func() error) error {
	unlock, err := v.disk.Lock(ctx, []string{"cache " + v.key})
	switch {
	case err == nil:
		defer unlock()
	case !errors.Is(err, fs.ErrPermission) && !errors.Is(err, syscall.EROFS): // a sandbox may only read
		return err
	}
	maySave := err == nil
	v.isLocked = true
	defer func() { v.isLocked = false }()

	v.summary, v.names, v.files = summary{}, nil, map[string]*file{}
	if err := v.get(summaryName, &v.summary); errors.Is(err, history.ErrDamaged) {
		v.Report(err)
	}
	if err := v.catchUp(ctx); err != nil {
		return err
	}
	if change != nil {
		if err := change(); err != nil {
			return err
		}
	}
	v.summarizeTouched()
	if !maySave {
		return nil
	}
	if err := v.save(); err != nil {
		slog.Warn("the changes will be worked out anew", "cause", err)
	}
	return nil
}

// catchUp folds the steps after the cursor or, if the cache is of no use, all of them.
func (v *View) catchUp(ctx context.Context) error {
	if v.summary.isUsable() && !v.isBroken {
		err := v.foldNew(ctx)
		if !errors.Is(err, history.ErrCursorLost) && !v.isBroken {
			return err
		}
	}
	if v.summary.Version != 0 && !v.summary.isUsable() {
		_ = v.history.DropCache(v.key) // what stays is only in the way
	}
	v.summary = summary{Version: cacheVersion, Built: time.Now()}
	v.names, v.files, v.touched, v.isBroken = newCatalogue(), map[string]*file{}, map[string]bool{}, false
	v.touched[catalogueName] = true
	return v.foldNew(ctx)
}

func (v *View) foldNew(ctx context.Context) error {
	for entry, err := range v.history.After(v.summary.Cursor) {
		if err = errors.Join(err, ctx.Err()); err != nil || v.isBroken {
			return err
		}
		v.fold(entry)
		if entry.ID != "" {
			v.summary.Cursor = entry.Cursor()
		}
	}
	return nil
}

// summarizeTouched works out the changes of the files that steps have touched.
func (v *View) summarizeTouched() {
	if v.summary.Pending == nil {
		v.summary.Pending = map[string]*pendingFile{}
	}
	for id := range v.touched {
		f := v.files[id]
		delete(v.summary.Pending, id)
		if f == nil || f.lastUndecided() == 0 {
			continue
		}
		state := f.latest()
		pending := &pendingFile{
			ID: id, Path: f.Path, Exists: state.Exists, InBuffer: f.InBuffer, Version: history.VersionOf(state.Text),
			Mode: state.Mode, Encoding: -1, Last: f.lastUndecided(), Expires: 1<<63 - 1,
		}
		if state.Encoding != nil {
			pending.Encoding = int(*state.Encoding)
		}
		d := f.unwind(state, false, undecided(time.Now()))
		for _, hunks := range d.all() {
			for _, hunk := range hunks {
				pending.Expires = min(pending.Expires, f.Revisions[hunk.Revisions[0]].Time+undecidedFor.Microseconds())
			}
		}
		pending.Change = d.describe()
		v.summary.Pending[id] = pending
	}
}

// save marks the cache as unusable while its files disagree.
func (v *View) save() error {
	if len(v.touched) > 0 {
		if err := v.put(summaryName, summary{}); err != nil {
			return err
		}
	}
	for id := range v.touched {
		var value any = v.files[id]
		if id == catalogueName {
			value = v.names
		}
		if err := v.put(id, value); err != nil {
			return err
		}
	}
	clear(v.touched)
	return v.put(summaryName, v.summary)
}

func (v *View) put(name string, value any) error {
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(value); err != nil {
		return err
	}
	return v.history.PutCache(v.key, name, data.Bytes())
}

func (v *View) get(name string, value any) error {
	data, found, err := v.history.GetCache(v.key, name)
	switch {
	case err != nil:
		return err
	case !found:
		return fmt.Errorf("the file %s of the cache in %s is missing", name, v.history.ProjectFolder(v.key))
	}
	return gob.NewDecoder(bytes.NewReader(data)).Decode(value)
}

// load reads a file of the cache. If it cannot, the cache is built anew: at once, or by the update that is under way.
func (v *View) load(name string, value any) bool {
	err := v.get(name, value)
	if err == nil {
		return true
	}
	v.Report(err)
	v.isBroken = true
	if !v.isLocked {
		v.Report(v.update(context.Background(), nil))
	}
	return false
}

// file returns nil for a file that damage has taken.
func (v *View) file(id string) *file {
	if v.files[id] == nil && !v.isBroken && !v.isLocked {
		v.files[id] = v.lastFile.read(v.history, v.key, id)
	}
	if f := new(file); v.files[id] == nil && !v.isBroken && v.load(id, f) {
		v.files[id] = f
	}
	return v.files[id]
}

func (v *View) catalogue() *catalogue {
	if v.names != nil {
		return v.names
	}
	if names := newCatalogue(); v.load(catalogueName, names) || v.names == nil {
		v.names = names
	}
	return v.names
}

// Knows reports whether a path is that of a file which has a past of its own.
func (v *View) Knows(path string) bool { return v.owner(path) != "" }

func (v *View) owner(path string) string { return v.catalogue().Owners[path] }

func (v *View) everNamed(path string) (files []*file) {
	for _, id := range v.catalogue().Named[path] {
		if f := v.file(id); f != nil {
			files = append(files, f)
		}
	}
	return files
}

// Report adds to Damage, unless the error is nil or known.
func (v *View) Report(damage error) {
	isKnown := func(known error) bool { return known.Error() == damage.Error() }
	if damage != nil && !slices.ContainsFunc(v.Damage, isKnown) {
		v.Damage = append(v.Damage, damage)
	}
}
