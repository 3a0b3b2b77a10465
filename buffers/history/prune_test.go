package history

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// A past adds to a history what happened a day ago, with a minute between any two things.
type past struct {
	*Store
	t   *testing.T
	now time.Time
}

func newPast(t *testing.T) *past { return &past{Open(t.TempDir()), t, time.Now().Add(-day)} }

// textSize is more than the entries of a test take together.
const textSize = 1 << 20

func large(name string) string {
	return strings.Repeat(VersionOf(name)[1:]+"\n", textSize/versionLength)
}

func (p *past) text(name string) string {
	version := put(p.t, reopen(p.Store), large(name))
	p.now = p.now.Add(time.Minute)
	must(p.t, os.Chtimes(p.Path(textsFolder, version), time.Time{}, p.now))
	return version
}

// step adds an entry that needs some texts, and whose command is the first one's name.
func (p *past) step(entry Entry, texts ...string) {
	for _, name := range texts {
		entry.Files = append(entry.Files, File{Stored: true, Disk: Disk{After: p.text(name)}})
		entry.Command = texts[0]
	}
	p.now = p.now.Add(time.Minute)
	entry.ID = idAt(p.now.UnixMicro()) + "abc"
	if len(entry.Keeps) > 0 {
		entry.ID = KeepIDAfter(entry.ID)
	}
	add(p.t, p.Store, entry)
}

func (p *past) held(names ...string) (held []string) {
	for _, name := range names {
		_, err := reopen(p.Store).Text(VersionOf(large(name)))
		if err == nil {
			held = append(held, name)
		} else if !errors.Is(err, ErrNotFound) {
			p.t.Fatal(err)
		}
	}
	return held
}

func TestEverythingExpiresButAnUnfinishedTransaction(t *testing.T) {
	s := Open(t.TempDir())
	for _, days := range []int{50, 40, 20} {
		id := KeepIDAfter(idAt(time.Now().Add(-time.Duration(days)*day).UnixMicro()) + "abc")
		journal, err := commit(s, Entry{ID: id, Command: fmt.Sprint(days)})
		must(t, errors.Join(err, os.WriteFile(s.BackupPath(id, File{}), nil, 0o600)))
		if days != 50 {
			must(t, journal.Publish(0))
		}
	}
	for _, project := range []string{"idle", "hooked", "scanned"} {
		must(t, s.AddProject(project))
		snapshot := filepath.Join(s.ProjectFolder(project), "snapshot")
		must(t, errors.Join(os.Mkdir(snapshot, 0o700), os.WriteFile(filepath.Join(snapshot, "file"), nil, 0o600)))
		for _, name := range []string{"snapshot/file", "snapshot", nameFile, ""} {
			age(t, filepath.Join(s.ProjectFolder(project), name), 40*day)
		}
	}
	must(t, errors.Join(s.AddProject("hooked"), touch(filepath.Join(s.ProjectFolder("scanned"), "snapshot", "file"))))
	s.prune(projectBudget)
	equal(t, "the entries", states(t, s.After(Cursor{})), []string{"20"})
	equal(t, "the backups and keeps", []int{len(s.items(backupsFolder)), len(s.items(keepsFolder))}, []int{2, 1})
	projects, err := s.Projects()
	equal(t, "the projects", []any{projects, err}, []any{[]string{"hooked", "scanned"}, nil})
}

func TestReadingEvictsOnlyWhatWasRead(t *testing.T) {
	p := newPast(t)
	p.step(Entry{Project: "a", Author: ByUser}, "step")
	must(t, p.Put("note", "key", 1, p.text("noted")))
	must(t, p.Put(ViewRecords, "older", 1, p.text("older view")))
	p.text("older")
	must(t, p.Put(ViewRecords, "newer", 1, p.text("newer view")))
	p.text("newer")
	p.prune(2 * textSize)
	equal(t, "the texts", p.held("step", "noted", "older view", "older", "newer view", "newer"),
		[]string{"step", "noted", "newer view", "newer"})
}

func TestAProjectOverBudgetLosesTheOlderTextsOfItsUser(t *testing.T) {
	p := newPast(t)
	p.step(Entry{Project: "other", Author: ByUser}, "other's", "shared")
	p.step(Entry{Project: "a", Author: ByUser}, "user's", "shared", "agent's")
	p.step(Entry{Project: "a", Author: Unsure}, "agent's")
	p.step(Entry{Project: "a", Command: Prompt})
	p.step(Entry{Project: "a", Author: ByGit}, "git's")
	p.step(Entry{Project: "a", Command: Prompt})
	p.step(Entry{Project: "a", Author: ByUser}, "recent", "recent too")
	for range recentPrompts - 1 {
		p.step(Entry{Project: "a", Command: Prompt})
	}
	all := []string{"other's", "shared", "user's", "agent's", "git's", "recent", "recent too"}
	entries := states(t, p.Entries())
	p.prune(7 * textSize)
	equal(t, "the texts within each budget", p.held(all...), all)
	p.prune(5 * textSize / 2)
	equal(t, "the texts", p.held(all...), []string{"other's", "shared", "agent's", "recent", "recent too"})
	equal(t, "the entries", states(t, p.Entries()), entries)
	equal(t, "the damage", p.Verify(), nil)
}

func TestOnlyAnAgentThatFillsFourBudgetsLosesSteps(t *testing.T) {
	p := newPast(t)
	p.step(Entry{Project: "other"}, "other's")
	p.step(Entry{Project: "a", Command: Prompt, Turn: "old"})
	p.step(Entry{Project: "a", Turn: "old"}, "first")
	p.step(Entry{Project: "a", Command: "keep", Keeps: []Lines{{}}})
	p.step(Entry{Project: "a", Turn: "old"}, "second")
	p.step(Entry{Project: "a", Turn: "new"}, "third")
	p.step(Entry{Project: "a", Turn: "new"}, "fourth")
	for _, c := range []struct {
		budget  int64
		entries string
	}{
		{5 * textSize / 4, "other's prompt first keep second third fourth"},
		{textSize, "other's prompt keep second third fourth"},
		{1, "other's prompt keep third fourth"},
	} {
		p.prune(c.budget)
		left := states(t, p.After(Cursor{}))
		equal(t, "the entries", strings.Join(left, " "), c.entries)
		equal(t, "the texts", len(p.held("other's", "first", "second", "third", "fourth")), len(left)-2)
	}
	equal(t, "the damage", p.Verify(), nil)
}

func TestANeededDeltaKeepsItsBase(t *testing.T) {
	p := newPast(t)
	p.step(Entry{Author: ByUser}, "base")
	_, err := p.Text(VersionOf(large("base")))
	must(t, err)
	delta := put(t, p.Store, large("base")+"\nmore")
	age(t, p.Path(textsFolder, delta), time.Hour)
	age(t, p.Path(textsFolder, p.baseOf(delta)), time.Hour)
	p.step(Entry{Files: []File{{Delta: Delta{Base: delta}}}})
	p.prune(1)
	equal(t, "the delta is held", holds(p.Store, large("base")+"\nmore"), true)
}
