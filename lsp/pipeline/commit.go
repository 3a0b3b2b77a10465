package pipeline

// This file is the commit stage: it carries out all of a plan, or none.

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"sync"

	"emend/buffers/disk"
	"emend/buffers/history"
	"emend/edits"
	"emend/lsp/changes/authors"
	"emend/lsp/command"
	"emend/lsp/plan"
	"emend/lsp/policy"
)

// A transaction is a plan that has been carried out.
type transaction struct {
	id       string // "" if nothing needed to change
	files    []fileOutcome
	warnings []string // for the caller
}

// A fileOutcome is what became of one proposal.
type fileOutcome struct {
	*plan.Proposal
	route
	change     *BufferChange             // sent to the editor, or nil
	row        func() command.FileResult // what the result says of the proposal itself
	backupPath string
	formatted  *string // the text after a formatter changed it as it was saved
	state      string  // after a commit that failed
}

// landedText returns the text as the edit left it.
func (o fileOutcome) landedText() string {
	if o.change != nil {
		return o.change.After
	}
	if o.buffer != nil {
		return o.Base()
	}
	return o.Text()
}

func (o fileOutcome) finalText() string {
	if o.formatted != nil {
		return *o.formatted
	}
	return o.landedText()
}

// commit stages the disk, applies the buffers, and only then renames. After a failure it takes back
// what had reached a buffer, and the transaction gives each file's state.
func (c *call) commit(ctx context.Context, entry history.Entry, p plan.Plan) (transaction, error) {
	t := transaction{files: make([]fileOutcome, len(p))}
	for i, file := range p {
		o := fileOutcome{Proposal: file, route: c.route(file)}
		if o.buffer != nil {
			o.change = c.bufferChange(o.buffer.Buffer, file.Hunks)
		}
		isClosed := o.buffer == nil
		o.row = sync.OnceValue(func() command.FileResult { return describeCommitted(file, isClosed) })
		t.files[i] = o
	}
	if !slices.ContainsFunc(t.files, fileOutcome.isWritten) {
		return t, nil
	}
	if err := cmp.Or(c.checkSwapFiles(t.files), c.checkPeers(ctx, t.files)); err != nil {
		return transaction{}, err
	}
	defer prepareRows(t.files)()

	entry = c.entry(entry, p)
	staged, err := c.stage(entry, t.files)
	if err != nil {
		return transaction{}, blameFile(p, err)
	}
	defer staged.Abort()
	if err = c.applyBuffers(ctx, t.files); err == nil {
		err = staged.Commit(bufferRecords(t.files))
		for attempt := 1; attempt < mostAttempts && c.reroute(ctx, t.files, err); attempt++ {
			if staged, err = c.stage(entry, t.files); err == nil {
				err = staged.Commit(bufferRecords(t.files))
			}
		}
		err = blameFile(p, err)
	}
	if err != nil {
		return c.rollBack(ctx, t, err)
	}
	t.id = staged.ID()
	next := 0
	for i, o := range t.files {
		if c.noteUntyped(o.buffer, o.change); o.disk != nil {
			t.files[i].backupPath, next = staged.BackupPath(next), next+1
		}
	}
	c.trace("commit", "transaction_id", t.id)
	return t, nil
}

// prepareRows checks the syntax and hashes the texts while the disk and the editor are busy. In
// the speed rows of one file, that takes as long as the write.
func prepareRows(files []fileOutcome) (wait func()) {
	var rows []func() command.FileResult
	for _, o := range files {
		if o.IsShown() {
			rows = append(rows, o.row)
		}
	}
	var preparing sync.WaitGroup
	preparing.Go(func() {
		defer func() { _ = recover() }() // row panics again for the report, where the call's guard is
		for _, row := range rows {
			row()
		}
	})
	return preparing.Wait
}

func (c *call) stage(entry history.Entry, files []fileOutcome) (*disk.Transaction, error) {
	var onDisk []disk.Change
	for _, o := range files {
		if o.disk != nil {
			onDisk = append(onDisk, *o.disk)
		}
	}
	return c.disk.Stage(entry, onDisk)
}

// reroute reports whether a commit failed only because the file of a buffer that already has its
// edit was written meanwhile, and if so moves the file's part to its new text. That is most often
// the user's save, which may include the edit: taking the edit back would leave it in the file.
func (c *call) reroute(ctx context.Context, files []fileOutcome, cause error) bool {
	if !errors.Is(cause, disk.ErrChanged) {
		return false
	}
	path := edits.AsFailure(cause, "").Path
	i := slices.IndexFunc(files, func(o fileOutcome) bool { return o.File.Place.Path == path })
	if i < 0 || !files[i].besideTyping || files[i].Moved || files[i].Mode != 0 {
		return false
	}
	o := &files[i]
	looked, err := c.look(ctx, []policy.Place{o.File.Place}, ofAll)
	if err != nil || looked[0].Buffer == nil || !looked[0].HasPlainFile() {
		return false
	}
	now, backup := looked[0], o.disk.Backup
	if o.route = routeBesideTyping(o.Proposal, now); o.disk != nil {
		o.disk.Backup = backup
	}
	return true
}

func (o fileOutcome) isWritten() bool {
	return o.change != nil || o.disk != nil || o.File.Exists && !o.Present
}

// entry completes the history's entry for the call.
func (c *call) entry(entry history.Entry, p plan.Plan) history.Entry {
	entry.Command, entry.Caller, entry.Agent = c.Command.Name, c.caller.ID, c.caller.Agent
	entry.Explanation, entry.Turn = cmp.Or(c.Explanation, entry.Explanation), c.caller.Turn
	wasReviewed := slices.ContainsFunc(p, func(p *plan.Proposal) bool { return p.Reviewed })
	entry.Kept = entry.Author == history.ByAgent && wasReviewed
	if len(p) > 0 {
		entry.Project = c.projectOf(p[0].File.Place.Path)
	}
	if entry.Author == history.ByAgent && entry.Turn == "" && c.caller.Person && !c.caller.InEditor {
		entry.Turn = c.recorder.TurnAtWork(entry.Project) // an agent's shell command may be running `emend call`
	}
	return entry
}

// projectOf returns the project whose budget a write to a file counts toward.
func (c *call) projectOf(path string) string {
	root := filepath.Dir(path)
	if i := slices.IndexFunc(c.caller.Roots, func(root string) bool { return policy.Within(path, root) }); i >= 0 {
		root = c.caller.Roots[i]
	}
	project, known := c.projects.Load(root)
	if !known {
		project = authors.ProjectOf(root)
		c.projects.Store(root, project)
	}
	return project.(string)
}

// checkPeers refuses to write a file behind another editor's unsaved changes.
func (c *call) checkPeers(ctx context.Context, files []fileOutcome) error {
	var paths []string
	for _, o := range files {
		if o.disk != nil || o.change != nil && o.notOnDisk == nil {
			paths = append(paths, o.File.Place.Path)
		}
	}
	if c.peers == nil || len(paths) == 0 {
		return nil
	}
	return c.peers.Check(ctx, paths)
}

func (c *call) applyBuffers(ctx context.Context, files []fileOutcome) error {
	var changes []*BufferChange
	for _, o := range files {
		if o.change != nil {
			o.change.Alone = len(files) == 1
			changes = append(changes, o.change)
		}
	}
	if len(changes) == 0 {
		return nil
	}
	err := c.editor.Apply(ctx, changes)
	c.trace("apply", "buffers", len(changes))
	for _, o := range files {
		if err != nil && o.change != nil && o.change.Outcome != Applied {
			return o.Blame(err)
		}
	}
	return err
}

// bufferRecords returns what the history keeps of the buffers.
func bufferRecords(files []fileOutcome) []disk.BufferChange {
	var records []disk.BufferChange
	for _, o := range files {
		record := disk.BufferChange{Path: o.File.Place.Path, Before: o.Base()}
		switch {
		case o.change != nil:
			record.Edits = o.change.Edits
			if o.notOnDisk != nil && o.File.Typed && touchesTyping(o.Proposal) {
				record.Saved = o.File.SavedText() // if the typing is dropped, the edit goes with it
			} else if o.File.Typed && o.File.HasFile() {
				record.OnDisk = new(o.File.SavedText())
			}
		case o.Moved && o.besideTyping:
		case o.File.Buffer != nil && !o.Present:
			record.Deleted = true
		default:
			continue
		}
		records = append(records, record)
	}
	return records
}

// blameFile ties a failure of the disk to the step whose file it names.
func blameFile(p plan.Plan, err error) error {
	if err == nil {
		return nil
	}
	path := edits.AsFailure(err, edits.WriteFailed).Path
	if i := slices.IndexFunc(p, func(p *plan.Proposal) bool { return p.File.Place.Path == path }); i >= 0 {
		return p[i].Blame(err)
	}
	return err
}

// openInEditor moves a rewrite of a closed file into a buffer, where Ctrl+Z can reach it. A file
// that the editor might not save byte for byte stays on disk, as does one with a backup asked for.
func (c *call) openInEditor(ctx context.Context, p plan.Plan) (plan.Plan, error) {
	if !c.OpensFile || !c.can().Load || c.backup() == disk.BackupBeside {
		return p, nil
	}
	file := p[0].File
	if file.Buffer != nil || p[0].Kind() != command.Edit || !p[0].Changes() {
		return p, nil
	}
	if file.Disk.Encoding != disk.UTF8 || file.Text != edits.WithLineEnding(file.Text, edits.LineEnding(file.Text)) {
		return p, nil
	}
	if err := c.editor.Load(ctx, file.Place.Path); err != nil {
		return nil, p[0].Blame(err)
	}
	opened, _ := c.lookAtOpen(ctx, []policy.Place{file.Place}) // if that fails, the file is written on disk
	if len(opened) > 0 && opened[0].Problem == nil && !opened[0].Buffer.ReadOnly && opened[0].Text == file.Text {
		p = p.Clone()
		p[0].File = opened[0]
	}
	return p, nil
}
