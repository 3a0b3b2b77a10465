package pipeline

// This file is the commit stage: it carries out all of a plan, or none.

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"emend/buffers/disk"
	"emend/buffers/history"
	"emend/edits"
	"emend/lsp/command"
	"emend/lsp/policy"
)

// A transaction is a plan that has been carried out.
type transaction struct {
	id       string // "" if nothing needed to change
	files    []landing
	warnings []string // for the caller
}

// A landing is what became of one proposal.
type landing struct {
	*proposal
	route
	change     *BufferChange             // sent to the editor, or nil
	row        func() command.FileResult // what the result says of the proposal itself
	backupPath string
	formatted  *string // the text after a formatter changed it as it was saved
	state      string  // after a commit that failed
}

// landedText returns the text as the edit left it.
func (l landing) landedText() string {
	if l.change != nil {
		return l.change.After
	}
	if l.buffer != nil {
		return l.base()
	}
	return l.text()
}

func (l landing) finalText() string {
	if l.formatted != nil {
		return *l.formatted
	}
	return l.landedText()
}

// commit stages the disk, applies the buffers, and only then renames. After a failure it takes back
// what had reached a buffer, and the transaction gives each file's state.
func (c *call) commit(ctx context.Context, entry history.Entry, p plan) (transaction, error) {
	t := transaction{files: make([]landing, len(p))}
	for i, file := range p {
		l := landing{proposal: file, route: c.route(file)}
		if l.buffer != nil {
			l.change = c.bufferChange(l.buffer.buffer, file.hunks)
		}
		isClosed := l.buffer == nil
		l.row = sync.OnceValue(func() command.FileResult { return describeCommitted(file, isClosed) })
		t.files[i] = l
	}
	if !slices.ContainsFunc(t.files, landing.isWritten) {
		return t, nil
	}
	if err := cmp.Or(c.checkSwapFiles(t.files), c.checkPeers(ctx, t.files)); err != nil {
		return transaction{}, err
	}
	c.committing.Add(1)
	defer c.committing.Add(-1)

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
	for i, l := range t.files {
		if c.noteUntyped(l.buffer, l.change); l.disk != nil {
			t.files[i].backupPath, next = staged.BackupPath(next), next+1
		}
	}
	c.trace("commit", "transaction_id", t.id)
	return t, nil
}

// prepareRows checks the syntax and hashes the texts while the disk and the editor are busy. In
// the speed rows of one file, that takes as long as the write.
func prepareRows(files []landing) (wait func()) {
	var rows []func() command.FileResult
	for _, l := range files {
		if l.isShown() {
			rows = append(rows, l.row)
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

func (c *call) stage(entry history.Entry, files []landing) (*disk.Transaction, error) {
	var onDisk []disk.Change
	for _, l := range files {
		if l.disk != nil {
			onDisk = append(onDisk, *l.disk)
		}
	}
	return c.disk.Stage(entry, onDisk)
}

// reroute reports whether a commit failed only because the file of a buffer that already has its
// edit was written meanwhile, and if so moves the file's part to its new text. That is most often
// the user's save, which may include the edit: taking the edit back would leave it in the file.
func (c *call) reroute(ctx context.Context, files []landing, cause error) bool {
	if !errors.Is(cause, disk.ErrChanged) {
		return false
	}
	path := edits.AsFailure(cause, "").Path
	i := slices.IndexFunc(files, func(l landing) bool { return l.file.place.Path == path })
	if i < 0 || !files[i].besideTyping || files[i].moved || files[i].mode != 0 {
		return false
	}
	l := &files[i]
	looked, err := c.look(ctx, []policy.Place{l.file.place}, ofAll)
	if err != nil || looked[0].buffer == nil || !looked[0].hasPlainFile() {
		return false
	}
	now, backup := looked[0], l.disk.Backup
	if l.route = routeBesideTyping(l.proposal, now); l.disk != nil {
		l.disk.Backup = backup
	}
	return true
}

func (l landing) isWritten() bool {
	return l.change != nil || l.disk != nil || l.file.exists && !l.present
}

// entry completes the history's entry for the call.
func (c *call) entry(entry history.Entry, p plan) history.Entry {
	entry.Command, entry.Caller, entry.Agent = c.Command.Name, c.caller.ID, c.caller.Agent
	entry.Explanation, entry.Turn = cmp.Or(c.Explanation, entry.Explanation), c.caller.Turn
	entry.Kept = entry.Kept || slices.ContainsFunc(p, func(p *proposal) bool { return p.reviewed })
	return entry
}

// checkPeers refuses to write a file behind another editor's unsaved changes.
func (c *call) checkPeers(ctx context.Context, files []landing) error {
	var paths []string
	for _, l := range files {
		if l.disk != nil || l.change != nil && l.notOnDisk == nil {
			paths = append(paths, l.file.place.Path)
		}
	}
	if c.peers == nil || len(paths) == 0 {
		return nil
	}
	return c.peers.Check(ctx, paths)
}

func (c *call) applyBuffers(ctx context.Context, files []landing) error {
	var changes []*BufferChange
	for _, l := range files {
		if l.change != nil {
			l.change.Alone = len(files) == 1
			changes = append(changes, l.change)
		}
	}
	if len(changes) == 0 {
		return nil
	}
	err := c.editor.Apply(ctx, changes)
	c.trace("apply", "buffers", len(changes))
	for _, l := range files {
		if err != nil && l.change != nil && l.change.Outcome != Applied {
			return l.blame(err)
		}
	}
	return err
}

// bufferRecords returns what the history keeps of the buffers.
func bufferRecords(files []landing) []disk.BufferChange {
	var records []disk.BufferChange
	for _, l := range files {
		record := disk.BufferChange{Path: l.file.place.Path, Before: l.base()}
		switch {
		case l.change != nil:
			record.Edits = l.change.Edits
		case l.moved && l.besideTyping:
		case l.file.buffer != nil && !l.present:
			record.Deleted = true
		default:
			continue
		}
		records = append(records, record)
	}
	return records
}

// blameFile ties a failure of the disk to the step whose file it names.
func blameFile(p plan, err error) error {
	if err == nil {
		return nil
	}
	path := edits.AsFailure(err, edits.WriteFailed).Path
	if i := slices.IndexFunc(p, func(p *proposal) bool { return p.file.place.Path == path }); i >= 0 {
		return p[i].blame(err)
	}
	return err
}

// openInEditor moves a rewrite of a closed file into a buffer, where Ctrl+Z can reach it. A file
// that the editor might not save byte for byte stays on disk, as does one with a backup asked for.
func (c *call) openInEditor(ctx context.Context, p plan) (plan, error) {
	if !c.OpensFile || !c.can().Load || c.backup() == disk.BackupBeside {
		return p, nil
	}
	file := p[0].file
	if file.buffer != nil || p[0].kind() != command.Edit || !p[0].changes() {
		return p, nil
	}
	if file.disk.Encoding != disk.UTF8 || file.text != edits.WithLineEnding(file.text, edits.LineEnding(file.text)) {
		return p, nil
	}
	if err := c.editor.Load(ctx, file.place.Path); err != nil {
		return nil, p[0].blame(err)
	}
	opened, _ := c.lookAtOpen(ctx, []policy.Place{file.place}) // if that fails, the file is written on disk
	if len(opened) > 0 && opened[0].problem == nil && !opened[0].buffer.ReadOnly && opened[0].text == file.text {
		p = p.clone()
		p[0].file = opened[0]
	}
	return p, nil
}
