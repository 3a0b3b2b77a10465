package e2e_test

// This file plays working days, in which a user, an agent and git take turns. No two lines are alike, so each tells
// who wrote it. days_check_test.go has what must hold.

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	. "emend/e2e/harness"
)

// typedFiles are open in Neovim, and are never moved. Unsaved typing goes above their first headerLines lines, and
// all else below, so that the two do not clash.
var typedFiles = []string{"typed-a", "typed-b"}

const (
	headerLines = 3
	typedHeader = "header one\nheader two\nend of the header\n"
)

// A fate is what the list of changes must say of an agent's line while a file has it.
type fate int

const (
	undecided fate = iota // listed
	kept                  // not listed
	either
)

// A line is what is known of one line of text.
type line struct {
	byAgent        bool
	turn           int // of an agent's line, from 1
	fate           fate
	removedByAgent bool
	unsaved        bool
}

type day struct {
	t      *testing.T
	f      *Fixture
	random *rand.Rand
	neovim *Neovim // nil while the user has none running
	tools  *Agent

	lines       map[string]line
	serial      int
	atPrompts   []map[string]string // the files on disk as each turn began
	inTurn      bool
	commandOpen bool // one has reported no end, and no prompt has come since
	log         []string
}

var dayActions = []struct {
	weight int
	act    func(*day)
}{
	{5, (*day).agentEdits}, {5, (*day).agentRunsCommand}, {4, (*day).agentCallsEmend}, {2, (*day).agentCreates},
	{1, (*day).agentMoves}, {1, (*day).agentCommits}, {1, (*day).agentStashes}, {5, (*day).agentStops},
	{1, (*day).userDenies}, {1, (*day).userInterrupts},
	{5, (*day).userTypes}, {6, (*day).userEdits}, {1, (*day).userMoves}, {1, (*day).userCommits},
	{1, (*day).userStashes}, {1, (*day).userQuitsOrStartsNeovim},
	{2, (*day).userKeeps}, {4, (*day).userReverts}, {2, (*day).userRewinds}, {1, (*day).userRewindsExactly},
}

func TestWorkingDays(t *testing.T) {
	t.Parallel()
	for seed := range size(6, 150) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			d := newDay(t, uint64(seed))
			for range 60 {
				d.step()
			}
			d.checkList()
		})
	}
}

func newDay(t *testing.T, seed uint64) *day {
	d := &day{t: t, f: NewPlain(t), random: rand.New(rand.NewPCG(seed, 23)), lines: map[string]line{}}
	for _, name := range typedFiles {
		d.f.Write(name, typedHeader+d.newLines(line{}, 12))
	}
	for range 2 {
		d.f.Write(d.newName(), d.newLines(line{}, 12))
	}
	commitAll(t, d.f)
	d.tools = d.f.Agent(AgentOptions{Name: "claude-code"})
	d.userQuitsOrStartsNeovim()
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the day so far:\n%s", strings.Join(d.log, "\n"))
		}
	})
	return d
}

func (d *day) step() {
	var actions []func(*day)
	for _, action := range dayActions {
		actions = append(actions, slices.Repeat([]func(*day){action.act}, action.weight)...)
	}
	pick(d, actions)(d)
	d.reload()
	d.checkTyping()
	// A listing brings the timeline up to date, so some steps go without one.
	if d.oneIn(2) {
		d.checkList()
	}
}

func pick[V any](d *day, values []V) V { return values[d.random.IntN(len(values))] }

func (d *day) oneIn(count int) bool { return d.random.IntN(count) == 0 }

func (d *day) note(format string, args ...any) { d.log = append(d.log, fmt.Sprintf(format, args...)) }

func (d *day) newName() string {
	d.serial++
	return fmt.Sprint("file-", d.serial)
}

func (d *day) newLines(origin line, count int) (text string) {
	author := "user"
	if origin.byAgent {
		author = "agent"
	}
	for range count {
		d.serial++
		added := fmt.Sprintf("%s%d %06x\n", author, d.serial, d.random.IntN(1<<24))
		d.lines[added] = origin
		text += added
	}
	return text
}

func (d *day) update(text string, change func(*line)) {
	for text := range strings.Lines(text) {
		known := d.lines[text]
		change(&known)
		d.lines[text] = known
	}
}

// disk returns the text of each file.
func (d *day) disk() map[string]string {
	entries, err := os.ReadDir(d.f.Root)
	Must(d.t, err)
	texts := map[string]string{}
	for _, entry := range entries {
		if !entry.IsDir() {
			texts[entry.Name()] = d.f.Read(entry.Name())
		}
	}
	return texts
}

// shown is disk with Neovim's buffers in place of their files.
func (d *day) shown() map[string]string {
	texts := d.disk()
	if d.neovim == nil {
		return texts
	}
	for _, name := range typedFiles {
		text, err := d.neovim.Text(name)
		Must(d.t, err)
		texts[name] = text
	}
	return texts
}

func (d *day) names() []string { return slices.Sorted(maps.Keys(d.disk())) }

func (d *day) closedNames() []string {
	return slices.DeleteFunc(d.names(), func(name string) bool { return slices.Contains(typedFiles, name) })
}

// A splice puts new lines in place of the old ones, which follow a line that stays.
type splice struct{ name, after, old, new string }

// newSplice adds, replaces or removes lines of a file, below any header.
func (d *day) newSplice(name string, origin line) splice {
	lines := slices.Collect(strings.Lines(d.f.Read(name)))
	if start := strings.Index(d.f.Read(name), typedHeader); start >= 0 {
		lines = lines[strings.Count(d.f.Read(name)[:start], "\n")+headerLines-1:]
	}
	at := d.random.IntN(len(lines))
	s := splice{name: name, after: lines[at]}
	if at+1 < len(lines) && d.oneIn(2) {
		s.old = lines[at+1]
	}
	if s.old == "" || !d.oneIn(3) {
		s.new = d.newLines(origin, 1+d.random.IntN(2))
	}
	if origin.byAgent {
		d.update(s.old, func(l *line) { l.removedByAgent = true })
	}
	return s
}

func (s splice) String() string {
	return fmt.Sprintf("%s, after %q: %q to %q", s.name, s.after, s.old, s.new)
}

func (d *day) write(s splice) {
	d.f.Write(s.name, strings.Replace(d.f.Read(s.name), s.after+s.old, s.after+s.new, 1))
}

// The agent's actions.

// prompt starts a turn unless one is running, and returns the origin of its lines.
func (d *day) prompt() line {
	if !d.inTurn {
		d.atPrompts = append(d.atPrompts, d.disk())
		d.note("prompt %d", len(d.atPrompts))
		hook(d.t, d.f, "UserPromptSubmit", Args{"prompt": fmt.Sprint("prompt ", len(d.atPrompts))})
		d.inTurn, d.commandOpen = true, false
	}
	return line{byAgent: true, turn: len(d.atPrompts)}
}

func (d *day) tool(name string, input Args, act func()) {
	d.prompt()
	call := d.f.ToolCall(name, input)
	hook(d.t, d.f, "PreToolUse", call)
	act()
	hook(d.t, d.f, "PostToolUse", call)
}

func (d *day) command(line string) {
	d.prompt()
	d.note("the agent runs %s", line)
	d.tool("Bash", Args{"command": line}, func() { shell(d.t, d.f, line) })
}

func (d *day) agentEdits() {
	s := d.newSplice(pick(d, d.names()), d.prompt())
	d.note("the agent's edit tool writes %s", s)
	d.tool("Edit", single(d.f.Path(s.name), s.after+s.old, s.after+s.new), func() { d.write(s) })
}

func (d *day) agentRunsCommand() {
	origin := d.prompt()
	d.tool("Bash", Args{"command": "make"}, func() {
		for range 1 + d.random.IntN(2) {
			s := d.newSplice(pick(d, d.names()), origin)
			d.note("the agent's command writes %s", s)
			d.write(s)
		}
	})
}

func (d *day) agentCallsEmend() {
	s := d.newSplice(pick(d, d.names()), d.prompt())
	d.note("the agent has emend write %s", s)
	batch := Batch(s.name, s.after+s.old, s.after+s.new)
	d.tool("mcp__plugin_emend_emend__multi_edit", batch, func() { d.tools.Call("multi_edit", batch).OK(d.t) })
}

func (d *day) agentCreates() {
	name, text := d.newName(), d.newLines(d.prompt(), 10)
	d.note("the agent creates %s with %q", name, text)
	d.tool("Write", Args{"file_path": d.f.Path(name), "content": text}, func() { d.f.Write(name, text) })
}

func (d *day) move() string { return fmt.Sprint("mv ", pick(d, d.closedNames()), " ", d.newName()) }

func (d *day) agentMoves() { d.command(d.move()) }

const commitLine = "git add -A && git commit -q --allow-empty -m more"

func (d *day) agentCommits() { d.command(commitLine) }

// agentStashes does not check the list meanwhile: that the user's work is away is then the agent's change.
func (d *day) agentStashes() { d.stash(d.command, func() { d.f.Changes() }) }

func (d *day) agentStops() {
	if d.inTurn {
		d.note("the agent stops")
		hook(d.t, d.f, "Stop", nil)
		d.inTurn = false
	}
}

// userDenies leaves a command open, as Claude Code does: no event follows, not even the turn's last.
func (d *day) userDenies() {
	d.prompt()
	d.note("a command begins, and is denied or interrupted")
	hook(d.t, d.f, "PreToolUse", d.f.ToolCall("Bash", Args{"command": "make"}))
	d.inTurn, d.commandOpen = false, true
}

func (d *day) userInterrupts() {
	origin := d.prompt()
	d.userDenies()
	s := d.newSplice(pick(d, d.closedNames()), origin)
	d.note("it has written %s", s)
	d.write(s)
}

// The user's actions.

// reload is what Neovim does on gaining the focus. It returns once emend has heard of that.
func (d *day) reload() {
	if d.neovim != nil {
		ex(d.t, d.neovim, "checktime")
		d.neovim.Call("status", Args{}).OK(d.t)
	}
}

func (d *day) userQuitsOrStartsNeovim() {
	if d.neovim == nil {
		d.note("the user starts Neovim")
		d.neovim = neovimOn(d.t, d.f, withPlugin, typedFiles...)
		return
	}
	d.saveAll()
	d.note("the user quits Neovim")
	d.neovim.CloseInput()
	_, err := d.neovim.Wait()
	Must(d.t, err)
	Eventually(d.t, "the server's end", func() bool { return strings.Contains(d.f.Prints("status"), "No editor") })
	d.neovim = nil
}

func (d *day) userTypes() {
	if d.neovim == nil {
		d.userQuitsOrStartsNeovim()
	}
	name, text := pick(d, typedFiles), d.newLines(line{unsaved: true}, 1)
	d.note("the user types %q into %s", text, name)
	ex(d.t, d.neovim, "buffer "+name)
	Must(d.t, d.neovim.Keys("ggO"+strings.TrimSpace(text)+"<Esc>"))
}

func (d *day) save(name string) {
	d.note("the user saves %s", name)
	ex(d.t, d.neovim, "buffer "+name+" | silent update")
	d.update(d.f.Read(name), func(l *line) { l.unsaved = false })
	d.neovim.Call("status", Args{}).OK(d.t)
}

func (d *day) saveAll() {
	if d.neovim != nil {
		for _, name := range typedFiles {
			d.save(name)
		}
	}
}

func (d *day) userEdits() {
	s := d.newSplice(pick(d, d.names()), line{})
	if d.neovim == nil || !slices.Contains(typedFiles, s.name) {
		d.note("the user's other program writes %s", s)
		d.write(s)
		return
	}
	d.note("the user edits %s", s)
	keys := "/^" + strings.TrimSpace(s.after) + "<CR>"
	if s.old != "" {
		keys += "jdd" + keys
	}
	for added := range strings.Lines(s.new) {
		keys += "o" + strings.TrimSpace(added) + "<Esc>"
	}
	ex(d.t, d.neovim, "buffer "+s.name)
	Must(d.t, d.neovim.Keys(keys))
	d.save(s.name)
}

func (d *day) userRuns(line string) {
	d.note("the user runs %s", line)
	shell(d.t, d.f, line)
}

func (d *day) userMoves() { d.userRuns(d.move()) }

func (d *day) userCommits() {
	d.userRuns(commitLine)
	committed := joined(d.disk())
	if d.commandOpen { // the commit may be that command's
		d.decide(committed, either)
	} else {
		d.decide(committed, kept)
	}
}

func (d *day) userStashes() { d.stash(d.userRuns, func() { d.checkList() }) }

// stash puts all uncommitted work away, and brings it back.
func (d *day) stash(run func(line string), list func()) {
	d.saveAll()
	if shell(d.t, d.f, "git status --short") == "" {
		return
	}
	run("git stash -q --include-untracked")
	d.reload()
	if d.oneIn(2) {
		list()
	}
	if d.oneIn(2) {
		d.agentCreates()
	}
	run("git stash pop -q")
}

// decide gives the lines of a text a fate. A line that is away may be of one piece with them, and share it or not.
func (d *day) decide(text string, decided fate) {
	present := joined(d.shown())
	for text, known := range d.lines {
		if !strings.Contains(present, text) && known.fate == undecided {
			d.update(text, func(l *line) { l.fate = either })
		}
	}
	d.update(text, func(l *line) {
		if l.fate != kept {
			l.fate = decided
		}
	})
}

func (d *day) userKeeps() {
	hunks := d.checkList()
	if len(hunks) == 0 {
		return
	}
	hunk, before := pick(d, hunks), maps.Clone(d.lines)
	d.note("the user keeps %+v", hunk)
	result := d.f.Call("keep", Args{"hunk_id": hunk.ID}).OK(d.t)
	d.decide(hunk.New, kept)
	if d.oneIn(3) {
		d.undo(result)
		d.lines = before
		Equal(d.t, "the changes after the undo of a keep", d.checkList(), hunks)
	}
}

func (d *day) userReverts() {
	hunks := d.checkList()
	if len(hunks) == 0 {
		return
	}
	switch hunk := pick(d, hunks); d.random.IntN(4) {
	case 0:
		d.takeBack("revert", Args{"all": true}, func(l line) bool { return l.fate == undecided })
	case 1:
		d.takeBack("revert", Args{"turn": hunk.Turn}, nil)
	default:
		d.takeBack("revert", Args{"hunk_id": hunk.ID}, nil)
	}
}

// recentTurn returns one of the last three turns, by its number and its id.
func (d *day) recentTurn() (number int, id string) {
	d.prompt()
	d.agentStops()
	turns := d.f.Turns()
	Equal(d.t, "the number of turns", len(turns), len(d.atPrompts))
	age := d.random.IntN(min(3, len(turns)))
	number = len(turns) - age
	Equal(d.t, "the turn's prompt", turns[age].Prompt, fmt.Sprint("prompt ", number))
	return number, turns[age].ID
}

func (d *day) userRewinds() {
	number, id := d.recentTurn()
	d.note("the turn is that of prompt %d", number)
	d.takeBack("rewind", Args{"turn": id}, func(l line) bool { return l.turn >= number })
}

func (d *day) userRewindsExactly() {
	number, id := d.recentTurn()
	d.saveAll()
	before := d.disk()
	d.note("the user rewinds exactly to prompt %d", number)
	result := d.f.Call("rewind", Args{"turn": id, "exact": true, "require_confirmation": false}).OK(d.t)
	Equal(d.t, "the files after an exact rewind", d.disk(), d.atPrompts[number-1])
	Equal(d.t, "the buffers after an exact rewind", d.shown(), d.atPrompts[number-1])
	if result.TransactionID != "" && !d.oneIn(3) {
		d.undo(result)
		Equal(d.t, "the files after the undo", d.disk(), before)
	}
}

func (d *day) undo(result *Result) {
	d.note("the user undoes that")
	d.f.Call("undo", Args{"transaction_id": result.TransactionID, "require_confirmation": false}).OK(d.t)
}
