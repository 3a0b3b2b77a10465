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
