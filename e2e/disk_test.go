//go:build unix

package e2e_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/pkg/xattr"

	. "emend/e2e/harness"
)

func stat(t *testing.T, path string) os.FileInfo {
	t.Helper()
	info, err := os.Lstat(path)
	Must(t, err)
	return info
}

func TestAFileKeepsItsIdentity(t *testing.T) {
	t.Parallel()
	f := New(t, "script", "1\n", "linked", "1\n")
	Must(t, os.Symlink("script", f.Path("symlink")))
	Must(t, os.Link(f.Path("linked"), f.Path("twin")))
	Must(t, xattr.Set(f.Path("script"), "user.colour", []byte("teal")))
	if os.Geteuid() == 0 {
		Must(t, os.Chown(f.Path("script"), 1234, 5678))
	}
	Must(t, os.Chmod(f.Path("script"), 0o750|os.ModeSetgid))
	identity := func(name string) []any {
		info := stat(t, f.Path(name))
		colour, err := xattr.Get(f.Path(name), "user.colour")
		system := info.Sys().(*syscall.Stat_t)
		return []any{info.Mode(), system.Uid, system.Gid, system.Nlink, string(colour), err == nil}
	}
	before := identity("script")

	f.Call("multi_edit_files", files(Batch("symlink", "1", "2"), Batch("linked", "1", "3"))).OK(t)
	Equal(t, "the files", f.Tree(), map[string]string{"script": "2\n", "linked": "3\n", "twin": "3\n"})
	Equal(t, "the identity", identity("script"), before)
	Equal(t, "the link", stat(t, f.Path("symlink")).Mode().Type(), os.ModeSymlink)
	f.Call("multi_edit_files", files(Batch("twin", "3", "4"), Batch("linked", "3", "5"))).Refused(t, "VALIDATION_FAILED", "hard links")

	f.Call("apply_patch", envelope("*** Update File: script", "*** Move to: moved")).OK(t)
	Equal(t, "the identity after a move", identity("moved"), before)
	f.Call("apply_patch", envelope("*** Delete File: moved")).OK(t)
	f.Call("undo", Args{}).OK(t)
	Equal(t, "the identity after an undo", identity("moved"), before)

	f.Call("apply_patch", envelope("*** Update File: linked", "*** Move to: former", "*** Update File: moved", "*** Move to: linked")).OK(t)
	Equal(t, "the identity on a name that was freed", identity("linked"), before)
	Equal(t, "the files", f.Tree(), map[string]string{"linked": "2\n", "former": "3\n", "twin": "3\n"})
	f.Call("undo", Args{}).OK(t)
	Equal(t, "the files", f.Tree(), map[string]string{"moved": "2\n", "linked": "3\n", "twin": "3\n"})
}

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

func TestWhatIsNotATextFileIsRefusedAtOnce(t *testing.T) {
	t.Parallel()
	f := New(t, "binary", "a\x00b", "odd", "\xff\xfea", "folder/a", "1")
	Must(t, syscall.Mkfifo(f.Path("fifo"), 0o644))
	Must(t, os.Symlink("loop", f.Path("loop")))
	agent := f.Agent(AgentOptions{Command: f.Command("mcp", "--root", ".", "--root", "/dev")})
	for path, want := range map[string][2]string{
		"binary": {"INVALID_ENCODING", "NUL"}, "odd": {"INVALID_ENCODING", "UTF-16"}, "folder": {"VALIDATION_FAILED", "folder"},
		"fifo": {"VALIDATION_FAILED", "pipe"}, "/dev/null": {"VALIDATION_FAILED", "device"}, "loop": {"VALIDATION_FAILED", "loop"},
	} {
		agent.Call("read_file", Args{"file_path": f.Path(path)}).Refused(t, want[0], want[1])
		agent.Call("replace_file_contents", rewrite(f.Path(path), "x")).Refused(t, want[0], want[1])
	}
	agent.Call("multi_edit", Batch(f.Path("folder/a"), "1", "\x00")).Refused(t, "INVALID_ENCODING", "NUL")
	agent.Call("replace_file_contents", rewrite(f.Path("folder/a/b"), "x")).Refused(t, "FILE_EXISTS", "is a file")
	f.Call("apply_patch", envelope("*** Add File: both/a", "+1", "*** Add File: both", "+2")).Refused(t, "VALIDATION_FAILED", "both a file and a folder")
}

func TestBackupHasThreeForms(t *testing.T) {
	t.Parallel()
	f := New(t, "a", "0")
	next := func(n int, backup any) string {
		return f.Call("multi_edit", With(Batch("a", fmt.Sprint(n), fmt.Sprint(n+1)), "backup", backup)).OK(t).BackupPath
	}
	private := next(0, nil)
	Equal(t, "the private copy", []any{strings.HasPrefix(private, f.Home), f.Read(private), stat(t, private).Mode()}, []any{true, "0", os.FileMode(0o600)})
	Equal(t, "the history's mode", stat(t, filepath.Join(f.Home, "history")).Mode().Perm(), 0o700)
	Equal(t, "the paths", []string{next(1, true), next(2, true), next(3, false)}, []string{f.Path("a.bak"), f.Path("a.bak.1"), ""})
	Equal(t, "the files", f.Tree(), map[string]string{"a": "4", "a.bak": "1", "a.bak.1": "2"})
	kept, err := os.ReadDir(filepath.Dir(private))
	Equal(t, "private copies", []any{len(kept), err}, []any{3, nil})

	f.Call("undo", Args{}).OK(t)
	f.Call("undo", Args{}).OK(t)
	Equal(t, "the files", f.Tree(), map[string]string{"a": "2", "a.bak": "1", "a.bak.1": "2"})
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
				results <- agent.Call("multi_edit_files", files(Batch(names[0], "end", line), Batch(names[1], "end", line)))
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
