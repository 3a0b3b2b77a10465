package snapshot

// The second half of a scan reads the files that the walk could not vouch for, and compares their bytes.

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"github.com/zeebo/xxh3"
	"golang.org/x/sync/errgroup"
)

// A check is a file to compare with its entry. Until it is done, the entry stays as it was.
type check struct {
	entry      *entry
	path       string
	repository *repository
	stamp      Stamp // its present one; of a file that is gone, only its folder's change time
	stampError error
	gone       bool
	secret     bool
	wanted     bool // it is to be reported even if it does not differ
	done       bool
}

// urgency orders the checks. Secrets come first, so that their copies are known. Then comes what would be lost
// for good if the time or a budget ran out.
func (c *check) urgency() int {
	switch {
	case c.secret:
		return 0
	case c.wanted || c.entry.status == recorded && c.stamp != c.entry.stamp:
		return 1
	case c.entry.status == absent:
		return 2
	}
	return 3
}

func (s *scan) compareAll() error {
	var groups [4][]*check
	var total int64
	for _, c := range s.checks {
		groups[c.urgency()] = append(groups[c.urgency()], c)
		if c.stamp.Size <= s.options.FileBytes && !c.wanted {
			total += c.stamp.Size
		}
	}
	s.sharing = total > s.options.shareAbove
	isTight := s.bytes.Load()+total > s.bytesAllowed(false)
	formerPaths := s.formerPaths()
	for _, group := range groups {
		if isTight { // small files are the likeliest to be edited
			slices.SortFunc(group, func(a, b *check) int { return cmp.Compare(a.stamp.Size, b.stamp.Size) })
		}
		if err := s.compareGroup(group, formerPaths); err != nil {
			return err
		}
	}
	return nil
}

// An identity is what a file keeps when it is renamed. The inode alone may have been used again.
type identity struct {
	inode    uint64
	modified int64
}

// formerPaths returns the absolute paths of the recorded files that are gone.
func (s *scan) formerPaths() map[identity]string {
	paths := map[identity]string{}
	for _, c := range s.checks {
		if old := c.entry; c.gone && old.status == recorded && old.stamp.Inode != 0 {
			paths[identity{old.stamp.Inode, old.stamp.Modified}] = s.options.absolute(c.path)
		}
	}
	return paths
}

func (s *scan) compareGroup(checks []*check, formerPaths map[identity]string) error {
	var workers errgroup.Group
	var taken atomic.Int64
	for range min(parallelism(), len(checks)) {
		workers.Go(func() error {
			worker := comparer{scan: s, formerPaths: formerPaths}
			for s.ctx.Err() == nil {
				next := int(taken.Add(1)) - 1
				if next >= len(checks) {
					break
				}
				if err := worker.compare(checks[next]); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return workers.Wait()
}

// A comparer is one goroutine that does checks.
type comparer struct {
	*scan
	formerPaths map[identity]string
	buffer      bytes.Buffer
}

// compare does a check, unless the time runs out or the file vanishes. It fails only if the pack cannot be written.
func (w *comparer) compare(c *check) error {
	old := *c.entry
	next := old
	var data []byte
	if c.gone {
		next.leaveOut(removed)
	} else {
		var err error
		data, err = w.read(c, &next)
		switch {
		case isMissing(err):
			return nil
		case err != nil:
			w.failedToRead(c)
			return nil //nolint:nilerr // the user is told, and the scan goes on
		}
	}
	sameBytes := old.status == recorded && next.status == recorded && old.hash == next.hash
	if next.status == recorded && !sameBytes && w.isCopyOfSecret(c, &next, data) {
		next.leaveOut(secret)
		next.hash = xxh3.Hash128(data)
	}
	before, problem := w.stateBefore(c, &next, data)
	blob := ""
	if w.sharing && next.status == recorded && (!sameBytes || old.mustCopy) {
		blob = c.repository.share(data)
	}
	if w.ctx.Err() != nil { // git may have been ended before it had answered
		return nil //nolint:nilerr // the check is left to the next scan
	}

	if err := w.store(&old, &next, data, blob); err != nil {
		return err
	}
	if next.status == secret && !next.hasSecretName() || c.gone {
		w.secrets.setCopy(c.path, !c.gone)
	}
	if old.isInPack() && next.status == secret && next.hasSecretName() {
		w.purge.Store(true)
	}
	w.reportCheck(c, &next, before, problem, data)
	*c.entry = next
	c.done = true
	return nil
}

// read sets the entry's stamp and status, and its content but for the place of the bytes.
func (w *comparer) read(c *check, e *entry) ([]byte, error) {
	e.stamp = c.stamp
	e.untrusted = false
	if !utf8.ValidString(c.path) {
		e.leaveOut(badName)
		return nil, nil
	}
	if c.stampError != nil {
		return nil, c.stampError
	}
	trusted := c.stamp.Trusted(time.Now())
	data, err := readContent(w.options.absolute(c.path), c.stamp, w.options.FileBytes, &w.buffer)
	switch {
	case errors.Is(err, errTooLarge) && c.secret:
		e.leaveOut(secret)
		return nil, nil
	case errors.Is(err, errTooLarge):
		e.leaveOut(tooLarge)
		return nil, nil
	case err != nil:
		return nil, err
	}
	e.untrusted = !trusted
	hash := xxh3.Hash128(data)
	if c.secret {
		e.leaveOut(secret)
		e.hash = hash
		if !c.stamp.isLink() {
			w.secrets.learn(data, hash)
		}
		return nil, nil
	}
	e.status = recorded
	e.size = int64(len(data))
	e.mode = c.stamp.Mode
	e.hash = hash
	return data, nil
}

// failedToRead keeps what is recorded, since the failure may pass. Each scan tries again.
func (w *comparer) failedToRead(c *check) {
	e := c.entry
	if w.stampChanged(c) && !e.isIgnored() {
		w.reportUnrecorded(c.path, reasons[unreadable])
	}
	if e.status != recorded {
		e.leaveOut(unreadable)
	}
	e.stamp = c.stamp
	e.untrusted = true
	c.done = true
}

func (w *comparer) isCopyOfSecret(c *check, next *entry, data []byte) bool {
	return w.secrets.knows(data, next.hash) && !c.repository.hasCommitted(w.options.absolute(c.path), data)
}

// stampChanged reports whether the file was written since the last scan, as far as can be told without its bytes.
func (s *scan) stampChanged(c *check) bool {
	old := c.entry
	switch {
	case old.status == absent:
		return !c.gone
	case old.stamp == Stamp{}: // it has only now come into view
		return !c.gone && s.index.walked != 0 && c.stamp.Changed > s.index.walked
	}
	return c.gone || c.stamp != old.stamp
}

// differs reports whether the file's state is not what it was.
func (s *scan) differs(c *check, next *entry) bool {
	old := c.entry
	switch {
	case old.status == recorded && next.status == recorded:
		return old.hash != next.hash || old.mode != next.mode
	case old.hash != xxh3.Uint128{} && next.hash != xxh3.Uint128{}:
		return old.hash != next.hash || old.stamp.Mode != next.stamp.Mode
	}
	return s.stampChanged(c)
}

// stateBefore returns the earlier state of a file that differs, or the reason why it cannot be given.
func (w *comparer) stateBefore(c *check, next *entry, data []byte) (before State, problem string) {
	old := c.entry
	switch {
	case !w.differs(c, next) || next.status != recorded && next.status != removed:
		return State{}, ""
	case old.status != recorded && old.status != absent:
		return State{}, reasons[old.status]
	case !reserve(&w.resultBytes, old.size+next.size, w.options.ResultBytes):
		return State{}, "too much changed at once"
	case old.status == absent:
		return State{}, ""
	case old.hash == next.hash:
		return State{Exists: true, Bytes: string(data), Mode: old.mode}, ""
	}
	older, found := w.olderBytes(c)
	if !found {
		return State{}, "older bytes lost"
	}
	return State{Exists: true, Bytes: older, Mode: old.mode}, ""
}

func (s *scan) olderBytes(c *check) (data string, found bool) {
	old := c.entry.content
	if old.blob == "" {
		stored, err := s.pack.read(old)
		return string(stored), err == nil && xxh3.Hash128(stored) == old.hash
	}
	data, found = c.repository.read(old)
	for _, other := range s.repositories { // its own may have been moved along with it
		if !found && other != c.repository {
			data, found = other.read(old)
		}
	}
	return data, found
}

func (w *comparer) reportCheck(c *check, next *entry, before State, problem string, data []byte) {
	differs := w.differs(c, next)
	problem = cmp.Or(reasons[next.status], problem)
	if differs && problem != "" && !next.isIgnored() {
		w.reportUnrecorded(c.path, problem)
	}
	isKnown := differs && problem == ""
	isWanted := c.wanted && next.status == recorded
	if !isKnown && (!isWanted || !reserve(&w.resultBytes, next.size, w.options.ResultBytes)) {
		return
	}
	d := Difference{Path: w.options.absolute(c.path), Before: before, Changed: time.Unix(0, c.stamp.Changed)}
	if !c.gone {
		d.After = State{Exists: true, Bytes: string(data), Mode: next.mode}
		d.Modified = time.Unix(0, c.stamp.Modified)
	}
	if !isKnown {
		d.Before = d.After
	}
	if !d.Before.Exists {
		d.SameFileAs = w.formerPaths[identity{c.stamp.Inode, c.stamp.Modified}]
	}
	w.report(d)
}
