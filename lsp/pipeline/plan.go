package pipeline

import (
	"cmp"
	"emend/lsp/command"
	"os"
	"runtime"
	"slices"
	"strings"

	"emend/buffers/disk"
	"emend/edits"
	"emend/edits/diff"
	"emend/edits/match"
)

const largeText = 16 << 20

// plan works out what each file is to become, and refuses what could not be carried out.
func (c *call) plan() error {
	if err := c.planFiles(c.files); err != nil {
		return err
	}
	c.stage("plan")
	if slices.ContainsFunc(c.files, func(f *file) bool { return len(f.text) > largeText }) {
		runtime.GC() // so that the commit reuses the memory of the plan's drafts; text costs nothing to scan
	}
	return c.check(c.files)
}

func (c *call) planFiles(files []*file) error {
	planned := make(map[*file]bool, len(files))
	for _, f := range files {
		f.proposal, planned[f] = proposal{present: f.exists}, true
	}
	for i, s := range c.Steps {
		if t := c.targets[i]; planned[t.file] {
			err := c.planStep(s, t)
			if err == nil && s.Executable != nil {
				err = c.planMode(t.file, *s.Executable)
			}
			if err != nil {
				return command.StepError{Err: err, Index: i, Path: s.Path}
			}
			t.file.count += s.Count
		}
	}
	return nil
}

func (c *call) planStep(s command.Step, t target) error {
	f := t.file
	switch {
	case c.reverts != nil:
		return c.reverts[f.step](f)
	case f.present && (s.Creates || t.source != nil && t.source != f):
		return edits.Fail(edits.FileExists, "%s already exists", f.place.Spelled)
	case s.Content != nil:
		return c.planContent(s, f)
	case t.source != nil && t.source != f:
		return c.planTransfer(s, t)
	case !f.present && s.MayCreate:
		f.propose("")
	case !f.present:
		return notFound(f)
	}
	if err := c.planEdits(s, f); err != nil || !s.Deletes || t.source != nil {
		return err
	}
	if f.from != nil {
		f.from.movedAway = false
	}
	f.proposal = proposal{count: f.count}
	return nil
}

// planEdits finds the step's edits in the text that the caller saw, and carries them to the present.
func (c *call) planEdits(s command.Step, f *file) error {
	text := f.proposed()
	base, err := c.baseText(s.BaseVersion, f, text)
	if err != nil {
		return err
	}
	options := match.Options{Path: f.place.Spelled, Exact: c.Match == command.Exact, MaxSize: int(c.rules.Limits.FileBytes)}
	changes, outcomes, err := s.Find(base, options)
	if err != nil && base != text { // the caller may have seen more than it says
		base = text
		changes, outcomes, err = s.Find(text, options)
	}
	if err != nil {
		return err
	}
	f.outcomes = append(f.outcomes, outcomes...)
	return f.merge(base, text, diff.Align(base, changes))
}

func (c *call) planContent(s command.Step, f *file) error {
	content := *s.Content
	if int64(len(content)) > c.rules.Limits.FileBytes {
		return c.tooLarge(f, len(content))
	}
	if !f.exists && !f.present {
		if s.BaseVersion != "" {
			return edits.Fail(edits.Conflict, "%s has been deleted since version %.40s", f.place.Spelled, s.BaseVersion).
				Hint("To create it again, leave out base_version.")
		}
		f.propose(content)
		f.whole, f.sent = true, &content
		return nil
	}
	version := s.BaseVersion
	if version == "" && f.count == 0 {
		version = c.versions.noted(noteKey{c.caller.ID, f.place.Path})
	}
	text := f.proposed()
	base, err := c.baseText(version, f, text)
	if err != nil {
		return err
	}
	hunks := diff.Rewrite(base, strings.TrimPrefix(content, byteOrderMark))
	f.present, f.movedAway = true, false
	f.whole, f.blind, f.sent = true, version == "", &content
	return f.merge(base, text, hunks)
}

// planMode lets whoever may read a file run it, or nobody.
func (c *call) planMode(f *file, executable bool) error {
	if err := c.readDisk(f.origin()); err != nil {
		return err
	}
	mode := cmp.Or(f.origin().disk.Mode, disk.NewFileMode)
	if f.mode = mode &^ 0o111; executable {
		f.mode = mode | mode&0o444>>2
	}
	if f.mode == mode {
		f.mode = 0
	}
	return nil
}

const byteOrderMark = "\ufeff"

// planTransfer plans a move or a copy. As in git, a copy is of the text before the patch.
func (c *call) planTransfer(s command.Step, t target) error {
	source, f := t.source, t.file
	if !source.present && s.Deletes || !source.exists && !s.Deletes {
		return notFound(source)
	}
	carried := proposal{from: source}
	if s.Deletes {
		carried, carried.from = source.proposal, source.origin()
		source.proposal = proposal{count: max(1, source.count)}
	}
	if f.exists || !carried.from.exists {
		// With a file already at one end or none at the other, no editor can follow it as a move.
		f.propose(edits.Apply(carried.from.text, carried.hunks))
		f.whole, f.blind = f.exists, f.exists
		if carried.from.exists && carried.from.buffer == nil && f.buffer == nil {
			f.like = carried.from.disk
		}
	} else {
		f.proposal, f.present = carried, true
		f.from.movedAway = s.Deletes && !f.from.present || f.from.movedAway
	}
	return c.planEdits(s, f)
}

// baseText returns the text of a version of f, whose text so far in this call is current.
func (c *call) baseText(version string, f *file, current string) (string, error) {
	if version == "" || version == versionOf(current) {
		return current, nil
	}
	if version == versionOf(f.base()) {
		return f.base(), nil
	}
	if text, ok := c.versions.text(version); ok {
		return text, nil
	}
	return "", edits.Fail(edits.Conflict, "%s has changed since version %.40s, whose text emend no longer has", f.place.Spelled, version)
}

// merge adds hunks of base to the plan, whose result so far is current.
func (f *file) merge(base, current string, hunks []edits.Edit) error {
	if base != current {
		var ok bool
		if hunks, ok = diff.Move(base, hunks, current); !ok {
			return edits.Fail(edits.Conflict, "%s has changed since you read it, on lines that this call changes too", f.place.Spelled)
		}
		f.merged = true
	}
	if len(f.hunks) > 0 {
		f.propose(edits.Apply(current, hunks))
	} else {
		f.hunks = hunks
	}
	return nil
}

// catchUp reads the files again and moves their plans over whatever has changed.
func (c *call) catchUp(files []*file) error {
	type state struct {
		text   string
		exists bool
	}
	earlier := make(map[*file]state, len(files))
	for _, f := range files {
		earlier[f] = state{f.text, f.exists}
	}
	if err := c.read(files); err != nil {
		return err
	}
	var overlapped []*file
	for _, f := range files {
		base := earlier[f.origin()].text
		switch {
		case f.exists != earlier[f].exists && f.exists:
			return f.fault(edits.Fail(edits.Conflict, "%s was created by someone else meanwhile", f.place.Spelled))
		case f.exists != earlier[f].exists:
			return f.fault(edits.Fail(edits.Conflict, "%s was deleted or closed unsaved meanwhile", f.place.Spelled))
		case base == f.base() || f.count == 0 || f.movedAway: // a copy or a new name carries the change
		case !f.present:
			return f.fault(changedMeanwhile(f))
		default:
			hunks, ok := diff.Move(base, f.hunks, f.base())
			f.hunks, f.overtaken = hunks, true
			if !ok {
				overlapped = append(overlapped, f)
			}
		}
	}
	for _, f := range overlapped {
		// Edits that nobody has seen yet may simply be found again in the new text.
		if c.reviewed || f.whole || f.from != nil || c.planFiles([]*file{f}) != nil {
			return f.fault(changedMeanwhile(f))
		}
	}
	return c.check(files)
}

func changedMeanwhile(f *file) error {
	return edits.Fail(edits.Conflict, "%s was changed meanwhile, on lines that this call changes too; nothing was applied", f.origin().place.Spelled)
}

// check refuses a plan that could not be carried out, before anyone is asked about it.
func (c *call) check(files []*file) error {
	for _, f := range slices.DeleteFunc(slices.Clone(files), func(f *file) bool { return !f.changed() }) {
		if err := c.checkFile(f); err != nil {
			return f.fault(err)
		}
	}
	return nil
}

func (c *call) checkFile(f *file) error {
	if size := edits.Size(len(f.base()), f.hunks); int64(size) > c.rules.Limits.FileBytes {
		return c.tooLarge(f, size)
	}
	if f.buffer != nil && f.buffer.ReadOnly {
		return edits.Fail(edits.PermissionDenied, "%s is read-only", f.place.Spelled)
	}
	if !f.present {
		if link, err := os.Lstat(f.place.Spelled); err == nil && link.Mode()&os.ModeSymlink != 0 {
			return invalid("%s is a symbolic link, which emend neither deletes nor moves", f.place.Spelled).
				Hint("Name the file that it points to, or ask the user to remove the link.")
		}
	}
	change, err := c.diskChange(f)
	if err != nil || change == nil {
		return err
	}
	if change.Backup == disk.BackupBeside && f.exists {
		if _, err := c.place(c.scope(c.caller), f.place.Path+".bak"); err != nil && edits.AsFailure(err, "").Code == edits.ProtectedPath {
			return err
		}
	}
	return change.Check()
}
