package pipeline

// This file is the plan stage for edits, whole content and patches. It does no I/O.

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

// A planner works through the steps of one call.
type planner struct {
	request *command.Request
	known   knowledge
	limits  policy.Limits

	plan   plan
	drafts map[*proposal]string // the text so far, of a file whose hunks are worked out at the end
	reread int
	clips  []block.Clip // that the present step has cut for other files
}

// planSteps works out what each file is to become.
func planSteps(
	request *command.Request, targets []target, files []*snapshot, known knowledge, limits policy.Limits,
) (plan, error) {
	p := planner{request: request, known: known, limits: limits, plan: unchanged(files), drafts: map[*proposal]string{}}
	for i, t := range slices.Backward(targets) {
		p.plan[t.source].step, p.plan[t.file].step = i, i
		for _, destination := range t.pastes {
			p.plan[destination].step = i
		}
	}
	for _, group := range groupSteps(request.Steps, targets) {
		step, t := joinSteps(request.Steps, group), targets[group[0]]
		if err := p.planStep(step, p.plan[t.source], p.plan[t.file]); err != nil {
			return nil, blameStep(request.Steps, group, err)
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

// groupSteps returns the indexes of the steps, each in a group of its own, except that the plain
// batches of one file form one group. That file is then searched once, however often it is named.
func groupSteps(steps []command.Step, targets []target) [][]int {
	var groups [][]int
	open := map[int]int{} // file → the group that its next plain batch may join
	for i, t := range targets {
		group, joins := open[t.file]
		if isPlain := steps[i].Specs != nil && steps[i].BaseVersion == ""; !isPlain {
			delete(open, t.file)
			delete(open, t.source)
			for _, destination := range t.pastes {
				delete(open, destination)
			}
		} else if joins {
			groups[group] = append(groups[group], i)
			continue
		} else {
			open[t.file] = len(groups)
		}
		groups = append(groups, []int{i})
	}
	return groups
}

func joinSteps(steps []command.Step, group []int) command.Step {
	joined := steps[group[0]]
	joined.Specs = slices.Clip(joined.Specs)
	for _, i := range group[1:] {
		joined.Specs, joined.Count = append(joined.Specs, steps[i].Specs...), joined.Count+steps[i].Count
	}
	return joined
}

// blameStep finds the step of a group that holds the edit at fault.
func blameStep(steps []command.Step, group []int, err error) error {
	if failure, ok := errors.AsType[*edits.Failure](err); ok && failure.EditIndex != nil {
		for len(group) > 1 && *failure.EditIndex >= steps[group[0]].Count {
			*failure.EditIndex, group = *failure.EditIndex-steps[group[0]].Count, group[1:]
		}
	}
	return command.StepError{Err: err, Index: group[0], Path: cmp.Or(steps[group[0]].Source, steps[group[0]].Path)}
}

func (p *planner) planStep(step command.Step, source, file *proposal) error {
	var err error
	switch transfers := source != file; {
	case file.present && (step.Creates || transfers):
		err = edits.Fail(edits.FileExists, "%s already exists", file.file.name())
	case step.Content != nil:
		err = p.planContent(step, file)
	case transfers:
		if err = p.planTransfer(step, source, file); err == nil {
			err = p.planEdits(step, file)
		}
	case !file.present && !step.MayCreate:
		err = notFound(file.file)
	default:
		if !file.present {
			file.propose("")
		}
		if err = p.planEdits(step, file); err == nil && step.Deletes && step.Source == "" {
			p.planDeletion(file)
		}
	}
	if err == nil && step.Executable != nil {
		planMode(file, *step.Executable)
	}
	file.count += step.Count
	return err
}

// textSoFar returns what the earlier steps have made of a file.
func (p *planner) textSoFar(file *proposal) (string, error) {
	text, isDraft := p.drafts[file]
	if !isDraft {
		text = file.text()
	}
	if file.count > 0 {
		p.reread += len(text)
	}
	if p.reread > mostRereadBytes {
		return "", edits.Fail(edits.LimitExceeded, "the call names %s in too many entries for its size",
			file.file.name()).
			Hint("Put all of a file's edits or hunks in one entry.")
	}
	return text, file.source().requireText()
}

// add lays hunks of the text so far over a file's proposal.
func (p *planner) add(file *proposal, textSoFar string, hunks []edits.Edit) {
	if _, isDraft := p.drafts[file]; isDraft || len(file.hunks) > 0 {
		p.drafts[file] = edits.Apply(textSoFar, hunks)
	} else {
		file.hunks = hunks
	}
}

func (p *planner) finishDraft(file *proposal) {
	if text, isDraft := p.drafts[file]; isDraft {
		file.propose(text)
		delete(p.drafts, file)
	}
}

// planEdits finds the step's edits in the text that the caller saw, and moves them to the present.
func (p *planner) planEdits(step command.Step, file *proposal) error {
	if step.Specs == nil && step.Ops == nil && step.Find == nil {
		return nil
	}
	text, err := p.textSoFar(file)
	if err != nil {
		return err
	}
	base, err := p.baseText(step.BaseVersion, file, text)
	if err != nil {
		return err
	}
	result, err := p.find(step, file, base)
	if err != nil && base != text { // the caller may have seen more than it says
		base, step.BaseVersion = text, ""
		result, err = p.find(step, file, text)
	}
	if err != nil {
		return err
	}
	hunks, ok := diff.Merge3(base, diff.Align(base, result.changes), text)
	if !ok {
		return changedSinceRead(file)
	}
	file.outcomes, file.merged = append(file.outcomes, result.outcomes...), file.merged || base != text
	p.add(file, text, hunks)
	return nil
}

// baseText returns the text that a base_version names. Without one it is the text so far.
func (p *planner) baseText(version string, file *proposal, textSoFar string) (string, error) {
	if version == "" || version == history.VersionOf(textSoFar) {
		return textSoFar, nil
	}
	if text, ok := p.known.versions[version]; ok {
		return text, nil
	}
	return "", edits.Fail(edits.Conflict, "%s has changed since version %.40s, whose text emend no longer has",
		file.file.name(), version)
}

func changedSinceRead(file *proposal) error {
	return edits.Fail(edits.Conflict, "%s has changed since you read it, on lines that this call changes too",
		file.file.name())
}

func (p *planner) planDeletion(file *proposal) {
	if file.moved { // it is then its former name that is deleted
		p.proposalFor(file.from).movedAway = false
	}
	delete(p.drafts, file)
	*file = proposal{file: file.file, origin: origin{step: file.step, count: file.count}}
}

func (p *planner) proposalFor(file *snapshot) *proposal {
	return p.plan[slices.IndexFunc(p.plan, func(other *proposal) bool { return other.file == file })]
}

// planTransfer plans a move or a copy. As in git, a copy is of the text before the patch.
func (p *planner) planTransfer(step command.Step, source, file *proposal) error {
	if step.Deletes && !source.present || !step.Deletes && !source.file.exists {
		return notFound(source.file)
	}
	carried := proposal{from: source.file}
	if step.Deletes {
		p.finishDraft(source)
		carried, carried.from = *source, source.source()
		carried.moved = source.moved || source.from == nil
		*source = proposal{file: source.file, origin: origin{step: source.step, count: max(1, source.count)}}
	}
	if file.file.exists || !carried.from.exists {
		// With a file already at one end or none at the other, no editor can follow it as a move.
		file.propose(edits.Apply(carried.from.text, carried.hunks))
		file.blind = file.file.exists
		if carried.from.exists && carried.from.buffer == nil && file.file.buffer == nil {
			file.like = carried.from.disk
		}
		if carried.moved && carried.from != file.file {
			p.proposalFor(carried.from).movedAway = false
		}
		return nil
	}
	carried.file, carried.step, carried.present = file.file, file.step, true
	*file = carried
	source.movedAway = carried.moved && carried.from == source.file
	return nil
}

// planMode lets whoever may read a file run it, or nobody.
func planMode(file *proposal, executable bool) {
	if runtime.GOOS == "windows" {
		return // its files have no such mode
	}
	mode := disk.NewFileMode
	if file.source().hasFile() {
		mode = file.source().disk.Mode
	}
	if file.mode = mode &^ 0o111; executable {
		file.mode = mode | mode&0o444>>2
	}
	if file.mode == mode {
		file.mode = 0
	}
}
