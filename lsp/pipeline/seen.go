package pipeline

// This file keeps each caller's view of each file in the history, where every emend process finds it.

import (
	"log/slog"
	"slices"
	"strings"

	"emend/buffers/history"
	"emend/edits"
	"emend/edits/diff"
	"emend/lsp/plan"
)

const (
	viewRecords = "seen"
	// mostEarlierSteps bounds the search for the text of an earlier result.
	mostEarlierSteps = 500
)

func (c *call) knowledge(targets []plan.Target, files []*plan.File) plan.Knowledge {
	known := plan.Knowledge{Views: map[*plan.File]plan.View{}, Versions: map[string]string{}, Shared: c.caller.Shared}
	for i, part := range c.Parts {
		file, named := files[targets[i].Source], []string{part.BaseVersion}
		if _, loaded := known.Views[file]; !loaded && (part.Content != nil || part.Ops != nil) && file.Exists {
			if seen, ok := c.view(file.Place.Path, file.Text); ok {
				known.Views[file], named = seen, append(named, seen.Shown)
			}
		}
		for _, version := range named {
			if _, loaded := known.Versions[version]; !loaded && version != "" {
				if text, ok := c.baseText(version, file); ok {
					known.Versions[version] = text
				}
			}
		}
	}
	return known
}

// baseText returns the text of a version of a file. That of an earlier result is only looked for
// when it is named, so that no write has to store it.
func (e *Engine) baseText(version string, file *plan.File) (string, bool) {
	if text, err := e.textOf(version, file.Text); err == nil {
		return text, true
	}
	searched := 0
	for step, err := range e.history.Entries() {
		if step.Mended != nil {
			slog.Warn("the history was damaged", "cause", step.Mended)
		}
		searched++
		if err != nil || searched > mostEarlierSteps {
			break
		}
		index := slices.IndexFunc(step.Files, func(written history.File) bool {
			return written.Path == file.Place.Path
		})
		if index < 0 {
			continue
		}
		_, after, err := e.disk.Contents(step, index, file.Text)
		if err == nil && history.VersionOf(after.Text) == version {
			return after.Text, true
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
func (c *call) view(path, present string) (plan.View, bool) {
	var seen plan.View
	if found, _ := c.history.Get(viewRecords, viewKey(path, c.caller.ID), &seen); !found {
		return plan.View{}, false
	}
	text, err := c.textOf(seen.Version, present)
	if err != nil { // it has seen something, but nothing that is known to be there now
		return plan.BlindView(present), true
	}
	// With no editor there is no work of the user's to keep, and a script's content is not merged
	// with what some other script once read.
	if c.caller.Shared && c.editor == nil && text != present {
		return plan.View{}, false
	}
	seen.Text = text
	return seen, true
}

// noteView stores the caller's view of a file. Losing one costs a review or a conflict, not work,
// so a failure does not fail the call.
func (c *call) noteView(path string, seen plan.View) {
	var err error
	if seen.Version, err = c.history.PutText(seen.Text); err == nil {
		err = c.history.Put(viewRecords, viewKey(path, c.caller.ID), seen, seen.Versions()...)
	}
	if err != nil {
		slog.Warn("what the caller has seen was not stored", "cause", err)
	}
}

// noteShown adds spans of a file's text to what the caller has seen.
func (c *call) noteShown(file *plan.File, shown ...plan.Span) {
	if len(shown) == 1 && shown[0] == (plan.Span{End: len(file.Text)}) {
		c.noteView(file.Place.Path, plan.View{Text: file.Text})
		return
	}
	seen, ok := c.view(file.Place.Path, file.Text)
	if !ok {
		seen = plan.BlindView(file.Text)
	}
	if seen.Text != file.Text {
		c.keepVersion(file.Text)
	}
	c.noteView(file.Place.Path, seen.Show(file.Text, shown))
}

// noteSnippet adds the lines that a refusal quotes to the view of a caller that has one.
func (c *call) noteSnippet(file *plan.File, snippet string) {
	start := strings.Index(file.Text, snippet)
	if snippet == "" || start < 0 {
		return
	}
	if _, ok := c.view(file.Place.Path, file.Text); ok {
		c.noteShown(file, plan.Span{Start: start, End: start + len(snippet)})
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
		path := o.File.Place.Path
		if !o.IsShown() {
			continue
		}
		if !o.Present {
			_ = c.history.Delete(viewRecords, viewKey(path, c.caller.ID))
		} else if seen, ok := c.viewAfter(o); ok {
			c.noteView(path, seen)
		}
	}
}

// viewAfter returns what the caller expects a file to hold. That, and not the file, is the base of
// its next whole content.
func (c *call) viewAfter(o fileOutcome) (plan.View, bool) {
	switch {
	case o.IsBinary():
		return plan.View{}, false
	case c.IncludeContent || o.Sent != nil && !o.DiffersFromSent():
		return plan.View{Text: o.finalText()}, true
	case o.Sent != nil:
		final := o.finalText()
		return plan.View{Text: edits.Apply(final, diff.Rewrite(final, *o.Sent)), Shown: c.keepVersion(final)}, true
	}
	seen, ok := c.view(o.File.Place.Path, o.Base())
	switch {
	case !ok:
		return plan.View{}, false
	case seen.Text != o.Base():
		// The caller knows its own edit, but not what others have changed, even on the next line.
		if own, ok := diff.Merge3(o.Base(), o.Hunks, seen.Text); ok {
			return seen.Edited(own, edits.Apply(seen.Text, own)), true
		}
		return seen.Show(o.Text(), plan.NewSpans(o.Base(), o.Hunks)), true
	case o.formatted != nil:
		return seen.Edited(diff.Lines(seen.Text, *o.formatted), *o.formatted), true
	}
	return seen.Edited(o.Hunks, o.finalText()), true
}

// moveViews lets every caller's views follow the files that were moved.
func (e *Engine) moveViews(files []fileOutcome) {
	newNames, prefix := map[string]string{}, "" // the prefix of the keys of all their views
	for _, o := range files {
		if !o.Moved {
			continue
		}
		key := viewKey(o.From.Place.Path, "")
		if len(newNames) == 0 {
			prefix = key
		}
		for !strings.HasPrefix(key, prefix) {
			prefix = prefix[:len(prefix)-1]
		}
		newNames[o.From.Place.Path] = o.File.Place.Path
	}
	if len(newNames) == 0 {
		return
	}
	for record, err := range e.history.List(viewRecords, prefix) {
		from, callerID, _ := strings.Cut(record.Key, "\n")
		var seen plan.View
		if to, moved := newNames[from]; err == nil && moved && record.Decode(&seen) == nil {
			if e.history.Put(viewRecords, viewKey(to, callerID), seen, seen.Versions()...) == nil {
				_ = e.history.Delete(viewRecords, record.Key)
			}
		}
	}
}
