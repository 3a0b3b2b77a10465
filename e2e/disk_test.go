package e2e_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"emend/buffers/history/upgrade/upgradetest"
	. "emend/e2e/harness"
)

func utf16(text string, bigEndian bool) string {
	var units []byte
	for _, r := range "\ufeff" + text {
		if unit := []byte{byte(r), byte(r >> 8)}; bigEndian {
			units = append(units, unit[1], unit[0])
		} else {
			units = append(units, unit...)
		}
	}
	return string(units)
}

func TestUntouchedBytesNeverChange(t *testing.T) {
	each(t, map[string]func(string) string{
		"byte order mark": func(text string) string { return "\ufeff" + text },
		"UTF-16LE":        func(text string) string { return utf16(text, false) },
		"UTF-16BE":        func(text string) string { return utf16(text, true) },
		"Latin-1":         func(text string) string { return strings.ReplaceAll(text, "é", "\xe9") },
		"CRLF":            func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
		"mixed endings":   func(text string) string { return strings.Replace(text, "\n", "\r\n", 1) },
	}, func(t *testing.T, saved func(string) string) {
		const text = "café\nsize = 1 é\nmore\nend"
		f := New(t, "a", saved(text))
		f.Call("multi_edit", Batch("a", "size = 1", "size = 2\nnew")).OK(t)
		f.Want("a", saved("café\nsize = 2\nnew é\nmore\nend"))
		f.Call("undo", Args{}).OK(t)
		f.Want("a", saved(text))

		f.Call("apply_patch", envelope("*** Delete File: a")).OK(t)
		f.Call("undo", Args{}).OK(t)
		f.Want("a", saved(text))
		if result := f.Call("replace_file_contents", rewrite("a", text+"ing")); strings.Contains(t.Name(), "Latin") {
			result.Refused(t, "INVALID_ENCODING", "not UTF-8")
		} else {
			f.Want("a", saved(text+"ing"))
		}
	})
}

func TestBackupHasThreeForms(t *testing.T) {
	t.Parallel()
	f := New(t, "a", "0")
	next := func(n int, backup any) string {
		return f.Call("multi_edit", With(Batch("a", fmt.Sprint(n), fmt.Sprint(n+1)), "backup", backup)).OK(t).BackupPath
	}
	private := next(0, nil)
	Equal(t, "the private copy", []any{strings.HasPrefix(private, f.Home), f.Read(private)}, []any{true, "0"})
	Equal(t, "the paths", []string{next(1, true), next(2, true), next(3, false)},
		[]string{f.Path("a.bak"), f.Path("a.bak.1"), ""})
	Equal(t, "the files", f.Tree(), map[string]string{"a": "4", "a.bak": "1", "a.bak.1": "2"})
	kept, err := os.ReadDir(filepath.Dir(private))
	Equal(t, "private copies", []any{len(kept), err}, []any{3, nil})

	f.Call("undo", Args{}).OK(t)
	f.Call("undo", Args{}).OK(t)
	Equal(t, "the files", f.Tree(), map[string]string{"a": "2", "a.bak": "1", "a.bak.1": "2"})
}

func TestAMoveWithoutABackupIsUndone(t *testing.T) {
	t.Parallel()
	f := New(t, "a", "1\n2\n")
	f.Call("apply_patch", With(envelope("*** Update File: a", "*** Move to: b", "-1", "+one"), "backup", false)).OK(t)
	f.Call("undo", Args{}).OK(t)
	Equal(t, "the files", f.Tree(), map[string]string{"a": "1\n2\n"})
}

func TestProcessesLoseNoneOfEachOthersWrites(t *testing.T) {
	t.Parallel()
	f := New(t, "a", "end\n", "b", "end\n")
	var writing sync.WaitGroup
	results := make(chan *Result, 100)
	for process := range 4 {
		agent := f.Agent(AgentOptions{})
		writing.Go(func() {
			for i := range 25 {
				line := fmt.Sprintf("%d.%d\nend", process, i)
				names := []string{"a", "b", "a"}[process%2:]
				both := files(Batch(names[0], "end", line), Batch(names[1], "end", line))
				results <- agent.Call("multi_edit_files", both)
			}
		})
	}
	writing.Wait()
	for range 100 {
		(<-results).OK(t)
	}
	Equal(t, "lines", strings.Count(f.Read("a"), "\n"), 101)
	f.Want("b", f.Read("a"))
}

// The fixture was written by the first release, whose last transaction was killed between two renames.
func TestAHistoryOfFormat1IsRecoveredAndUndone(t *testing.T) {
	t.Parallel()
	f := New(t)
	upgradetest.Load(t, 1, f.Home, f.Root)
	for range 6 {
		f.Call("undo", Args{}).OK(t)
	}
	f.Call("undo", Args{}).Refused(t, "VALIDATION_FAILED", "nothing to undo")
	Equal(t, "the files", f.Tree(), map[string]string{
		"plain": "one\nkept\n", "wide": utf16("one é\r\n", false), "latin": "one\ncaf\xe9\n", "marked": "\ufeffone\n",
		"beside": "one\n", "beside.bak": "one\n", "former": "one\nmoved\n", "doomed": "doomed\n", "open": "one\n",
		"undone": "one\n", "first": "old\n", "second": "old\n",
	})
}
