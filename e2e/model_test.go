package e2e_test

// This file plays random steps by two callers, the user and another program, and checks each step
// against what must hold whichever way emend merges. Every line is unique, so it can be followed
// through buffers, files, moves and undos.

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	. "emend/e2e/harness"
	"emend/edits"
)

const (
	modelFiles   = 3
	stepsPerSeed = 250
)

// A modelFile is one file as it is found: by its first line, which no step touches.
type modelFile struct {
	name, disk string
	buffer     *Buffer // nil if it is closed
	shown      string  // what the user sees: the buffer, or else the disk
}

func (f modelFile) has(line string) bool { return hasLine(f.shown, line) || hasLine(f.disk, line) }

func hasLine(text, line string) bool { return line != "" && strings.Contains(text, line) }

func linesOf(text string) []string { return slices.Collect(strings.Lines(text)) }

// A lineChange is what a call means to do to one file. Any part may be empty.
type lineChange struct {
	file                   int
	added, removed, moveTo string
	moveFrom               string
}

func (c lineChange) String() string {
	return fmt.Sprintf("file %d +%q -%q %s", c.file, c.added, c.removed, c.moveTo)
}

func (c lineChange) inverse() lineChange {
	return lineChange{file: c.file, added: c.removed, removed: c.added, moveTo: c.moveFrom, moveFrom: c.moveTo}
}

// gist shortens a result for the log of steps.
func gist(result *Result) string {
	parts := []string{cmp.Or(result.ErrorCode, "ok")}
	for _, name := range []string{"transaction_id", "undone", "passed_over", "saved", "on_disk", "message"} {
		if value := result.Field(name); value != nil {
			parts = append(parts, fmt.Sprint(name, "=", value))
		}
	}
	return strings.Join(parts, " ")
}

type modelCall struct {
	id      string
	changes []lineChange
}

type modelCaller struct {
	name   string
	call   func(command string, arguments Args) *Result
	drafts map[int]string // each file as it read it, unless it has called on that file since
	calls  []modelCall    // those that it has not undone
}

type model struct {
	t       *testing.T
	f       *Fixture
	editor  *Editor
	random  *rand.Rand
	callers []*modelCaller
	serial  int
	log     []string
	landed  map[string]int // how often each kind of step took effect

	live    map[string]int  // the lines that nobody has meant to remove, and their files
	unsaved map[string]bool // the lines that the user has typed and never saved
	// removedOutside holds the lines that may go at the next merge, even if an undo brings them back.
	removedOutside map[string]bool
}

func TestRandomStepsLoseNothingAndEveryResultIsTrue(t *testing.T) {
	t.Parallel()
	var mu sync.Mutex
	landed := map[string]int{}
	t.Run("seed", func(t *testing.T) {
		for seed := range size(1000, 10_000) / stepsPerSeed {
			t.Run(fmt.Sprint(seed), func(t *testing.T) {
				t.Parallel()
				m := newModel(t, uint64(seed))
				for range stepsPerSeed {
					m.step()
				}
				mu.Lock()
				defer mu.Unlock()
				for kind, count := range m.landed {
					landed[kind] += count
				}
			})
		}
	})
	t.Log("steps that took effect:", landed)
	for _, kind := range []string{"edit", "rewrite", "patch", "move", "undo", "save"} {
		if landed[kind] == 0 && !t.Failed() {
			t.Errorf("no %s ever took effect", kind)
		}
	}
}

func newModel(t *testing.T, seed uint64) *model {
	m := &model{
		t: t, f: NewPlain(t), random: rand.New(rand.NewPCG(seed, 13)),
		landed: map[string]int{}, live: map[string]int{}, unsaved: map[string]bool{},
		removedOutside: map[string]bool{},
	}
	for file := range modelFiles {
		text := header(file)
		for range 30 {
			line := m.newLine("first")
			text, m.live[line] = text+line, file
		}
		m.f.Write(fmt.Sprint("file", file, ".txt"), text)
	}
	m.editor = m.f.Editor(EditorOptions{Plugin: true})
	agent := m.f.Agent(AgentOptions{})
	m.callers = []*modelCaller{
		{name: "agent", drafts: map[int]string{}, call: func(command string, arguments Args) *Result {
			Must(t, m.editor.Settle())
			return agent.Call(command, arguments)
		}},
		{name: "chat", drafts: map[int]string{}, call: func(command string, arguments Args) *Result {
			return m.editor.CallAs("chat", command, arguments)
		}},
	}
	return m
}

func header(file int) string { return fmt.Sprintf("<file %d>\n", file) }

func (m *model) newLine(author string) string {
	m.serial++
	return fmt.Sprintf("<%s %d>\n", author, m.serial)
}

func (m *model) note(format string, args ...any) { m.log = append(m.log, fmt.Sprintf(format, args...)) }

func (m *model) require(holds bool, format string, args ...any) {
	m.t.Helper()
	if !holds {
		recent := m.log[max(0, len(m.log)-25):]
		m.t.Fatalf("%s\nafter these steps:\n%s", fmt.Sprintf(format, args...), strings.Join(recent, "\n"))
	}
}

func (m *model) look() (files [modelFiles]modelFile) {
	tree := m.f.Tree()
	m.require(len(tree) == modelFiles, "the files are %v", slices.Collect(maps.Keys(tree)))
	for name, text := range tree {
		var index int
		_, err := fmt.Sscanf(text, "<file %d>", &index)
		m.require(err == nil && files[index].name == "", "%s begins with %.20q", name, text)
		files[index] = modelFile{name: name, disk: text, shown: text, buffer: m.editor.Buffer(name)}
		if buffer := files[index].buffer; buffer != nil {
			files[index].shown = buffer.Text()
		}
	}
	return files
}

func (m *model) step() {
	index, caller := m.random.IntN(modelFiles), m.callers[m.random.IntN(len(m.callers))]
	file := m.look()[index]
	switch roll := m.random.IntN(100); {
	case roll < 14:
		m.edit(caller, index, file)
	case roll < 32:
		m.rewrite(caller, index, file)
	case roll < 39:
		m.patch(caller, index)
	case roll < 43:
		m.move(caller, index, file)
	case roll < 55:
		m.undo(caller)
	case roll < 62:
		m.writeOutside(index, file)
	case file.buffer == nil:
		m.note("the user opens %s", file.name)
		m.editor.Open(file.name)
	case roll < 80:
		m.typeLine(index, file)
	case roll < 86:
		m.undoInEditor(file)
	default:
		m.save(file, roll >= 97)
	}
	files := m.look()
	for line, index := range m.live {
		m.require(files[index].has(line), "%q is lost from %s", line, files[index].name)
	}
	for _, file := range files {
		for _, line := range linesOf(file.disk) {
			m.require(!m.unsaved[line], "%q is in %s, and the user has not saved it", line, file.name)
		}
	}
}

// pick chooses a line of a text, and either replaces it with a new one or adds one after it.
func (m *model) pick(text, author string) (old, replacement string, change lineChange) {
	lines := linesOf(text)[1:]
	old, change.added = lines[m.random.IntN(len(lines))], m.newLine(author)
	if m.random.IntN(2) == 0 {
		change.removed = old
		return old, change.added, change
	}
	return old, old + change.added, change
}

// mean notes a change that someone has made on purpose.
func (m *model) mean(file int, change lineChange) {
	delete(m.live, change.removed)
	if change.added != "" && !m.removedOutside[change.added] {
		m.live[change.added] = file
	}
}

func (m *model) typeLine(index int, file modelFile) {
	file.buffer.Edit(func(text string) edits.Edit {
		old, replacement, change := m.pick(text, "typed")
		m.note("the user types %q over %q in %s", replacement, old, file.name)
		m.mean(index, change)
		m.unsaved[change.added] = true
		start := strings.Index(text, old)
		return edits.Edit{Start: start, End: start + len(old), New: replacement}
	})
}

func (m *model) writeOutside(index int, file modelFile) {
	old, replacement, change := m.pick(file.disk, "outside")
	m.note("another program writes %q over %q in %s", replacement, old, file.name)
	Must(m.t, replaceFile(m.f, file.name, strings.Replace(file.disk, old, replacement, 1)))
	m.mean(index, change)
	m.removedOutside[change.removed] = true
}

// replaceFile writes by a rename, so that no buffer is ever reloaded from half a file.
func replaceFile(f *Fixture, name, text string) error {
	return errors.Join(f.WriteFile("../written", text), os.Rename(f.Path("../written"), f.Path(name)))
}

// giveUp notes that the user has knowingly dropped the lines of one text that another lacks.
func (m *model) giveUp(dropped, kept string) {
	for _, line := range linesOf(dropped) {
		if !hasLine(kept, line) {
			delete(m.live, line)
		}
	}
}

func (m *model) undoInEditor(file modelFile) {
	m.note("the user undoes in %s", file.name)
	before, after, _ := file.buffer.UndoStep()
	m.giveUp(before, after)
}

// save gives up lines only if the editor has asked. The user then drops one side.
func (m *model) save(file modelFile, andClose bool) {
	text, saved, err := file.buffer.SaveUnlessAsked()
	Must(m.t, err)
	switch {
	case saved:
		m.note("the user saves %s", file.name)
		m.landed["save"]++
	case m.random.IntN(2) == 0:
		m.note("the user is asked, and reloads %s", file.name)
		m.giveUp(file.shown, file.disk)
		file.buffer.Revert()
	default:
		m.note("the user is asked, and overwrites %s", file.name)
		m.giveUp(file.disk, file.shown)
		Must(m.t, file.buffer.Save())
		text = file.shown
	}
	for _, line := range linesOf(text) {
		delete(m.unsaved, line)
	}
	if andClose {
		m.note("the user closes %s", file.name)
		file.buffer.Close()
	}
}

func (m *model) edit(caller *modelCaller, index int, file modelFile) {
	old, replacement, change := m.pick(file.shown, caller.name)
	change.file = index
	m.call(caller, "edit", "multi_edit", Batch(file.name, old, replacement), change)
}

// rewrite takes two steps, a read and a write, so that others' steps come between them.
func (m *model) rewrite(caller *modelCaller, index int, file modelFile) {
	draft, hasRead := caller.drafts[index]
	if !hasRead {
		m.note("%s reads %s", caller.name, file.name)
		draft = caller.call("read_file", Args{"file_path": file.name}).OK(m.t).Content
		m.require(draft == m.look()[index].shown, "%s was read as\n%s", file.name, draft)
		if caller.drafts[index] = draft; m.random.IntN(2) == 0 {
			return
		}
	}
	old, replacement, change := m.pick(draft, caller.name)
	change.file = index
	content := strings.Replace(draft, old, replacement, 1)
	m.call(caller, "rewrite", "replace_file_contents", rewrite(file.name, content), change)
}

func (m *model) patch(caller *modelCaller, first int) {
	var lines []string
	var changes []lineChange
	for _, index := range []int{first, (first + 1) % modelFiles} {
		file := m.look()[index]
		old, _, change := m.pick(file.shown, caller.name)
		change.file = index
		sign := " "
		if change.removed != "" {
			sign = "-"
		}
		lines = append(lines, "*** Update File: "+file.name, sign+old+"+"+strings.TrimSpace(change.added))
		changes = append(changes, change)
	}
	m.call(caller, "patch", "apply_patch", envelope(lines...), changes...)
}

func (m *model) move(caller *modelCaller, index int, file modelFile) {
	m.serial++
	change := lineChange{file: index, moveFrom: file.name, moveTo: fmt.Sprint("moved", m.serial, ".txt")}
	patch := envelope("*** Update File: "+file.name, "*** Move to: "+change.moveTo)
	m.call(caller, "move", "apply_patch", patch, change)
}

func (m *model) call(caller *modelCaller, kind, command string, arguments Args, changes ...lineChange) {
	before := m.look()
	result := caller.call(command, arguments)
	m.note("%s: %s %v: %s", caller.name, kind, changes, gist(result))
	for _, change := range changes {
		delete(caller.drafts, change.file)
	}
	if m.verify(kind, result, before, changes); result.Success {
		caller.calls = append(caller.calls, modelCall{result.TransactionID, changes})
	}
}

func (m *model) undo(caller *modelCaller) {
	before := m.look()
	result := caller.call("undo", Args{"require_confirmation": false})
	m.note("%s: undo: %s", caller.name, gist(result))
	clear(caller.drafts)
	var inverse []lineChange
	if result.Success {
		undone := slices.IndexFunc(caller.calls, func(call modelCall) bool { return call.id == result.Field("undone") })
		m.require(undone >= 0, "that is no call of its own that stood")
		for _, change := range caller.calls[undone].changes {
			inverse = append(inverse, change.inverse())
		}
		after := m.look()
		m.require(after != before, "nothing has changed")
		for _, later := range caller.calls[undone+1:] {
			m.require(strings.Contains(fmt.Sprint(result.Field("passed_over")), later.id), "it skipped %s", later.id)
			for _, change := range later.changes {
				file := after[change.file]
				stands := hasLine(file.shown, change.added) && hasLine(file.disk, change.added)
				m.require(!stands, "it passed over %s, whose %q stands", later.id, change.added)
			}
		}
		caller.calls = slices.Delete(caller.calls, undone, undone+1)
	}
	m.verify("undo", result, before, inverse)
}

// verify compares a result with what has happened to the files.
func (m *model) verify(kind string, result *Result, before [modelFiles]modelFile, changes []lineChange) {
	Must(m.t, result.Err)
	expected := []string{"", "CONFLICT", "MATCH_NOT_FOUND"}
	if kind == "undo" {
		expected = append(expected, "VALIDATION_FAILED", "FILE_NOT_FOUND") // there is nothing to undo
	}
	m.require(slices.Contains(expected, result.ErrorCode), "an unexpected refusal")
	after := m.look()
	for index, now := range after {
		var change lineChange
		i := slices.IndexFunc(changes, func(c lineChange) bool { return c.file == index })
		if i >= 0 && result.Success {
			change = changes[i]
			m.verifyChange(result, before[index], now, change)
		} else {
			m.require(now.disk == before[index].disk && now.name == before[index].name, "%s has changed", now.name)
		}
		for _, line := range linesOf(now.shown + now.disk) {
			m.require(line == change.added || before[index].has(line), "%q has come into %s", line, now.name)
			m.require(strings.Count(now.shown, line) <= 1, "%q is doubled in %s", line, now.name)
		}
	}
	if result.Success {
		m.landed[kind]++
	}
}

func (m *model) verifyChange(result *Result, before, now modelFile, change lineChange) {
	made := func(text string) bool { return strings.Contains(text, change.added) && !hasLine(text, change.removed) }
	m.require(made(now.shown), "%s does not show the change", now.name)
	m.require(now.name == cmp.Or(change.moveTo, before.name), "the file is now %s", now.name)
	m.mean(change.file, change)
	delete(m.unsaved, change.removed) // so it is the caller's to bring back

	claim := result.FileResult
	for _, entry := range result.FileResults {
		if entry.FilePath == m.f.Path(now.name) {
			claim = entry
		}
	}
	switch {
	case change.moveTo != "" || claim.FilePath == "":
	case claim.Saved:
		m.require(now.disk == now.shown, "%s is not saved", now.name)
	case claim.OnDisk:
		m.require(made(now.disk), "the change is not in the file %s", now.name)
	default:
		m.require(now.buffer != nil && now.disk == before.disk, "the file %s has changed", now.name)
	}
}
