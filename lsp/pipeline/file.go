package pipeline

import (
	"emend/lsp/command"
	"io/fs"
	"slices"

	"emend/buffers/disk"
	"emend/edits"
	"emend/edits/diff"
	"emend/edits/match"
	"emend/lsp/policy"
)

// A file is one file of a call: what it was when it was last read, and what it is to become.
type file struct {
	place policy.Place
	step  int // the first that names it

	buffer *Buffer    // nil if it is closed
	disk   *disk.File // nil for a buffer, until something needs it
	exists bool
	text   string

	proposal

	change     *BufferChange // sent to the editor
	typedIn    bool          // the buffer held the user's unsaved work when change was sent
	backupPath string
	notSaved   error
	final      *string // the text after the call, once it has been worked out
	version    string
	diagnosed  bool
	fresh      []command.Diagnostic
}

// A proposal is the plan for one file.
type proposal struct {
	hunks []edits.Edit // of base()

	present   bool        // the file exists afterwards
	from      *file       // it is a copy or the new name of this one
	like      *disk.File  // it takes this one's identity and encoding
	movedAway bool        // its new name reports for it
	mode      fs.FileMode // it is to have, unless 0

	whole     bool    // the caller sent the whole content
	blind     bool    // and without having seen the text
	merged    bool    // the caller's base was not the present text
	overtaken bool    // the text changed after the plan was made
	sent      *string // the caller's own idea of the result, where it has one
	count     int
	outcomes  []match.Outcome
}

// A target holds the files of one step.
type target struct{ file, source *file }

// subject returns the file whose text the step works on.
func (t target) subject() *file {
	if t.source != nil {
		return t.source
	}
	return t.file
}

// origin returns the file whose text the hunks refer to.
func (f *file) origin() *file {
	if f.from != nil {
		return f.from
	}
	return f
}

func (f *file) base() string { return f.origin().text }

func (f *file) proposed() string { return edits.Apply(f.base(), f.hunks) }

// propose plans that the file hold exactly text.
func (f *file) propose(text string) {
	f.present, f.movedAway = true, false
	f.hunks = diff.Lines(f.base(), text)
}

func (f *file) kind() command.Kind {
	switch {
	case !f.present:
		return command.Delete
	case f.from != nil && f.from.movedAway:
		return command.Move
	case !f.exists:
		return command.Create
	}
	return command.Edit
}

func (f *file) changed() bool {
	return f.present != f.exists || f.present && (len(f.hunks) > 0 || f.mode != 0 || f.like != nil)
}

// inBuffer reports whether the plan is carried out in the editor and not on disk.
func (f *file) inBuffer() bool { return f.buffer != nil && f.present }

// shown returns the files that a person or a result speaks of, in which a move is one.
func (c *call) shown() []*file {
	return slices.DeleteFunc(slices.Clone(c.files), func(f *file) bool {
		return f.movedAway || f.count == 0 || !f.present && !f.exists
	})
}

func (c *call) changedFiles() []*file {
	return slices.DeleteFunc(c.shown(), func(f *file) bool { return !f.changed() })
}

// fault names the file and its command.Step in a failure.
func (f *file) fault(err error) error {
	return command.StepError{Err: err, Index: f.step, Path: f.place.Spelled}
}

// locate finds the files of the steps. Two spellings of one file are one file.
func (c *call) locate() error {
	limits, total := c.rules.Limits, 0
	for _, s := range c.Steps {
		total += s.Count
	}
	if total > limits.Edits {
		return edits.Fail(edits.LimitExceeded, "the call has %d edits; the limit is %d", total, limits.Edits)
	}
	if len(c.Steps) > limits.Files {
		return edits.Fail(edits.LimitExceeded, "the call has %d files; the limit is %d", len(c.Steps), limits.Files)
	}
	scope, byPath := c.scope(c.caller), map[string]*file{}
	find := func(index int, name string) (*file, error) {
		place, err := c.place(scope, name)
		if err != nil {
			return nil, command.StepError{Err: err, Index: index, Path: name}
		}
		if byPath[place.Path] == nil {
			byPath[place.Path] = &file{place: place, step: index}
			c.files = append(c.files, byPath[place.Path])
		}
		return byPath[place.Path], nil
	}
	for i, s := range c.Steps {
		var t target
		var err error
		if s.Source != "" {
			t.source, err = find(i, s.Source)
		}
		if err == nil {
			t.file, err = find(i, s.Path)
		}
		if err != nil {
			return err
		}
		c.targets = append(c.targets, t)
	}
	return nil
}
