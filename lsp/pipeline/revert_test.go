package pipeline_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"emend/edits"
	"emend/lsp/command"
)

func (w *world) tree() map[string]string {
	entries, err := os.ReadDir(w.root)
	w.must(err)
	tree := map[string]string{}
	for _, entry := range entries {
		tree[entry.Name()] = w.bytes(entry.Name())
	}
	return tree
}

// remove deletes a file by a patch.
func (w *world) remove(name string) reply { return w.patch("*** Delete File: " + name) }

func (w *world) revertAll() reply { return w.callAs(w.user, "revert", args{"all": true}) }

// actAtRandom has the agent edit, create, delete or move one of a few files, and says what it did.
func (w *world) actAtRandom(random *rand.Rand, serial int) string {
	names := []string{"a", "b", "c", "d"}
	name, other := names[random.IntN(len(names))], names[random.IntN(len(names))]
	switch text, action := w.bytes(name), random.IntN(4); {
	case text == missing:
		w.rewrite(name, fmt.Sprintf("x%d. y%[1]d. z%[1]d.", serial)).ok()
		return "create " + name
	case action == 0:
		w.remove(name).ok()
		return "delete " + name
	case action > 1 && w.bytes(other) == missing:
		w.move(name, other).ok()
		return "move " + name + " to " + other
	default:
		all := slices.Collect(strings.Lines(text))
		line, replacement := all[random.IntN(len(all))], fmt.Sprintf("e%d.\n", serial)
		if len(all) > 1 && random.IntN(3) == 0 {
			replacement = ""
		}
		w.edit(name, line, replacement).ok()
		return fmt.Sprintf("edit %s: %q to %q", name, line, replacement)
	}
}

func TestRevertingAllAfterAnyOperationsAndUndosGivesTheFirstFiles(t *testing.T) {
	for seed := range uint64(50) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			w, random := newWorld(t, "a", "a1. a2. a3.", "b", "b1. b2. b3."), rand.New(rand.NewPCG(seed, 0))
			trees := []map[string]string{w.tree()}
			for step := range 2 + random.IntN(7) {
				if len(trees) > 1 && random.IntN(4) == 0 {
					t.Log("undo")
					w.callAs(w.user, "undo", nil).ok()
					trees = trees[:len(trees)-1]
					w.equal("the files after an undo", w.tree(), trees[len(trees)-1])
				} else {
					t.Log(w.actAtRandom(random, step))
					trees = append(trees, w.tree())
				}
				if random.IntN(3) == 0 {
					w.callAs(w.user, "changes", nil).ok()
				}
			}
			last := w.tree()
			for range 2 {
				reverted := w.revertAll().ok()
				w.equal("the files after reverting all", w.tree(), trees[0])
				w.wantChanges()
				if !maps.Equal(last, trees[0]) {
					w.callAs(w.user, "undo", args{"transaction_id": reverted.TransactionID}).ok()
					w.equal("the files after undoing that", w.tree(), last)
				}
			}
			for range trees {
				w.callAs(w.user, "revert", args{"turn": "last"}).ok()
			}
			w.equal("the files after reverting turn by turn", w.tree(), trees[0])
		})
	}
}

func TestAnUndoneEditThatHadCancelledAnotherBringsThatChangeBack(t *testing.T) {
	w := newWorld(t, "f", "a b")
	w.edit("f", "b", "debug\nb").ok()
	w.edit("f", "debug\n", "").ok()
	w.callAs(w.user, "undo", nil).ok()
	w.wantChanges("f:2 >debug")
}

func TestTakingADeletionBackLeavesTheEarlierChangesListed(t *testing.T) {
	for name, arguments := range map[string]args{"undo": nil, "revert": {"turn": "last"}} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, "f", "a b c d")
			w.edit("f", "a\n", "", "c", "C").ok()
			w.remove("f").ok()
			w.callAs(w.user, name, arguments).ok()
			w.wantChanges("f:1 a>", "f:2 c>C")
		})
	}
}

func TestARemovalAroundAnEarlierOneIsItsOwnTurns(t *testing.T) {
	w := newWorld(t, "f", "a b c d e")
	w.edit("f", "c\n", "").ok()
	second := w.edit("f", "b\nd\n", "").ok().TransactionID
	w.equal("the turn", w.callAs(w.user, "revert", args{"turn": "last"}).ok().Turn, second)
	w.wantDisk("f", "a b d e")
}

func TestRevertingTheTurnThatTookAFormerNameDeletesThatFile(t *testing.T) {
	w := newWorld(t, "f", "a b")
	w.move("f", "g").ok()
	w.rewrite("f", "new").ok()
	w.callAs(w.user, "revert", args{"turn": "last"}).ok()
	w.equal("the files", w.tree(), map[string]string{"g": lines("a b")})
	w.callAs(w.user, "revert", args{"turn": "last"}).ok()
	w.equal("the files", w.tree(), map[string]string{"f": lines("a b")})
}

func TestAnUndoneRevertBringsBackTheAgentsChangeAsItWas(t *testing.T) {
	w := newWorld(t, "f", "a b")
	w.call("multi_edit", with(batch("f", "b", "B"), "explanation", "shout")).ok()
	w.write("f", "a B+mine")
	listed := w.callAs(w.user, "changes", nil).Changes.Files[0].Hunks[0]
	w.callAs(w.user, "revert", args{"all": true, "require_confirmation": false}).ok()
	w.callAs(w.user, "undo", nil).ok()
	again := w.callAs(w.user, "changes", nil).Changes.Files[0].Hunks[0]
	again.ID = listed.ID
	w.equal("the change", again, listed)
	w.equal("what the agent is told", w.call("take_reverted", nil).Message, "")
}

func TestChangesWithoutABackupAreListed(t *testing.T) {
	w := newWorld(t, "f", "a b c", "old", "o")
	w.call("multi_edit", with(batch("f", "a", "A"), "backup", false)).ok()
	w.call("multi_edit", with(batch("f", "c", "C"), "backup", false)).ok()
	patch := "*** Begin Patch\n*** Delete File: old\n*** End Patch\n"
	w.call("apply_patch", args{"patch": patch, "backup": false, "require_confirmation": false}).ok()
	w.wantChanges("f:1 a>A", "f:3 c>C")
	w.revertAll().refused(edits.Conflict, "no backup was kept", "Keep")
	w.callAs(w.user, "keep", args{"file_path": "old"}).ok()
	w.revertAll().ok()
	w.equal("the files", w.tree(), map[string]string{"f": lines("a b c")})
}

func TestRevertGivesBackTheBytesOfAFileThatAnotherKindReplaced(t *testing.T) {
	const binary = "\x00\x01\x02"
	for _, pair := range [][2]string{{binary, "text\n"}, {"text\n", binary}, {binary, "\x00\x03"}} {
		for _, calls := range []int{1, 2} {
			t.Run(fmt.Sprintf("%q in %d", pair, calls), func(t *testing.T) {
				w := newWorld(t)
				w.writeBytes("f", pair[0])
				w.writeBytes("g", pair[1])
				if calls == 1 {
					w.patch("*** Delete File: f", "*** Update File: g", "*** Move to: f").ok()
				} else {
					w.remove("f").ok()
					w.move("g", "f").ok()
				}
				w.revertAll().ok()
				w.equal("the files", w.tree(), map[string]string{"f": pair[0], "g": pair[1]})
				w.wantChanges()
			})
		}
	}
}

func TestAMoveIsRevertedAfterItsFormerNameHasBeenCheckedOut(t *testing.T) {
	w := newWorld(t, "f", "a b c")
	w.move("f", "g", "-a", "+A").ok()
	w.write("f", "other")
	w.revertAll().refused(edits.Conflict, "created again")
	w.write("f", "a b c")
	w.revertAll().ok()
	w.equal("the files", w.tree(), map[string]string{"f": lines("a b c")})
}

func TestAFileThatIsDroppedFromARevertDoesNotCountAsReverted(t *testing.T) {
	w := newWorld(t, "f", "a", "g", "a")
	w.edit("f", "a", "b").ok()
	w.edit("g", "a", "b").ok()
	w.write("f", "b+mine")
	w.answerWith(command.Verdict{Choice: command.Accept, Files: []command.EditedFile{{Index: 0, Dropped: true}}})
	w.equal("the hunks", w.revertAll().ok().Hunks, 1)
	w.contains(w.call("take_reverted", nil).Message, "yours in g.")
	w.wantChanges("f:1 a>b+mine")
}

func TestAMoveWithoutABackupIsReverted(t *testing.T) {
	w := newWorld(t, "f", "a")
	patch := "*** Begin Patch\n*** Update File: f\n*** Move to: g\n-a\n+A\n*** End Patch\n"
	w.call("apply_patch", args{"patch": patch, "backup": false, "require_confirmation": false}).ok()
	w.revertAll().ok()
	w.equal("the files", w.tree(), map[string]string{"f": lines("a")})
}

func TestTakingAChangeBackLeavesTheLayoutOfOtherLines(t *testing.T) {
	for name, arguments := range map[string]args{"undo": nil, "revert": {"all": true}} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, "f", "a b c")
			w.edit("f", "b", "B").ok()
			w.writeBytes("f", "a\r\nB\r\nc\r\n")
			w.callAs(w.user, name, arguments).ok()
			w.equal("the file", w.bytes("f"), "a\r\nb\r\nc\r\n")
		})
	}
	w := newWorld(t, "f.js", "a b c")
	w.edit("f.js", "b", "B").ok()
	w.write("f.js", "a B; c;")
	w.call("undo", nil).ok()
	w.wantDisk("f.js", "a b c;")
}

func TestTheDiskStaysTheBufferWithoutTypingThroughEditsUndosAndReverts(t *testing.T) {
	for seed := range uint64(30) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			w, random := newWorld(t, "f", "top. - a1. a2. a3. = end."), rand.New(rand.NewPCG(seed, 0))
			w.open("f")
			buffer, typed, saved, outside := w.buffers[w.path("f")], "top.", "top.", "end."
			for step := range 12 {
				agents := regexp.MustCompile(`a\w+\.\n`).FindAllString(buffer.Text, -1)
				switch action := random.IntN(8); {
				case action == 0:
					setText(buffer, strings.Replace(buffer.Text, typed, fmt.Sprintf("top%d.", step), 1))
					typed = fmt.Sprintf("top%d.", step)
				case action == 1:
					w.writeBytes("f", strings.Replace(w.bytes("f"), outside, fmt.Sprintf("end%d.", step), 1))
					outside = fmt.Sprintf("end%d.", step)
					w.call("read_file", args{"file_path": "f"}).ok()
				case action == 2:
					w.callAs(w.user, "undo", nil) // there may be nothing to undo
				case action == 3:
					w.callAs(w.user, "revert", args{"turn": "last"}).ok()
				case action == 4:
					w.call("save_all", nil).ok()
					saved = typed
				case len(agents) > 0:
					line, fresh := agents[random.IntN(len(agents))], fmt.Sprintf("ax%d.\n", step)
					w.edit("f", line, []string{"", fresh, line + fresh}[random.IntN(3)]).ok()
				}
				w.equal("the disk", w.bytes("f"), strings.Replace(buffer.Text, typed, saved, 1))
			}
			w.revertAll().ok()
			w.wantBuffer("f", typed+" - a1. a2. a3. = "+outside)
			w.wantDisk("f", saved+" - a1. a2. a3. = "+outside)
			w.wantChanges()
		})
	}
}
