package changes

// This file applies one step to the files that it names.

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"

	"emend/buffers/disk"
	"emend/buffers/history"
	"emend/lsp/changes/weave"
)

func (v *View) fold(entry history.Entry) {
	v.Report(entry.Mended)
	switch {
	case entry.Damage != nil && history.IsKeep(entry.ID):
		v.Report(fmt.Errorf("%w; it was a keep, so all changes before it count as kept", entry.Damage))
		v.keepEverything()
	case entry.Damage != nil:
		v.Report(entry.Damage)
	case entry.Precedes == "": // otherwise the step that it precedes has shown what happened
		v.confirm(entry)
		v.mark(entry.Keeps, kept(true))
		v.mark(entry.Releases, kept(false))
		v.noteFoldersAndCommits(entry)
		v.foldFiles(entry)
	}
}

func originOf(entry history.Entry) Origin {
	return Origin{
		Step: entry.ID, Time: entry.Time.UnixMicro(), Agent: entry.Agent, Explanation: entry.Explanation,
		Turn: TurnOf(entry), Unsure: entry.Author == history.Unsure,
	}
}

// confirm gives unsure steps the author of the tool that has now reported its end.
func (v *View) confirm(entry history.Entry) {
	for _, step := range entry.Confirms {
		for _, written := range v.history.Files(step) {
			for _, f := range v.filesAt(written.Path) {
				for i, r := range f.Revisions {
					if r.Step == step {
						f.Revisions[i].Origin = originOf(entry)
						f.Revisions[i].Step, f.Revisions[i].Time = step, r.Time
						v.touched[f.ID] = true
					}
				}
			}
		}
	}
}

func (v *View) filesAt(path string) []*file {
	if !v.InProjects(path) {
		return nil
	}
	return v.everNamed(path)
}

func (v *View) mark(lines []history.Lines, mark marking) {
	byFile := map[*file][]history.Lines{}
	for _, named := range lines {
		for _, f := range v.filesAt(named.Path) {
			byFile[f] = append(byFile[f], named)
		}
	}
	for f, named := range byFile {
		f.mark(named, mark)
		v.touched[f.ID] = true
	}
}

func (v *View) keepEverything() {
	for path := range v.catalogue().Named {
		for _, f := range v.everNamed(path) {
			var lines []history.Lines
			for _, r := range f.Revisions {
				lines = append(lines, allOf(r.Step, r.Path)...)
			}
			f.mark(lines, kept(true))
			v.touched[f.ID] = true
		}
	}
}

// isOutside reports whether a step is what the user or git did by their own means.
func isOutside(entry history.Entry) bool {
	byPerson := entry.Author == history.ByUser || entry.Author == history.ByGit
	return byPerson && (entry.Command == history.Scan || entry.Command == history.Save)
}

func (v *View) noteFoldersAndCommits(entry history.Entry) {
	for _, folder := range entry.MadeFolders() {
		switch {
		case !v.InProjects(folder):
			continue
		case isOutside(entry) || entry.Author == history.Unsure:
			delete(v.catalogue().Folders, folder)
		default:
			v.catalogue().Folders[folder] = entry.ID
		}
		v.touched[catalogueName] = true
	}
	for _, commit := range entry.Commits {
		v.catalogue().Commits[commit] = true
		v.touched[catalogueName] = true
	}
}

// MadeFolders returns the folders that may go, if they are empty, once some files have gone and some steps have been
// taken back. The deepest come first.
func (v *View) MadeFolders(gone []string, steps []history.Entry) []string {
	folders := map[string]bool{}
	for _, path := range gone {
		for folder := filepath.Dir(path); v.catalogue().Folders[folder] != ""; folder = filepath.Dir(folder) {
			folders[folder] = true
		}
	}
	for _, step := range steps {
		for _, folder := range step.Folders {
			if v.catalogue().Folders[folder] == step.ID {
				folders[folder] = true
			}
		}
	}
	sorted := slices.Sorted(maps.Keys(folders))
	slices.Reverse(sorted)
	return sorted
}

// A passage is one file's way through a step: the indexes of its names before and after, among the step's files.
type passage struct {
	from, to    int
	comes, goes bool // whatever else has that name before, or after
	toggles     []history.Range
	file        *file // nil if it has no past yet
}

func (v *View) foldFiles(entry history.Entry) {
	passages := v.passages(entry)
	for i, p := range passages { // all are found before any has another name
		if p.comes {
			passages[i].file = v.findDeleted(entry.Files[p.to].Path)
		} else {
			passages[i].file = v.find(entry.Files[p.from].Path)
		}
	}
	for _, p := range passages {
		v.foldFile(entry, p)
	}
}

// passages puts deletions before creations, since a new name may be that of a file which has only just gone.
func (v *View) passages(entry history.Entry) (passages []passage) {
	isPlaced := make([]bool, len(entry.Files))
	place := func(p passage) {
		isPlaced[p.from], isPlaced[p.to] = true, true
		passages = append(passages, p)
	}
	indexes := map[string]int{}
	for i, written := range entry.Files {
		if v.InProjects(written.Path) {
			indexes[written.Path] = i
		}
	}
	for _, r := range entry.Reversals {
		from, hasFrom := indexes[cmp.Or(r.From, r.To)]
		to, hasTo := indexes[cmp.Or(r.To, r.From)]
		if hasFrom && hasTo {
			place(passage{from: from, to: to, comes: r.From == "", goes: r.To == "", toggles: r.Toggles})
		}
	}
	for i, written := range entry.Files {
		arrival := written.MovedTo - 1
		if arrival >= 0 && !isPlaced[i] && v.isMove(written.Path, entry.Files[arrival].Path) {
			place(passage{from: i, to: arrival})
		}
	}
	for _, deletions := range []bool{true, false} {
		for i, written := range entry.Files {
			if !isPlaced[i] && written.Deleted == deletions && v.InProjects(written.Path) {
				place(passage{from: i, to: i})
			}
		}
	}
	return passages
}

// isMove reports whether a file takes its past along to a new name. A name has only one past, so where that of a
// deleted file is still undecided, the move is a deletion and a creation.
func (v *View) isMove(from, to string) bool {
	if !v.InProjects(from) || !v.InProjects(to) {
		return false
	}
	former := v.find(to)
	return former == nil || former == v.find(from) || former.lastUndecided() == 0
}

// find returns the file that has a name, or else the deleted one that last had it, or nil.
func (v *View) find(path string) *file {
	if id := v.owner(path); id != "" {
		return v.file(id)
	}
	return v.findDeleted(path)
}

func (v *View) findDeleted(path string) *file {
	for _, f := range slices.Backward(v.everNamed(path)) {
		if v.owner(f.Path) != f.ID {
			return f
		}
	}
	return nil
}

// foldFile applies what a step did to one file.
func (v *View) foldFile(entry history.Entry, p passage) {
	from, to, f := p.from, p.to, p.file
	former, written := entry.Files[from], entry.Files[to]
	if written.Created && (f == nil || from == to && !p.comes) {
		f = v.findDeleted(written.Path)
	}
	if f == nil && isOutside(entry) {
		return // no agent has touched it
	}
	before, after, err := v.contents(entry, p)
	isLost := errors.Is(err, disk.ErrNoBackup) && written.Deleted
	switch {
	case isLost:
		before, after = &disk.File{Path: former.Path, Exists: true, FromBuffer: true}, &disk.File{Path: former.Path}
	case errors.Is(err, history.ErrNotFound) && isOutside(entry):
		return // it has been pruned, and the next step shows what became of the file
	case err != nil:
		v.Report(fmt.Errorf("what step %s did to %s is not known: %w", entry.ID, written.Path, err))
		return
	}
	if f == nil {
		f = &file{ID: fmt.Sprintf("%s-%d", entry.ID, to), Path: former.Path}
		v.files[f.ID] = f
	}
	hadName := f.Path
	if !isOutside(entry) || entry.Overwrites {
		v.bridgeGap(f, former, StateOf(before), isLost)
	}
	w := writeOf(entry, to)
	w.Lost, w.Deletes, w.toggles = isLost, !after.Exists, weaveRanges(p.toggles)
	f.advance(StateOf(after), w)
	f.InBuffer = written.Buffer
	f.noteBinary(before, side{entry.ID, from, false})
	f.noteBinary(after, side{entry.ID, to, true})
	if entry.Kept {
		f.mark(allOf(entry.ID, written.Path), kept(true))
	}
	v.touched[f.ID] = true
	v.rename(f, hadName, after.Exists)
}

// bridgeGap brings a file to the state in which a step found it. What no step has recorded is the user's.
func (v *View) bridgeGap(f *file, found history.File, state State, isLost bool) {
	if saved, err := v.history.Text(found.Saved); err == nil {
		withoutTyping := state
		withoutTyping.Text = saved
		f.advance(withoutTyping, write{by: weave.User})
	}
	gap := write{by: weave.User, typed: found.Saved != ""}
	if isLost {
		gap.by = weave.Git
	}
	f.advance(state, gap)
}

func writeOf(entry history.Entry, index int) write {
	written := entry.Files[index]
	w := write{by: weave.Agent, revision: revision{
		Origin: originOf(entry), Index: index, Path: written.Path, Began: cmp.Or(entry.Since, entry.Time).UnixMicro(),
		MovedIn: written.MovedIn,
	}}
	switch {
	case entry.Author == history.ByGit:
		w.by = weave.Git
	case isOutside(entry):
		w.by = weave.User
	case entry.Author == history.ByUser:
		w.by = weave.Restorer
	}
	return w
}

// contents returns a file before and after a step. Without a backup, the history can only lead back from a later text.
func (v *View) contents(entry history.Entry, p passage) (before, after *disk.File, err error) {
	current := ""
	if entry.Files[p.to].Delta.Reverse != "" {
		if now, err := disk.Read(entry.Files[p.to].Path, math.MaxInt32); err == nil {
			current = now.Text
		}
	}
	before, after, err = v.disk.Contents(entry, p.to, current)
	if err == nil && p.from != p.to {
		before, _, err = v.disk.Contents(entry, p.from, current)
	}
	if p.comes {
		before = &disk.File{Path: entry.Files[p.from].Path}
	}
	if p.goes {
		after = &disk.File{Path: entry.Files[p.to].Path}
	}
	return before, after, err
}

func (f *file) noteBinary(content *disk.File, at side) {
	if state := StateOf(content); state.IsBinary() && state.Text != content.Text {
		if f.Binaries == nil {
			f.Binaries = map[string]side{}
		}
		f.Binaries[state.Text] = at
	}
}

// rename brings the catalogue up to date with a file's name.
func (v *View) rename(f *file, hadName string, exists bool) {
	names := v.catalogue()
	if exists && hadName == f.Path && names.Owners[f.Path] == f.ID {
		return
	}
	if names.Owners[hadName] == f.ID {
		delete(names.Owners, hadName)
	}
	if exists {
		names.Owners[f.Path] = f.ID
	}
	for _, name := range []string{hadName, f.Path} {
		others := slices.DeleteFunc(names.Named[name], func(id string) bool { return id == f.ID })
		names.Named[name] = append(others, f.ID)
	}
	v.touched[catalogueName] = true
}
