package snapshot

import "slices"

// updateFrom turns what a scan has done into what Save will write. The root is nil if nothing has changed.
func (s *scan) updateFrom(root *visit, walked bool) *update {
	u := &update{summary: s.index.summary, folders: map[string]string{}, secrets: s.secrets, purge: s.purge.Load()}
	u.summary.scanned = s.began.UnixNano()
	u.summary.packLength = s.pack.length
	if walked || u.summary.walked == 0 {
		u.summary.walked = u.summary.scanned
	}
	if walked {
		u.summary.heads = map[string]string{}
		for _, r := range s.repositories {
			u.summary.heads[r.path] = r.head()
		}
	}
	if root != nil {
		s.updateFolder(u, root)
	}
	return u
}

// updateFolder reports whether all that was found in and below the folder has been dealt with.
func (s *scan) updateFolder(u *update, v *visit) (finished bool) {
	if v.failed {
		return true
	}
	finished = true
	for _, child := range v.children {
		finished = s.updateFolder(u, child) && finished
	}
	for _, c := range v.checks {
		if !c.done {
			finished = false
			s.postpone(c)
		}
	}
	finished = finished && s.ctx.Err() == nil // else some folders may not have been visited
	switch {
	case finished && v.gone:
		v.entry.status = removed
		return true
	case finished && v.entry.isIgnored():
		v.entry.status = skipped
		return true
	case !finished && (v.gone || len(v.missing) > 0):
		v.stamp = Stamp{} // only a listing says which names are missing
	}

	for i := range v.entries {
		if e := &v.entries[i]; e.isFolder() && (e.status == removed || e.status == skipped) {
			s.forgetFolder(u, v.path+e.name)
		}
	}
	v.entries = slices.DeleteFunc(v.entries, func(e entry) bool { return e.status == removed })
	s.setListing(u, v.path, v.encode(), v.entries)
	return finished
}

// postpone leaves a check to the next scan. A file that is still unread keeps its stamp, so that the user can
// at least be told when it changes.
func (s *scan) postpone(c *check) {
	if c.entry.status != unread || c.gone {
		return
	}
	if s.stampChanged(c) && !c.entry.isIgnored() {
		s.reportUnrecorded(c.path, reasons[unread])
	}
	c.entry.stamp = c.stamp
}

// forgetFolder drops the listings of a folder and of all below it.
func (s *scan) forgetFolder(u *update, path string) {
	for _, e := range decodeListing(s.savedListing(u, path)).entries {
		if e.isFolder() {
			s.forgetFolder(u, path+e.name)
		}
	}
	s.setListing(u, path, "", nil)
}

// savedListing returns a folder's listing as it would be saved now.
func (s *scan) savedListing(u *update, path string) string {
	if encoded, changed := u.folders[path]; changed {
		return encoded
	}
	return s.index.folders[path]
}

func (s *scan) setListing(u *update, path, encoded string, entries []entry) {
	old := s.savedListing(u, path)
	if encoded == old {
		return
	}
	u.summary.usage.add(decodeListing(old).entries, -1)
	u.summary.usage.add(entries, 1)
	u.folders[path] = encoded
}
