package snapshot

// The walk brings each folder's names up to date, judges them, and compares the files' stamps. It reads no
// content: it leaves a check for each file that needs it.

import (
	"os"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"
)

// A visit is a folder during a scan.
type visit struct {
	scope
	listing
	entry   *entry // its own, in its parent's listing
	saved   string // its listing in the index
	parent  *visit
	handle  folderHandle    // open while it is visited, unless it is gone
	gone    bool            // it no longer exists, and is visited for the deletions in it
	changed int64           // its change time, or if it is gone that of the nearest folder that is not
	missing map[string]bool // the names that it has lost; a stat would still find one that has changed its case

	failed   bool // it could not be read, so only its own entry has changed
	dirty    bool // the listing may differ from the saved one
	checks   []*check
	children []*visit // those that are dirty
}

// walk returns the root's visit, or nil if nothing can have changed.
func (s *scan) walk() (*visit, error) {
	root := &visit{scope: rootScope(s.options), entry: &entry{status: unread}, saved: s.index.folders[""]}
	err := s.visit(root)
	if s.ctx.Err() != nil {
		err = nil
	}
	if !root.dirty {
		root = nil
	}
	return root, err
}

// visit walks a folder and all below it. After an error the snapshot's record of them stays as it is.
func (s *scan) visit(v *visit) error {
	if err := s.ctx.Err(); err != nil {
		return err
	}
	stamp, err := s.open(v)
	if err != nil {
		return err
	}
	spare := spareEntries.Get().(*[]entry)
	v.listing = decodeListingInto(*spare, v.saved)
	if v.gone {
		s.visitGone(v)
	} else {
		defer v.handle.close()
		if err := s.visitFiles(v, stamp); err != nil {
			return err
		}
	}
	s.visitFolders(v)
	if len(v.checks) > 0 {
		v.dirty = true
		s.mu.Lock()
		s.checks = append(s.checks, v.checks...)
		s.mu.Unlock()
	}
	if v.parent != nil && (v.entry.status != recorded || v.entry.isIgnored()) {
		v.dirty = true
	}
	if !v.dirty {
		*spare = v.entries
		spareEntries.Put(spare)
	}
	return nil
}

// spareEntries holds those of folders that had not changed. A hook is too short for the collector to free them.
var spareEntries = sync.Pool{New: func() any { return new([]entry) }}

// open sets a folder's handle, or finds that it is gone.
func (s *scan) open(v *visit) (stamp Stamp, err error) {
	switch {
	case v.gone:
	case v.parent == nil: // a missing root is more likely unmounted than deleted, and so is an error
		v.handle, stamp, err = openRoot(s.options.Root)
	default:
		v.handle, stamp, err = v.parent.handle.open(strings.TrimSuffix(v.entry.name, "/"))
		if isMissing(err) {
			v.gone = true
			return Stamp{}, nil
		}
	}
	return stamp, err
}

func (s *scan) visitFiles(v *visit, stamp Stamp) error {
	v.changed = stamp.Changed

	relisted := stamp != v.stamp
	if relisted {
		if err := s.list(v, stamp); err != nil {
			return err
		}
	}
	if err := s.readRules(v); err != nil {
		return err
	}
	newRules := v.rules != v.patterns.hash
	s.judgeNames(v, relisted, newRules)
	v.dirty = v.dirty || relisted || newRules

	// New rules can mean another repository.
	reshare := newRules || v.repository == nil || v.repository.head() != s.index.heads[v.repository.path]
	also := s.also[v.path]
	for i := range v.entries {
		e := &v.entries[i]
		if i%1024 == 1023 && s.ctx.Err() != nil {
			v.stamp = Stamp{}
			break
		}
		if !e.isFolder() {
			s.visitFile(v, e, reshare, slices.Contains(also, e.name))
		}
	}
	return nil
}

func (s *scan) visitGone(v *visit) {
	v.dirty = true
	for i := range v.entries {
		e := &v.entries[i]
		e.class = v.classOf(e) // the rules may have changed since the folder was last seen
		s.forgetIfForbidden(e)
		if !e.isFolder() {
			s.checkGone(v, e)
		}
	}
}

// list adds the folder's new names to its entries, and notes which are missing.
func (s *scan) list(v *visit, stamp Stamp) error {
	now := time.Now()
	found, err := os.ReadDir(s.options.absolute(v.path))
	if err != nil {
		return err
	}
	newStatus := absent
	if _, known := s.index.folders[v.path]; !known && v.entry.status != absent {
		newStatus = unread
	}
	v.missing = make(map[string]bool, len(v.entries))
	for i := range v.entries {
		v.missing[v.entries[i].name] = true
	}
	v.entries = slices.Grow(v.entries, max(0, len(found)-len(v.entries)))
	for _, file := range found {
		name := file.Name()
		if file.IsDir() {
			name += "/"
		}
		if v.missing[name] {
			delete(v.missing, name)
		} else {
			v.entries = append(v.entries, entry{name: name, status: newStatus})
		}
	}
	slices.SortFunc(v.entries, func(a, b entry) int { return strings.Compare(a.name, b.name) })
	v.stamp = Stamp{}
	if stamp.Trusted(now) {
		v.stamp = stamp
	}
	return nil
}

func (s *scan) readRules(v *visit) error {
	if v.has(".git/") || v.has(".git") {
		isTop, err := v.readRepository(s.ctx)
		if err != nil {
			return err
		}
		if isTop {
			s.mu.Lock()
			s.repositories = append(s.repositories, v.repository)
			s.mu.Unlock()
		}
	}
	if v.has(".gitignore") {
		v.readIgnoreFile()
	}
	return nil
}

// judgeNames judges what the saved listing cannot answer for.
func (s *scan) judgeNames(v *visit, relisted, newRules bool) {
	needsIndex := false
	for i := range v.entries {
		e := &v.entries[i]
		isNew := relisted && (e.status == absent || e.status == unread)
		if newRules || isNew {
			v.judge(e)
			s.forgetIfForbidden(e)
			if e.dependsOnIndex() {
				v.index = 0
			}
		}
		if isNew && e.class != Hidden && !e.ignored {
			s.names.Add(1)
		}
		needsIndex = needsIndex || e.dependsOnIndex()
	}
	v.rules = v.patterns.hash
	if needsIndex {
		v.askIndex()
	}
}

// forgetIfForbidden drops what was recorded under a name that is now secret or hidden, so that its bytes neither
// stay in the pack nor are reported as an earlier state.
func (s *scan) forgetIfForbidden(e *entry) {
	if e.status != recorded || e.class < Secret {
		return
	}
	s.purge.Store(true)
	switch {
	case e.isFolder(): // a secret one is still visited, and a hidden one loses its listing
	case e.class == Hidden:
		e.leaveOut(skipped)
		e.stamp = Stamp{}
	default:
		hash := e.hash
		e.leaveOut(secret)
		e.hash = hash
		e.untrusted = true // it must be read for its copies to be known
	}
}

// askIndex finds out which names git tracks, unless its index is the one that was asked before.
func (v *visit) askIndex() {
	if v.repository == nil {
		for i := range v.entries {
			v.entries[i].tracked = false
		}
		return
	}
	current := v.repository.index()
	if v.index == current && current != 0 {
		return
	}
	for i := range v.entries {
		e := &v.entries[i]
		if !e.dependsOnIndex() {
			continue
		}
		tracked, err := v.repository.tracks(v.path + e.name)
		if err != nil {
			// The earlier answers stand, and a recorded file is not dropped for want of one.
			tracked = e.tracked || e.status == recorded
			current = 0
		}
		e.tracked = tracked
	}
	v.index = current
	v.dirty = true
}

// visitFile leaves a check if the file needs one.
func (s *scan) visitFile(v *visit, e *entry, reshare, wanted bool) {
	switch {
	case v.missing[e.name] && e.class != Hidden:
		s.checkGone(v, e)
		return
	case v.missing[e.name]:
		e.status = removed
		return
	case e.class == Hidden || e.isIgnored() && !e.hasSecretName(): // an ignored secret's copies must stay out too
		if e.status == recorded && e.class != Hidden {
			s.reportUnrecorded(v.path+e.name, "any further change, since git now ignores it")
		}
		v.dirty = v.dirty || e.status != skipped
		e.leaveOut(skipped)
		e.stamp = Stamp{}
		return
	}
	stamp, err := v.handle.stamp(e.name)
	if err != nil && isMissing(err) || err == nil && !stamp.isFile() {
		s.checkGone(v, e)
		return
	}
	if e.status == skipped {
		e.status = unread
	}
	if reshare && e.blob != "" && !v.repository.headHas(e.blob) && s.ctx.Err() == nil {
		e.mustCopy = true
	}
	if stamp == e.stamp && !e.untrusted && !wanted && s.isSettled(v, e) {
		return
	}
	path := v.path + e.name
	v.checks = append(v.checks, &check{
		entry: e, path: path, repository: v.repository, stamp: stamp, stampError: err, wanted: wanted,
		secret: e.hasSecretName() || s.secrets.isCopy(path),
	})
}

// isSettled reports whether reading an unchanged file would leave its entry as it is.
func (s *scan) isSettled(v *visit, e *entry) bool {
	switch e.status {
	case recorded:
		return !e.mustCopy && !e.hasSecretName()
	case secret:
		return e.hasSecretName() || s.secrets.isCopy(v.path+e.name)
	case tooLarge:
		return e.stamp.Size > s.options.FileBytes
	case overBudget:
		saved := s.index.usage
		return saved.files >= s.options.Files || saved.bytes+e.stamp.Size > s.bytesAllowed(false)
	}
	return e.status == badName
}

func (s *scan) checkGone(v *visit, e *entry) {
	v.checks = append(v.checks, &check{
		entry: e, path: v.path + e.name, repository: v.repository, gone: true, stamp: Stamp{Changed: v.changed},
	})
}

// visitFolders visits the folders in one, each in a goroutine of its own while there is a slot for it.
func (s *scan) visitFolders(v *visit) {
	var helpers sync.WaitGroup
	var children []*visit
	for i := range v.entries {
		e := &v.entries[i]
		if !e.isFolder() {
			continue
		}
		child := &visit{scope: v.below(e), entry: e, parent: v, gone: v.gone || v.missing[e.name], changed: v.changed}
		before := *e
		if !s.mayEnter(child) {
			v.dirty = v.dirty || *e != before
			continue
		}
		children = append(children, child)
		select {
		case s.helpers <- struct{}{}:
			helpers.Go(func() {
				s.visitFolder(child)
				<-s.helpers
			})
		default:
			s.visitFolder(child)
		}
	}
	helpers.Wait()
	for _, child := range children {
		if child.dirty {
			v.dirty = true
			v.children = append(v.children, child)
		}
	}
}

// mayEnter reports whether to visit a folder, and if not sets its status.
func (s *scan) mayEnter(v *visit) bool {
	e := v.entry
	v.saved = s.index.folders[v.path]
	known := v.saved != ""
	switch {
	case known && e.class != Hidden: // even one that is now ignored, for the last deletions in it
		return true
	case v.gone:
		e.status = removed
	case e.class == Hidden || e.isIgnored():
		e.status = skipped
	case s.names.Load() > s.options.Files:
		s.refuseFolder(v, overBudget)
	default:
		return true
	}
	return false
}

func (s *scan) visitFolder(v *visit) {
	err := s.visit(v)
	switch {
	case err == nil:
		if v.entry.status == absent && !v.gone && utf8.ValidString(v.path) {
			s.mu.Lock()
			s.result.NewFolders = append(s.result.NewFolders, s.options.absolute(v.path))
			s.mu.Unlock()
		}
		v.entry.status = recorded
	case s.ctx.Err() == nil && v.entry.status != unreadable:
		s.refuseFolder(v, unreadable)
		v.dirty = true
		v.failed = true
	}
}

// refuseFolder leaves a folder unvisited, and says so if it is new or was recorded until now.
func (s *scan) refuseFolder(v *visit, why status) {
	if v.entry.status == absent || v.entry.status == recorded {
		s.reportUnrecorded(v.path, reasons[why])
	}
	v.entry.status = why
}
