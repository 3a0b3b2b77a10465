package changes_test

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"emend/buffers/disk"
	"emend/buffers/history"
	"emend/lsp/changes"
)

// A project is files in memory, whose writes are recorded in a history of its own.
type project struct {
	*testing.T
	root, home string
	files      map[string]string
	turn       string
}

func newProject(t *testing.T, files ...string) *project {
	p := &project{T: t, root: t.TempDir(), home: t.TempDir(), files: map[string]string{}}
	for pair := range slices.Chunk(files, 2) {
		p.files[pair[0]] = text(pair[1])
	}
	return p
}

// text spells lines as words.
func text(words string) string { return strings.ReplaceAll(words, " ", "\n") + "\n" }

func words(text string) string { return strings.Join(strings.Fields(text), " ") }

func (p *project) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p *project) equal(what string, got, want any) {
	p.Helper()
	if difference := cmp.Diff(want, got); difference != "" {
		p.Fatalf("%s (-want +got):\n%s", what, difference)
	}
}

func (p *project) read(name string) *disk.File {
	path := filepath.Join(p.root, name)
	if content, exists := p.files[name]; exists {
		return disk.FromBytes(path, content, 0o644)
	}
	return &disk.File{Path: path}
}

const deleted = "(deleted)"

// write records one step, of pairs of a name and its words.
func (p *project) write(by history.Author, files ...string) {
	var writes []disk.Write
	for pair := range slices.Chunk(files, 2) {
		before := p.read(pair[0])
		p.files[pair[0]] = text(pair[1])
		if pair[1] == deleted {
			delete(p.files, pair[0])
		}
		writes = append(writes, disk.Write{Path: before.Path, Before: before, After: p.read(pair[0])})
	}
	p.record(history.Entry{Command: history.Scan, Author: by, Turn: p.turn}, writes...)
}

func (p *project) agent(files ...string) { p.write(history.ByAgent, files...) }

func (p *project) record(entry history.Entry, writes ...disk.Write) string {
	entry.Project = p.root
	id, err := disk.Open(p.home).Record(entry, writes)
	p.must(err)
	return id
}

func (p *project) prompt(words string) {
	p.turn = p.record(history.Entry{Command: history.Prompt, Explanation: words})
}

// list opens a new view each time, as a new process would.
func (p *project) list() (*changes.View, []changes.Change) {
	view, err := changes.NewTimeline(disk.Open(p.home)).Open(p.Context(), []string{p.root})
	p.must(err)
	today := map[string]changes.Current{}
	for _, path := range view.Paths() {
		today[path] = changes.Current{State: changes.StateOf(p.read(filepath.Base(path)))}
	}
	return view, view.Changes(today)
}

func spell(all []changes.Change) (lines []string) {
	for _, change := range all {
		for _, hunk := range change.Hunks {
			line := fmt.Sprintf("%s: %s>%s", filepath.Base(change.Path), words(hunk.Old), words(hunk.New))
			if hunk.MovedTo != nil || hunk.MovedFrom != nil {
				line += " moved"
			}
			lines = append(lines, line)
		}
	}
	return lines
}

func (p *project) want(want ...string) {
	p.Helper()
	_, all := p.list()
	p.equal("the changes", spell(all), want)
}

// keep keeps the first hunk of a file, and what goes with it.
func (p *project) keep(name string) string {
	view, all := p.list()
	picks := make([]changes.Pick, len(all))
	for i, change := range all {
		picks[i] = change.PickHunk("")
		if filepath.Base(change.Path) == name {
			picks[i] = change.PickHunk(change.Hunks[0].ID)
		}
	}
	lines, err := view.Lines(slices.DeleteFunc(changes.WithPartners(picks), changes.Pick.IsEmpty))
	p.must(err)
	return p.record(history.Entry{Command: "keep", Author: history.ByUser, Keeps: lines})
}

func (p *project) dropCache() { p.must(os.RemoveAll(filepath.Join(p.home, "history", "projects"))) }

func TestLookingEndsNothing(t *testing.T) {
	p := newProject(t, "f", "a b c")
	p.agent("f", "a B c")
	for _, away := range []string{"a b c", "other words", "a mine b c"} {
		p.files["f"] = text(away)
		p.list()
		delete(p.files, "f")
		p.want()
		p.files["f"] = text("a B c")
		p.want("f: b>B")
	}
}

func TestTheHalvesOfAMoveAreKeptTogether(t *testing.T) {
	const code = "func_Moved()_{ return_something }"
	p := newProject(t, "from", "a "+code+" b", "to", "package")
	p.prompt("Move it")
	p.agent("from", "a b")
	p.agent("to", "package import "+code, "from", "A b")
	p.want("from: a>A", "from: "+code+"> moved", "to: >import "+code+" moved")
	p.keep("to")
	p.want("from: a>A")
}

func TestTurnsComeTheNewestFirstWithTheirSteps(t *testing.T) {
	p := newProject(t, "f", "a")
	p.prompt("First")
	p.agent("f", "b")
	p.write(history.ByUser, "f", "mine")
	p.prompt("Second")
	p.turn = ""
	p.agent("f", "c")
	p.record(history.Entry{Command: history.Prompt, Explanation: "Third"})
	var got []string
	view, _ := p.list()
	for turn, err := range view.Turns([]string{p.root}) {
		p.must(err)
		got = append(got, fmt.Sprint(turn.Prompt, len(turn.Steps)))
	}
	p.equal("the turns", got, []string{"Third0", "1", "Second0", "First1"})
}

func TestTheCacheChangesNoAnswer(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		p := newProject(t, "f", "a b c d", "g", "e f g")
		for step := range rapid.IntRange(1, 8).Draw(r, "steps") {
			name := rapid.SampledFrom([]string{"f", "g", "h"}).Draw(r, "name")
			lines := strings.Fields(p.files[name])
			at := rapid.IntRange(0, len(lines)).Draw(r, "line")
			lines = slices.Replace(lines, at, min(at+1, len(lines)), fmt.Sprint("n", step))
			switch _, all := p.list(); rapid.IntRange(0, 4).Draw(r, "action") {
			case 0:
				p.write(history.ByUser, name, strings.Join(lines, " "))
			case 1:
				if len(all) > 0 && len(all[0].Hunks) > 0 {
					p.keep(filepath.Base(all[0].Path))
				}
			case 2:
				if p.files[name] != "" {
					p.agent(name, deleted)
				}
			default:
				p.agent(name, strings.Join(lines, " "))
			}
		}
		_, cached := p.list()
		p.dropCache()
		if _, fresh := p.list(); !slices.Equal(spell(fresh), spell(cached)) {
			r.Fatalf("cached %q, fresh %q", spell(cached), spell(fresh))
		}
	})
}

func (p *project) storedFiles() map[string][]byte {
	stored := map[string][]byte{}
	p.must(filepath.WalkDir(p.home, func(path string, entry fs.DirEntry, err error) error {
		if data, _ := os.ReadFile(path); len(data) > 0 && !entry.IsDir() {
			stored[path] = data
		}
		return err
	}))
	return stored
}

func TestNoDamageBringsAKeptChangeBack(t *testing.T) {
	p := newProject(t, "f", "a b c")
	p.agent("f", "A b C")
	p.keep("f")
	p.agent("g", "new")
	p.want("f: c>C", "g: >new")
	stored := p.storedFiles()
	harms := map[string]func([]byte) []byte{
		"emptied": func([]byte) []byte { return nil },
		"cut":     func(data []byte) []byte { return data[:len(data)/2] },
		"changed": func(data []byte) []byte { return slices.Concat(data[:len(data)-1], []byte{data[len(data)-1] ^ 1}) },
	}
	for _, path := range slices.Sorted(maps.Keys(stored)) {
		for how, harm := range harms {
			p.must(os.RemoveAll(p.home))
			for path, data := range stored {
				p.must(os.MkdirAll(filepath.Dir(path), 0o700))
				p.must(os.WriteFile(path, data, 0o600))
			}
			p.must(os.Mkdir(filepath.Join(p.home, "history", "format-3"), 0o700))
			if !strings.Contains(path, "projects") {
				p.dropCache()
			}
			p.must(os.WriteFile(path, harm(stored[path]), 0o600))
			p.files["f"] = text("mine A b C") // so that the file's own cache is read
			view, all := p.list()
			if slices.Contains(spell(all), "f: a>A") {
				t.Errorf("%s, %s: the kept change is back", path, how)
			}
			if len(spell(all)) < 2 && len(view.Damage) == 0 {
				t.Errorf("%s, %s: only %q are listed, with no word of damage", path, how, spell(all))
			}
		}
	}
}

func TestAKeepThatIsLostKeepsAllBeforeIt(t *testing.T) {
	p := newProject(t, "f", "a b c")
	p.agent("f", "A b C")
	keep := p.keep("f")
	p.agent("g", "new")
	for _, folder := range []string{"entries", "keeps"} {
		p.must(os.Truncate(filepath.Join(p.home, "history", folder, keep), 0))
	}
	view, all := p.list()
	p.equal("the changes", spell(all), []string{"g: >new"})
	p.equal("that it is said", strings.Contains(fmt.Sprint(view.Damage), "count as kept"), true)
}
