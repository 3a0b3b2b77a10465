//go:build linux || darwin

package disk

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"emend/buffers/history"
	"emend/edits"
)

// In the trees of these tests, a text that starts with linkTo is a link, and a name that ends in a slash is a folder.
const linkTo = "-> "

func newShapedFixture(t *testing.T, shape tree) *fixture {
	f := newFixture(t, nil)
	for name, text := range shape {
		must(t, os.MkdirAll(f.path(filepath.Dir(name)), 0o750))
		if target, isLink := strings.CutPrefix(text, linkTo); isLink {
			must(t, os.Symlink(target, f.path(name)))
		} else if !strings.HasSuffix(name, "/") {
			f.write(name, text)
		}
	}
	return f
}

func (f *fixture) readEntry(name string) *File {
	file, err := ReadEntry(f.path(name), anySize)
	must(f.t, err)
	return file
}

// shape describes everything in the fixture's folder, with its mode.
func (f *fixture) shape() tree {
	shape := tree{}
	must(f.t, fs.WalkDir(os.DirFS(f.work), ".", func(name string, entry fs.DirEntry, err error) error {
		must(f.t, err)
		info, err := entry.Info()
		must(f.t, err)
		shape[name] = fmt.Sprint(modeOf(info), " ", f.readEntry(name).Bytes())
		return nil
	}))
	return shape
}

// become returns the change that gives a path the state that a tree's text describes.
func (f *fixture) become(name, text string) Change {
	mode := fs.FileMode(0o640)
	target, isLink := strings.CutPrefix(text, linkTo)
	if isLink {
		mode = LinkMode
	}
	return Change{File: f.readEntry(name), From: FromBytes(f.path(name), target, mode)}
}

func (f *fixture) remove(name string) Change { return Change{File: f.readEntry(name), Delete: true} }

// A reshaping is a transaction that changes more than the bytes of files.
type reshaping struct {
	before  tree
	changes func(*fixture) []Change
	after   []string // the names of all that is there
}

var reshapings = map[string]reshaping{
	"links": {
		tree{
			"doomed": linkTo + "nowhere", "turned": linkTo + "file", "former": linkTo + "file", "file": "same",
			"link": linkTo + "same",
		},
		func(f *fixture) []Change {
			former := f.remove("former")
			return []Change{
				f.remove("doomed"), f.become("turned", linkTo+"\xef\xbb\xbfother"),
				f.become("new/link", linkTo+"../file"),
				former, {File: f.readEntry("latter"), From: former.File},
				f.become("file", linkTo+"same"), f.become("link", "same"),
			}
		},
		[]string{".", "file", "latter", "link", "new", "new/link", "turned"},
	},
	"a folder becomes a file": {
		tree{"b/init": "one\n", "b/deep/more": "two\n", "b/empty/": "", "z": "one\n"},
		func(f *fixture) []Change {
			return []Change{f.become("b", "file\n"), f.remove("b/init"), f.remove("b/deep/more"), f.edit("z", "two\n")}
		},
		[]string{".", "b", "z"},
	},
	"an empty folder becomes a file": {
		tree{"b/empty/": ""},
		func(f *fixture) []Change { return []Change{f.become("b", "file\n")} },
		[]string{".", "b"},
	},
	"a file becomes a folder": {
		tree{"b": "one\n", "z": "one\n"},
		func(f *fixture) []Change {
			former := f.remove("b")
			return []Change{
				{File: f.readEntry("b/init"), From: former.File}, f.become("b/deep/more", "two\n"), former,
				f.edit("z", "two\n"),
			}
		},
		[]string{".", "b", "b/deep", "b/deep/more", "b/init", "z"},
	},
	"a folder becomes a link to its like": {
		tree{"b/init": "one\n", "other/init": "one\n"},
		func(f *fixture) []Change { return []Change{f.become("b", linkTo+"other"), f.remove("b/init")} },
		[]string{".", "b", "other", "other/init"},
	},
	"a link becomes a folder like its target": {
		tree{"b": linkTo + "other", "other/init": "one\n", "other/deep/": ""},
		func(f *fixture) []Change {
			return []Change{f.become("b/init", "one\n"), f.become("b/deep/more", "two\n"), f.remove("b")}
		},
		[]string{".", "b", "b/deep", "b/deep/more", "b/init", "other", "other/deep", "other/init"},
	},
}

func TestLinksAndFoldersAreWrittenReadBackAndRestored(t *testing.T) {
	for name, test := range reshapings {
		t.Run(name, func(t *testing.T) {
			f := newShapedFixture(t, test.before)
			changes := test.changes(f)
			entry := f.commit(changes)
			equal(t, "the names", slices.Sorted(maps.Keys(f.shape())), test.after)
			f.restart()
			var back []Change
			for i, change := range changes {
				now, err := ReadEntry(change.File.Path, anySize)
				must(t, err)
				if change.From != nil {
					equal(t, "the new state", stateOf(now), stateOf(change.From))
				}
				f.wantContents(entry, i, change.File, now)
				before, _ := f.contents(entry, i)
				back = append(back, Change{File: now, From: before, Delete: !before.Exists})
			}
			f.commit(back)
			for _, change := range changes {
				now, err := ReadEntry(change.File.Path, anySize)
				must(t, err)
				equal(t, "the restored state", stateOf(now), stateOf(change.File))
			}
		})
	}
}

func TestLinksAndFoldersAreRolledBackAfterACrash(t *testing.T) {
	for name, test := range reshapings {
		for placed := range len(test.changes(newShapedFixture(t, test.before))) {
			f := newShapedFixture(t, test.before)
			before := f.shape()
			f.crash(f.stage(test.changes(f)...), placed)
			must(t, f.Recover())
			equal(t, fmt.Sprint(name, " after ", placed), f.shape(), before)
			f.wantNoJournal()
		}
	}
}

func TestWhatIsInTheWayIsNamed(t *testing.T) {
	f := newShapedFixture(t, tree{"b/init": "1", "b/deep/mine": linkTo + "nowhere", "c": "1", "empty/": ""})
	before := f.shape()
	for words, changes := range map[string][]Change{
		"holds " + f.path("b/deep/mine"): {f.remove("b/init"), f.become("b", "2")},
		f.path("c") + " is a file":       {f.become("c/deep/init", "2")},
	} {
		refused(t, Check(changes), edits.FileExists, words)
		_, err := f.Stage(history.Entry{}, changes)
		refused(t, err, edits.FileExists, words)
	}
	_, err := f.Stage(history.Entry{}, []Change{f.become("empty", "2"), f.become("empty/a", "2")})
	refused(t, err, edits.ValidationFailed, "both a file and a folder")
	equal(t, "the files", f.shape(), before)
}

func TestOnlyReadEntryGivesLinksAndClearsTheWay(t *testing.T) {
	f := newShapedFixture(t, tree{"b": "1", "link": linkTo + "b"})
	refused(t, Check([]Change{f.delete("b"), f.edit("b/init", "2")}), edits.FileExists, "is a file")
	_, err := ReadAny(f.path("link"), anySize)
	refused(t, err, edits.ValidationFailed, "symbolic link")
}

func TestAFileThatAppearsInAFolderKeepsItThere(t *testing.T) {
	test := reshapings["a folder becomes a file"]
	f := newShapedFixture(t, test.before)
	want := f.shape()
	transaction := f.stage(test.changes(f)...)
	f.write("b/empty/mine", "by hand")
	want["b/empty/mine"] = f.shape()["b/empty/mine"]
	equal(t, "the commit is overtaken", errors.Is(transaction.Commit(nil), ErrChanged), true)
	equal(t, "the files", f.shape(), want)
}

func TestALinkThatIsTurnedMeanwhileIsKept(t *testing.T) {
	f := newShapedFixture(t, tree{"link": linkTo + "one"})
	transaction := f.stage(f.become("link", linkTo+"two"))
	must(t, errors.Join(os.Remove(f.path("link")), os.Symlink("own", f.path("link"))))
	equal(t, "the commit is overtaken", errors.Is(transaction.Commit(nil), ErrChanged), true)
	equal(t, "the target", f.readEntry("link").Text, "own")
}
