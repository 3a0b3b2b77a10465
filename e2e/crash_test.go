package e2e_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "emend/e2e/harness"
)

const crashFiles = 50

func crashName(i int) string { return fmt.Sprintf("f%02d", i) }

// crashScene is a transaction that edits, deletes and creates files; one has a second name, and
// so is written in place.
func crashScene(t *testing.T) (f *Fixture, patch string, before, after map[string]string) {
	f, after = NewPlain(t), map[string]string{}
	var lines []string
	for i := range crashFiles {
		switch name, filler := crashName(i), numbered(200); i % 10 {
		case 3:
			lines, after["new/"+name] = append(lines, "*** Add File: new/"+name, "+added"), "added\n"
		case 7:
			f.Write(name, "doomed\n")
			lines = append(lines, "*** Delete File: "+name)
		default:
			f.Write(name, "old\n"+filler)
			lines, after[name] = append(lines, "*** Update File: "+name, "-old", "+newer"), "newer\n"+filler
		}
	}
	Must(t, os.Link(f.Path(crashName(20)), f.Path("twin")))
	after["twin"] = after[crashName(20)]
	return f, envelope(lines...)["patch"].(string), f.Tree(), after
}

// killWhen starts a command and kills it as soon as the condition holds, unless it ends first.
func killWhen(t *testing.T, cmd *exec.Cmd, condition func() bool) {
	Must(t, cmd.Start())
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	for len(ended) == 0 && !condition() {
		continue
	}
	_ = cmd.Process.Kill() // it may have ended
	<-ended
}

// Where a kill falls is up to the scheduler, and the outcome must be right for any moment. The tests of package disk
// stop a transaction at each of its steps.
func TestKillsLeaveAllOldOrAllNew(t *testing.T) {
	seen := map[string]int{}
	for seed := range size(20, 500) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { seen[crash(t, rand.New(rand.NewPCG(uint64(seed), 4)))]++ })
	}
	t.Logf("the kills fell: %v", seen)
}

func crash(t *testing.T, random *rand.Rand) (moment string) {
	f, patch, before, after := crashScene(t)
	edited := func() string {
		return crashName(random.IntN(crashFiles/10)*10 + []int{0, 1, 2, 4, 5, 6, 8, 9}[random.IntN(8)])
	}
	sizeIs := func(name string, texts map[string]string) func() bool {
		return func() bool {
			info, err := os.Lstat(f.Path(name))
			return err == nil && info.Size() == int64(len(texts[name]))
		}
	}
	point := sizeIs(edited(), after)
	if staged := random.IntN(4 * crashFiles); staged < crashFiles {
		point = func() bool {
			temporary, _ := filepath.Glob(f.Path(".emend-*"))
			return len(temporary) > staged*4/5
		}
	}
	apply := f.Command("apply", "--yes")
	apply.Stdin = strings.NewReader(patch)
	killWhen(t, apply, point)

	moment = "between renames"
	if sizeIs(crashName(0), before)() {
		moment = "in staging"
	} else if sizeIs(crashName(crashFiles-1), after)() {
		moment = "after the last rename"
	}
	if victim := edited(); moment == "between renames" && random.IntN(2) == 0 {
		killWhen(t, f.Command("status"), sizeIs(min(victim, crashName(10)), before))
		if sizeIs(crashName(0), after)() {
			moment += ", and in recovery"
		}
	}
	if byHand := edited(); random.IntN(3) == 0 && byHand != crashName(20) {
		f.Write(byHand, "changed by hand\n")
		before[byHand], after[byHand] = "changed by hand\n", "changed by hand\n"
	}
	f.Call("status", Args{}).OK(t)
	if tree := f.Tree(); !maps.Equal(tree, after) {
		Equal(t, "the files, killed "+moment, tree, before)
		if _, err := os.Stat(f.Path("new")); err == nil {
			t.Fatal("the new folder stayed")
		}
	}
	journals, err := os.ReadDir(filepath.Join(f.Home, "history", "journal"))
	Equal(t, "journals", []any{len(journals), err}, []any{0, nil})
	return moment
}

func TestARunningServerRecoversBeforeItWrites(t *testing.T) {
	f, patch, before, after := crashScene(t)
	agent, apply := f.Agent(AgentOptions{}), f.Command("apply", "--yes")
	apply.Stdin = strings.NewReader(patch)
	killWhen(t, apply, func() bool { return f.Read(crashName(1)) != before[crashName(1)] })
	agent.Call("multi_edit", Batch(crashName(0), "line 9 of", "mine")).OK(t)
	for _, texts := range []map[string]string{before, after} {
		texts[crashName(0)] = strings.Replace(texts[crashName(0)], "line 9 of", "mine", 1)
	}
	if tree := f.Tree(); !maps.Equal(tree, after) {
		Equal(t, "the files", tree, before)
	}
}

// killedHooks is a turn in which one hook is killed. The user writes between any two tools, with no editor.
type killedHooks struct {
	t      *testing.T
	f      *Fixture
	victim string        // the event and its tool
	delay  time.Duration // from its start to the kill
	notes  int
}

var hookVictims = []string{
	"UserPromptSubmit ", "PreToolUse Bash", "PostToolUse Bash", "PreToolUse Edit", "PostToolUse Edit", "Stop ",
}

func (k *killedHooks) send(event, tool string, fields Args) {
	if event+" "+tool != k.victim {
		hook(k.t, k.f, event, fields)
		return
	}
	start := time.Now()
	killWhen(k.t, k.f.Hook(event, fields), func() bool { return time.Since(start) > k.delay })
}

func (k *killedHooks) tool(name string, input Args, act func()) {
	call := k.f.ToolCall(name, input)
	k.send("PreToolUse", name, call)
	act()
	k.send("PostToolUse", name, call)
}

// userWrites adds a line to a file of the user's own, and to the end of each that the agent's tools write.
func (k *killedHooks) userWrites() {
	k.notes++
	for _, name := range []string{"notes", "edited", crashName(0)} {
		k.f.Write(name, k.f.Read(name)+fmt.Sprintln("user", k.notes))
	}
}

func TestAKilledHookLosesNothingOfTheUsers(t *testing.T) {
	for seed := range size(24, 600) {
		victim := hookVictims[seed%len(hookVictims)]
		t.Run(fmt.Sprint(seed, " ", victim), func(t *testing.T) {
			killHook(t, victim, rand.New(rand.NewPCG(uint64(seed), 5)))
		})
	}
}

func killHook(t *testing.T, victim string, random *rand.Rand) {
	const written = 20
	original := "old\n" + numbered(5)
	f := NewPlain(t, "notes", "", "edited", original, "kept", "old\n", "later", "old\n")
	for i := range written {
		f.Write(crashName(i), original)
	}
	if random.IntN(2) == 0 {
		commitAll(t, f)
	}
	shellTurn(t, f, "first", "echo settled >kept")
	f.Prints("keep", "--all")
	rewriteTop := func(name string) { f.Write(name, strings.Replace(f.Read(name), "old", "agent", 1)) }

	// An idle hook shows how long one takes on this machine. One that records takes longer.
	start := time.Now()
	hook(t, f, "Stop", nil)
	k := &killedHooks{t: t, f: f, victim: victim, delay: time.Duration(random.Int64N(2 * int64(time.Since(start))))}
	k.userWrites()
	k.send("UserPromptSubmit", "", Args{"prompt": "second"})
	k.userWrites()
	k.tool("Bash", Args{"command": "make"}, func() {
		for i := range written {
			rewriteTop(crashName(i))
		}
	})
	k.userWrites()
	k.tool("Edit", single(f.Path("edited"), "old", "agent"), func() { rewriteTop("edited") })
	k.userWrites()
	k.send("Stop", "", nil)
	k.userWrites()
	shellTurn(t, f, "third", "echo agent >later")

	listed := map[string]Hunk{}
	for _, file := range f.Changes() {
		name := filepath.Base(file.FilePath)
		for _, hunk := range file.Hunks {
			if hunk.New == "agent\n" {
				listed[name] = hunk
			} else if !hunk.Unsure || name == "kept" {
				t.Fatalf("%s has the change %+v", name, hunk)
			}
		}
	}
	Equal(t, "the later turn's change", []any{listed["later"].Old, listed["later"].IsSure()}, []any{"old\n", true})
	// A tool whose first hook died may be unknown, and its writes are then the user's.
	lost := map[string]int{"PreToolUse Bash": written, "PreToolUse Edit": 1}[victim]
	if len(listed) != written+2 && len(listed) != written+2-lost {
		t.Fatalf("%d of the agent's writes are listed:\n%s", len(listed), f.Prints("changes", "--stat"))
	}
	removals := map[string]int{}
	for _, turn := range f.Turns() {
		for _, file := range turn.Files {
			removals[file.Path] += file.Removed
			if removals[file.Path] > 1 {
				t.Fatalf("the write to %s is recorded twice:\n%s", file.Path, f.Prints("history"))
			}
		}
	}

	f.Prints("revert", "--all")
	usersLines := "user 1\nuser 2\nuser 3\nuser 4\nuser 5\n"
	for _, name := range []string{"notes", "edited", crashName(0)} {
		Contains(t, name, f.Read(name), usersLines)
	}
	for name, hunk := range listed {
		Equal(t, name+" is reverted", strings.HasPrefix(f.Read(name), "old\n"), hunk.IsSure())
	}
	f.Want("kept", "settled\n")
}

func TestAKilledRewindLeavesAllOldOrAllNew(t *testing.T) {
	finished := 0
	seeds := size(12, 300)
	for seed := range seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			if killRewind(t, seed%2 == 0, rand.New(rand.NewPCG(uint64(seed), 6))) {
				finished++
			}
		})
	}
	t.Logf("%d of %d rewinds stood", finished, seeds)
}

func killRewind(t *testing.T, exact bool, random *rand.Rand) (stood bool) {
	f := NewPlain(t, "kept", "old\n", "doomed", "doomed\n", "former", numbered(3))
	for i := range crashFiles {
		f.Write(crashName(i), "old\n"+numbered(5))
	}
	shellTurn(t, f, "first", "echo settled >kept")
	f.Prints("keep", "--all")
	rewound := f.Tree()
	turn := shellTurn(t, f, "second", `for f in f??; do { echo agent; tail -n +2 $f; } >../new; cat ../new >$f; done
		rm doomed; mv former latter; mkdir folder; echo made >folder/made`)
	f.Write(crashName(7), f.Read(crashName(7))+"user\n")
	arguments := []string{"rewind", turn}
	if exact {
		arguments = append(arguments, "--exact", "--yes")
	} else {
		rewound[crashName(7)] += "user\n"
	}
	before, listed := f.Tree(), f.Prints("changes")

	staged, name := random.IntN(3*crashFiles), crashName(min(random.IntN(crashFiles*4/3), crashFiles-1))
	killWhen(t, f.Command(arguments...), func() bool {
		if staged < crashFiles {
			temporary, _ := filepath.Glob(f.Path(".emend-*"))
			return len(temporary) > staged
		}
		text, _ := f.ReadFile(name)
		return text == rewound[name]
	})
	// Either the agent or the user is the next to run emend.
	if random.IntN(2) == 0 {
		Must(t, f.Hook("UserPromptSubmit", Args{"prompt": "third"}).Run()) // it warns if it rolls back
	} else {
		f.Call("status", Args{}).OK(t)
	}
	tree := f.Tree()
	stood = maps.Equal(tree, rewound)
	rewinds := strings.Count(f.Prints("history"), ": rewind")
	if stood {
		Equal(t, "the changes and the rewinds", []any{len(f.Changes()), rewinds}, []any{0, 1})
		f.Prints("undo")
		tree = f.Tree()
	} else {
		Equal(t, "the rewinds", rewinds, 0)
	}
	Equal(t, "the files", tree, before)
	Equal(t, "the changes", f.Prints("changes"), listed)

	later := shellTurn(t, f, "fourth", "echo later >kept")
	Equal(t, "a later turn", diffLines(f.Prints("show", later)), "-settled +later")
	f.Prints(arguments...)
	Equal(t, "the files after a second rewind", f.Tree(), rewound)
	return stood
}
