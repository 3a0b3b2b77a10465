//go:build linux || darwin

package disk

import (
	"os"
	"runtime"
	"strings"
	"testing"

	"emend/buffers/history"
	"emend/edits"
)

// appender opens a file as a program that keeps a log does.
func (f *fixture) appender(path string) func(text string) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	must(f.t, err)
	f.t.Cleanup(func() { must(f.t, file.Close()) })
	return func(text string) {
		_, err := file.WriteString(text)
		must(f.t, err)
	}
}

func (f *fixture) wantAmongBackups(text string) {
	f.t.Helper()
	for _, data := range filesIn(f.t, f.History().Path("backups")) {
		if data == text {
			return
		}
	}
	f.t.Fatal("what the program appended is lost")
}

// wantTexts checks a text of the history, and a delta that starts from it.
func (f *fixture) wantTexts(text string) {
	f.t.Helper()
	edited, change := "x"+text, []edits.Edit{{New: "x"}}
	must(f.t, f.History().PutEdited(history.VersionOf(edited), history.VersionOf(text), change, edited))
	for _, want := range []string{text, edited} {
		f.restart()
		got, err := f.History().Text(history.VersionOf(want))
		equal(f.t, "the text", []any{got, err}, []any{want, nil})
	}
}

func TestAProgramThatAppendsSpoilsNoBackup(t *testing.T) {
	log := numbered(200)
	for _, deletes := range []bool{false, true} {
		f := newFixture(t, tree{"log": log})
		write := f.appender(f.path("log"))
		change := f.edit("log", strings.ToUpper(log))
		change.Delete = deletes
		transaction := f.stage(change)
		must(t, transaction.Commit(nil))
		write("appended\n")
		f.restart()
		f.wantContents(f.entry(transaction.ID()), 0, change.File, f.read("log"))
		f.wantTexts(log)
		f.wantAmongBackups(log + "appended\n")
		if runtime.GOOS == "linux" { // only that tells who has a file open
			public, err := os.ReadFile(transaction.BackupPath(0))
			equal(t, "the bytes at the backup's path", []any{string(public), err}, []any{log, nil})
		}
	}
}

func TestABackupThatGrowsUnnoticedIsStillRead(t *testing.T) {
	for _, log := range []string{"", "no line break", numbered(200)} {
		f := newFixture(t, tree{"log": log})
		change := f.edit("log", "edited")
		transaction := f.stage(change)
		must(t, transaction.Commit(nil))
		f.appender(transaction.BackupPath(0))("appended\n")
		f.restart()
		f.wantContents(f.entry(transaction.ID()), 0, change.File, f.read("log"))
		if strings.Contains(log, "\n") { // it is large enough to be a text too
			f.wantTexts(log)
		}
	}
}

func TestARollbackKeepsWhatWasAppended(t *testing.T) {
	files := tree{"log": "one\n", "z": "one\n"}
	f := newFixture(t, files)
	write := f.appender(f.path("log"))
	f.crash(f.stage(f.edit("log", "two\n"), f.edit("z", "two\n")), 1)
	write("appended\n")
	must(t, f.Recover())
	write("later\n")
	f.want(files)
	f.wantAmongBackups("one\nappended\nlater\n")
}
