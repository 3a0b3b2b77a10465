package disk

import (
	"errors"
	"maps"
	"os"
	"strings"
	"testing"

	"emend/buffers/history"
)

// crash takes a transaction as far as a process that dies after placing some of its files.
func (f *fixture) crash(transaction *Transaction, placed int) {
	transaction.Committed = true
	must(f.t, transaction.writeCommit())
	for _, file := range transaction.written()[:placed] {
		must(f.t, transaction.changes[file.Disk.Slot].place())
	}
	transaction.end()
	f.restart()
}

// mixedTransaction edits, deletes, moves and creates files. One has a second name, and so is written in place.
func mixedTransaction(t *testing.T) (f *fixture, transaction *Transaction, before, after tree) {
	f = newFixture(t, tree{"a": "one\n", "doomed": "one\n", "former": "one\n", "linked": "one\n", "z": "one\n"})
	must(t, os.Link(f.path("linked"), f.path("twin")))
	before = filesIn(t, f.work)
	changes := append([]Change{f.edit("a", "two\n"), f.delete("doomed")}, f.move("former", "new/latter", "two\n")...)
	changes = append(changes, f.edit("linked", "second\n"), f.edit("z", "two\n"))
	after = tree{"a": "two\n", "new/latter": "two\n", "linked": "second\n", "twin": "second\n", "z": "two\n"}
	return f, f.stage(changes...), before, after
}

func TestACrashAtAnyStepIsRolledBack(t *testing.T) {
	for placed := -1; placed < 6; placed++ {
		f, transaction, before, _ := mixedTransaction(t)
		if placed < 0 {
			transaction.end()
		} else {
			f.crash(transaction, placed)
		}
		must(t, f.Recover())
		f.want(before)
		equal(t, "the new folder exists", Exists(f.path("new")), false)
		equal(t, "the backups", filesIn(t, f.History().Path("backups")), tree{})
		equal(t, "the entries", len(f.entries()), 0)
		f.wantNoJournal()
	}
}

func TestACrashWhileAFileIsDisplacedIsRolledBack(t *testing.T) {
	f, transaction, before, _ := mixedTransaction(t)
	f.crash(transaction, 3)
	for _, c := range transaction.changes[:3] {
		must(t, os.WriteFile(c.temporary, []byte(c.File.raw), 0o644))
	}
	must(t, f.Recover())
	f.want(before)
}

func TestACrashAfterTheLastStepStands(t *testing.T) {
	f, transaction, _, after := mixedTransaction(t)
	f.crash(transaction, 6)
	for _, c := range transaction.changes {
		must(t, remove(c.temporary)) // of those that were written in place
	}
	must(t, f.Recover())
	f.want(after)
	equal(t, "the texts", f.texts(f.entries()[0])["linked"], [2]string{"one\n", "second\n"})
}

func TestALockRecoversItsOwnFilesOnly(t *testing.T) {
	f, transaction, before, _ := mixedTransaction(t)
	f.crash(transaction, 3)
	f.lock("other")()
	equal(t, "the file", f.read("a").Text, "two\n")
	f.lock("z")()
	f.want(before)
}

func TestALivingTransactionIsNotRecovered(t *testing.T) {
	f, transaction, _, after := mixedTransaction(t)
	must(t, Open(f.home).Recover())
	must(t, transaction.Commit(nil))
	f.want(after)
}

func TestATornOverwriteIsRolledBackButAChangeByHandIsNot(t *testing.T) {
	for left, want := range (tree{"XYZbefgh": "abcdefgh", "XYZbcdefgh": "abcdefgh", "XYZ by hand": "XYZ by hand"}) {
		f := newFixture(t, tree{"a": "abcdefgh"})
		must(t, os.Link(f.path("a"), f.path("twin")))
		transaction := f.stage(f.edit("a", "XYZbcdefgh"))
		f.crash(transaction, 0)
		f.write("a", left)
		must(t, f.Recover())
		f.want(tree{"a": want, "twin": want})
		equal(t, "the backup is kept", Exists(transaction.BackupPath(0)), left == want)
	}
}

func TestAHarmedJournalLosesNoOlderText(t *testing.T) {
	for name, harm := range map[string]func(string) string{
		"cut":     func(data string) string { return data[:len(data)-5] },
		"changed": func(data string) string { return strings.Replace(data, `"committed":true`, `"committed":null`, 1) },
	} {
		f, transaction, before, _ := mixedTransaction(t)
		f.crash(transaction, 3)
		data, err := os.ReadFile(transaction.Path())
		must(t, err)
		must(t, os.WriteFile(transaction.Path(), []byte(harm(string(data))), 0o600))
		must(t, f.Recover())
		f.wantNoJournal()
		for i := range 2 {
			older, err := os.ReadFile(transaction.BackupPath(i))
			equal(t, name+": a backup", []any{string(older), err}, []any{"one\n", nil})
		}
		files := filesIn(t, f.work)
		maps.DeleteFunc(files, func(name, text string) bool { return before[name] == text })
		equal(t, name+": what differs", files, tree{"a": "two\n"})
		if name == "changed" && !errors.Is(f.entries()[0].Damage, history.ErrDamaged) {
			t.Error("the damage is not reported")
		}
	}
}

func TestAFailedRecoveryStandsInTheWayOfItsFiles(t *testing.T) {
	f, transaction, _, _ := mixedTransaction(t)
	f.crash(transaction, 3)
	must(t, os.WriteFile(transaction.BackupPath(0), []byte("damaged"), 0o600))
	_, err := f.Lock(t.Context(), []string{f.path("z")})
	refused(t, err, "WRITE_FAILED", "is damaged")
	equal(t, "the file", f.read("a").Text, "two\n")
	f.lock("other")()
}
