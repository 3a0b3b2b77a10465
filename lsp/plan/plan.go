// Package plan works out what each file is to become: from a request and the files' texts to proposals.
// It does no I/O. Package pipeline reads the files before it, and carries out the proposals after it.
package plan

// This file works through a request's parts: edits, whole content and patches.

import (
	"cmp"
	"errors"
	"runtime"
	"slices"

	"emend/buffers/disk"
	"emend/buffers/history"
	"emend/edits"
	"emend/edits/block"
	"emend/edits/diff"
	"emend/lsp/command"
	"emend/lsp/policy"
)

// mostRereadBytes bounds the work of a call that names one large file in many entries, each of
// which must be sought in the result of the one before.
const mostRereadBytes = 1 << 30

// A Target gives the files of one part, as indexes of the call's files.
type Target struct {
	File   int
	Source int   // the same as File, unless the part copies or moves
	Pastes []int // where it moves text to
}

// Knowledge is what a plan needs to know of its caller.
type Knowledge struct {
	Views    map[*File]View    // of the files that it has seen, and whose parts depend on that
	Versions map[string]string // the texts that the parts and the views name, where they are still known
	Shared   bool              // the views may be another caller's
}

// A planner works through the parts of one call.
type planner struct {
	request *command.Request
	known   Knowledge
	limits  policy.Limits

	plan   Plan
	drafts map[*Proposal]string // the text so far, of a file whose hunks are worked out at the end
	reread int
	clips  []block.Clip // that the present part has cut for other files
}

// Parts works out what each file is to become.
func Parts(
	request *command.Request, targets []Target, files []*File, known Knowledge, limits policy.Limits,
) (Plan, error) {
	p := planner{request: request, known: known, limits: limits, plan: Unchanged(files), drafts: map[*Proposal]string{}}
	for i, t := range slices.Backward(targets) {
		p.plan[t.Source].part, p.plan[t.File].part = i, i
		for _, destination := range t.Pastes {
			p.plan[destination].part = i
		}
	}
	for _, group := range groupParts(request.Parts, targets) {
		part, t := joinParts(request.Parts, group), targets[group[0]]
		if err := p.planPart(part, p.plan[t.Source], p.plan[t.File]); err != nil {
			return nil, blamePart(request.Parts, group, err)
		}
		if err := p.planPastes(group[0], t); err != nil {
			return nil, err
		}
	}
	for file := range p.drafts {
		p.finishDraft(file)
	}
	return p.plan, nil
}

// groupParts returns the indexes of the parts, each in a group of its own, except that the plain
// batches of one file form one group. That file is then searched once, however often it is named.
func groupParts(parts []command.Part, targets []Target) [][]int {
	var groups [][]int
	open := map[int]int{} // file → the group that its next plain batch may join
	for i, t := range targets {
		group, joins := open[t.File]
		if isPlain := parts[i].Specs != nil && parts[i].BaseVersion == ""; !isPlain {
			delete(open, t.File)
			delete(open, t.Source)
			for _, destination := range t.Pastes {
				delete(open, destination)
			}
		} else if joins {
			groups[group] = append(groups[group], i)
			continue
		} else {
			open[t.File] = len(groups)
		}
		groups = append(groups, []int{i})
	}
	return groups
}

func joinParts(parts []command.Part, group []int) command.Part {
	joined := parts[group[0]]
	joined.Specs = slices.Clip(joined.Specs)
	for _, i := range group[1:] {
		joined.Specs, joined.Count = append(joined.Specs, parts[i].Specs...), joined.Count+parts[i].Count
	}
	return joined
}

// blamePart finds the part of a group that holds the edit at fault.
func blamePart(parts []command.Part, group []int, err error) error {
	if failure, ok := errors.AsType[*edits.Failure](err); ok && failure.EditIndex != nil {
		for len(group) > 1 && *failure.EditIndex >= parts[group[0]].Count {
			*failure.EditIndex, group = *failure.EditIndex-parts[group[0]].Count, group[1:]
		}
	}
	return command.PartError{Err: err, Index: group[0], Path: cmp.Or(parts[group[0]].Source, parts[group[0]].Path)}
}

func (p *planner) planPart(part command.Part, source, file *Proposal) error {
	var err error
	switch transfers := source != file; {
	case file.Present && (part.Creates || transfers):
		err = edits.Fail(edits.FileExists, "%s already exists", file.File.Name())
	case part.Content != nil:
		err = p.planContent(part, file)
	case transfers:
		if err = p.planTransfer(part, source, file); err == nil {
			err = p.planEdits(part, file)
		}
	case !file.Present && !part.MayCreate:
		err = NotFound(file.File)
	default:
		if !file.Present {
			file.Propose("")
		}
		if err = p.planEdits(part, file); err == nil && part.Deletes && part.Source == "" {
			p.planDeletion(file)
		}
	}
	if err == nil && part.Executable != nil {
		planMode(file, *part.Executable)
	}
	file.Count += part.Count
	return err
}

// textSoFar returns what the earlier parts have made of a file.
func (p *planner) textSoFar(file *Proposal) (string, error) {
	text, isDraft := p.drafts[file]
	if !isDraft {
		text = file.Text()
	}
	if file.Count > 0 {
		p.reread += len(text)
	}
	if p.reread > mostRereadBytes {
		return "", edits.Fail(edits.LimitExceeded, "the call names %s in too many entries for its size",
			file.File.Name()).
			Hint("Put all of a file's edits or hunks in one entry.")
	}
	return text, file.Source().RequireText()
}

// add lays hunks of the text so far over a file's proposal.
func (p *planner) add(file *Proposal, textSoFar string, hunks []edits.Edit) {
	if _, isDraft := p.drafts[file]; isDraft || len(file.Hunks) > 0 {
		p.drafts[file] = edits.Apply(textSoFar, hunks)
	} else {
		file.Hunks = hunks
	}
}

func (p *planner) finishDraft(file *Proposal) {
	if text, isDraft := p.drafts[file]; isDraft {
		file.Propose(text)
		delete(p.drafts, file)
	}
}

// planEdits finds the part's edits in the text that the caller saw, and moves them to the present.
func (p *planner) planEdits(part command.Part, file *Proposal) error {
	if part.Specs == nil && part.Ops == nil && part.Find == nil {
		return nil
	}
	text, err := p.textSoFar(file)
	if err != nil {
		return err
	}
	base, err := p.baseText(part.BaseVersion, file, text)
	if err != nil {
		return err
	}
	result, err := p.find(part, file, base)
	if err != nil && base != text { // the caller may have seen more than it says
		base, part.BaseVersion = text, ""
		result, err = p.find(part, file, text)
	}
	if err != nil {
		return err
	}
	hunks, ok := diff.Merge3(base, diff.Align(base, result.changes), text)
	if !ok {
		return changedSinceRead(file)
	}
	file.Outcomes, file.Merged = append(file.Outcomes, result.outcomes...), file.Merged || base != text
	p.add(file, text, hunks)
	return nil
}

// baseText returns the text that a base_version names. Without one it is the text so far.
func (p *planner) baseText(version string, file *Proposal, textSoFar string) (string, error) {
	if version == "" || version == history.VersionOf(textSoFar) {
		return textSoFar, nil
	}
	if text, ok := p.known.Versions[version]; ok {
		return text, nil
	}
	return "", edits.Fail(edits.Conflict, "%s has changed since version %.40s, whose text emend no longer has",
		file.File.Name(), version)
}

func changedSinceRead(file *Proposal) error {
	return edits.Fail(edits.Conflict, "%s has changed since you read it, on lines that this call changes too",
		file.File.Name())
}

func (p *planner) planDeletion(file *Proposal) {
	if file.Moved { // it is then its former name that is deleted
		p.proposalFor(file.From).MovedAway = false
	}
	delete(p.drafts, file)
	*file = Proposal{File: file.File, origin: origin{part: file.part, Count: file.Count}}
}

func (p *planner) proposalFor(file *File) *Proposal {
	return p.plan[slices.IndexFunc(p.plan, func(other *Proposal) bool { return other.File == file })]
}

// planTransfer plans a move or a copy. As in git, a copy is of the text before the patch.
func (p *planner) planTransfer(part command.Part, source, file *Proposal) error {
	if part.Deletes && !source.Present || !part.Deletes && !source.File.Exists {
		return NotFound(source.File)
	}
	carried := Proposal{From: source.File}
	if part.Deletes {
		p.finishDraft(source)
		carried, carried.From = *source, source.Source()
		carried.Moved = source.Moved || source.From == nil
		*source = Proposal{File: source.File, origin: origin{part: source.part, Count: max(1, source.Count)}}
	}
	if file.File.Exists || !carried.From.Exists {
		// With a file already at one end or none at the other, no editor can follow it as a move.
		file.Propose(edits.Apply(carried.From.Text, carried.Hunks))
		file.Blind = file.File.Exists
		if carried.From.Exists && carried.From.Buffer == nil && file.File.Buffer == nil {
			file.Like = carried.From.Disk
		}
		if carried.Moved && carried.From != file.File {
			p.proposalFor(carried.From).MovedAway = false
		}
		return nil
	}
	carried.File, carried.part, carried.Present = file.File, file.part, true
	*file = carried
	source.MovedAway = carried.Moved && carried.From == source.File
	return nil
}

// planMode lets whoever may read a file run it, or nobody.
func planMode(file *Proposal, executable bool) {
	if runtime.GOOS == "windows" {
		return // its files have no such mode
	}
	mode := disk.NewFileMode
	if file.Source().HasFile() {
		mode = file.Source().Disk.Mode
	}
	if file.Mode = mode &^ 0o111; executable {
		file.Mode = mode | mode&0o444>>2
	}
	if file.Mode == mode {
		file.Mode = 0
	}
}
