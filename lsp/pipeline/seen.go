package pipeline

// This file keeps each caller's view of each file in the history, where every emend process finds it.

import (
	"log/slog"
	"strings"

	"emend/buffers/history"
	"emend/edits"
	"emend/edits/diff"
)

const viewRecords = "seen"

// knowledge is what a plan needs to know of its caller.
type knowledge struct {
	views    map[*snapshot]view // of the files that it has seen, and whose steps depend on that
	versions map[string]string  // the texts that the steps and the views name, where they are still known
	shared   bool               // the views may be another caller's
}

func (c *call) knowledge(targets []target, files []*snapshot) knowledge {
	known := knowledge{views: map[*snapshot]view{}, versions: map[string]string{}, shared: c.caller.Shared}
	past := c.newEntryCache()
	defer past.close()
	for i, step := range c.Steps {
		file, named := files[targets[i].source], []string{step.BaseVersion}
		if _, loaded := known.views[file]; !loaded && (step.Content != nil || step.Ops != nil) && file.exists {
			if seen, ok := c.view(file.place.Path, file.text); ok {
				known.views[file], named = seen, append(named, seen.Shown)
			}
		}
		for _, version := range named {
			if _, loaded := known.versions[version]; !loaded && version != "" {
				if text, ok := c.baseText(past, version, file); ok {
					known.versions[version] = text
				}
			}
		}
	}
	return known
}

// baseText returns the text of a version of a file. That of an earlier result is only looked for
// when it is named, so that no write has to store it.
func (e *Engine) baseText(past *entryCache, version string, file *snapshot) (string, bool) {
	if text, err := e.textOf(version, file.text); err == nil {
		return text, true
	}
	for earlier, index := range past.earlierFiles("", file.place.Path) {
		_, after, err := e.disk.Texts(earlier, index, file.text)
		if err == nil && history.VersionOf(after) == version {
			return after, true
		}
	}
	return "", false
}

// textOf returns the text of a version, which is most often the present one.
func (e *Engine) textOf(version, present string) (string, error) {
	if version == history.VersionOf(present) {
		return present, nil
	}
	return e.history.Text(version)
}

func viewKey(path, callerID string) string { return path + "\n" + callerID }

// view returns the caller's view of a file, whose text is now present.
func (c *call) view(path, present string) (view, bool) {
	var seen view
	if found, _ := c.history.Get(viewRecords, viewKey(path, c.caller.ID), &seen); !found {
		return view{}, false
	}
	text, err := c.textOf(seen.Version, present)
	if err != nil { // it has seen something, but nothing that is known to be there now
		return blindView(present), true
	}
	// With no editor there is no work of the user's to keep, and a script's content is not merged
	// with what some other script once read.
	if c.caller.Shared && c.editor == nil && text != present {
		return view{}, false
	}
	seen.text = text
	return seen, true
}

// noteView stores the caller's view of a file. Losing one costs a review or a conflict, not work,
// so a failure does not fail the call.
func (c *call) noteView(path string, seen view) {
	var err error
	if seen.Version, err = c.history.PutText(seen.text); err == nil {
		err = c.history.Put(viewRecords, viewKey(path, c.caller.ID), seen, seen.versions()...)
	}
	if err != nil {
		slog.Warn("what the caller has seen was not stored", "cause", err)
	}
}

// noteShown adds spans of a file's text to what the caller has seen.
func (c *call) noteShown(file *snapshot, shown ...span) {
	if len(shown) == 1 && shown[0] == (span{0, len(file.text)}) {
		c.noteView(file.place.Path, view{text: file.text})
		return
	}
	seen, ok := c.view(file.place.Path, file.text)
	if !ok {
		seen = blindView(file.text)
	}
	if seen.text != file.text {
		c.keepVersion(file.text)
	}
	c.noteView(file.place.Path, seen.show(file.text, shown))
}

// noteSnippet adds the lines that a refusal quotes to the view of a caller that has one.
func (c *call) noteSnippet(file *snapshot, snippet string) {
	start := strings.Index(file.text, snippet)
	if snippet == "" || start < 0 {
		return
	}
	if _, ok := c.view(file.place.Path, file.text); ok {
		c.noteShown(file, span{start, start + len(snippet)})
	}
}

// keepVersion returns the version of a text, which the caller may later give as its base_version.
func (c *call) keepVersion(text string) string {
	version, err := c.history.PutText(text)
	if err != nil {
		return history.VersionOf(text) // it still serves for as long as the file has this text
	}
	return version
}

// noteWritten brings the caller's views up to date with its own transaction.
func (c *call) noteWritten(t transaction) {
	c.moveViews(t.files)
	for _, o := range t.files {
		path := o.file.place.Path
		if !o.isShown() {
			continue
		}
		if !o.present {
			_ = c.history.Delete(viewRecords, viewKey(path, c.caller.ID))
		} else if seen, ok := c.viewAfter(o); ok {
			c.noteView(path, seen)
		}
	}
}

// viewAfter returns what the caller expects a file to hold. That, and not the file, is the base of
// its next whole content.
func (c *call) viewAfter(o fileOutcome) (view, bool) {
	switch {
	case o.isBinary():
		return view{}, false
	case c.IncludeContent || o.sent != nil && !o.differsFromSent():
		return view{text: o.finalText()}, true
	case o.sent != nil:
		final := o.finalText()
		return view{text: edits.Apply(final, diff.Rewrite(final, *o.sent)), Shown: c.keepVersion(final)}, true
	}
	seen, ok := c.view(o.file.place.Path, o.base())
	switch {
	case !ok:
		return view{}, false
	case seen.text != o.base():
		// The caller knows its own edit, but not what others have changed, even on the next line.
		if own, ok := diff.Merge3(o.base(), o.hunks, seen.text); ok {
			return seen.edited(own, edits.Apply(seen.text, own)), true
		}
		return seen.show(o.text(), newSpans(o.base(), o.hunks)), true
	case o.formatted != nil:
		return seen.edited(diff.Lines(seen.text, *o.formatted), *o.formatted), true
	}
	return seen.edited(o.hunks, o.finalText()), true
}

// moveViews lets every caller's views follow the files that were moved.
func (e *Engine) moveViews(files []fileOutcome) {
	newNames, prefix := map[string]string{}, "" // the prefix of the keys of all their views
	for _, o := range files {
		if !o.moved {
			continue
		}
		key := viewKey(o.from.place.Path, "")
		if len(newNames) == 0 {
			prefix = key
		}
		for !strings.HasPrefix(key, prefix) {
			prefix = prefix[:len(prefix)-1]
		}
		newNames[o.from.place.Path] = o.file.place.Path
	}
	if len(newNames) == 0 {
		return
	}
	for record, err := range e.history.List(viewRecords, prefix) {
		from, callerID, _ := strings.Cut(record.Key, "\n")
		var seen view
		if to, moved := newNames[from]; err == nil && moved && record.Decode(&seen) == nil {
			if e.history.Put(viewRecords, viewKey(to, callerID), seen, seen.versions()...) == nil {
				_ = e.history.Delete(viewRecords, record.Key)
			}
		}
	}
}
