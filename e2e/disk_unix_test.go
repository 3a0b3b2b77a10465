//go:build unix

package e2e_test

import (
	"os"
	"path/filepath"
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
	f.Call("multi_edit_files", files(Batch("twin", "3", "4"), Batch("linked", "3", "5"))).
		Refused(t, "VALIDATION_FAILED", "hard links")

	f.Call("apply_patch", envelope("*** Update File: script", "*** Move to: moved")).OK(t)
	Equal(t, "the identity after a move", identity("moved"), before)
	f.Call("apply_patch", envelope("*** Delete File: moved")).OK(t)
	f.Call("undo", Args{}).OK(t)
	Equal(t, "the identity after an undo", identity("moved"), before)

	f.Call("apply_patch", envelope("*** Update File: linked", "*** Move to: former",
		"*** Update File: moved", "*** Move to: linked")).OK(t)
	Equal(t, "the identity on a name that was freed", identity("linked"), before)
	Equal(t, "the files", f.Tree(), map[string]string{"linked": "2\n", "former": "3\n", "twin": "3\n"})
	f.Call("undo", Args{}).OK(t)
	Equal(t, "the files", f.Tree(), map[string]string{"moved": "2\n", "linked": "3\n", "twin": "3\n"})
}

func TestWhatIsNotATextFileIsRefusedAtOnce(t *testing.T) {
	t.Parallel()
	f := New(t, "binary", "a\x00b", "odd", "\xff\xfea", "folder/a", "1")
	Must(t, syscall.Mkfifo(f.Path("fifo"), 0o644))
	Must(t, os.Symlink("loop", f.Path("loop")))
	agent := f.Agent(AgentOptions{Command: f.Command("mcp", "--root", ".", "--root", "/dev")})
	for path, want := range map[string][2]string{
		"binary": {"INVALID_ENCODING", "NUL"}, "odd": {"INVALID_ENCODING", "UTF-16"},
		"folder": {"VALIDATION_FAILED", "folder"},
		"fifo":   {"VALIDATION_FAILED", "pipe"}, "/dev/null": {"VALIDATION_FAILED", "device"},
		"loop": {"VALIDATION_FAILED", "loop"},
	} {
		if path != "folder" { // which is listed
			agent.Call("read_file", Args{"file_path": f.Path(path)}).Refused(t, want[0], want[1])
		}
		agent.Call("replace_file_contents", rewrite(f.Path(path), "x")).Refused(t, want[0], want[1])
	}
	agent.Call("multi_edit", Batch(f.Path("folder/a"), "1", "\x00")).Refused(t, "INVALID_ENCODING", "NUL")
	agent.Call("replace_file_contents", rewrite(f.Path("folder/a/b"), "x")).Refused(t, "FILE_EXISTS", "is a file")
	f.Call("apply_patch", envelope("*** Add File: both/a", "+1", "*** Add File: both", "+2")).
		Refused(t, "VALIDATION_FAILED", "both a file and a folder")
}

func TestTheHistoryIsPrivate(t *testing.T) {
	t.Parallel()
	f := New(t, "a", "0")
	backup := f.Call("multi_edit", Batch("a", "0", "1")).OK(t).BackupPath
	Equal(t, "the backup's mode", stat(t, backup).Mode(), 0o600)
	Equal(t, "the history's mode", stat(t, filepath.Join(f.Home, "history")).Mode().Perm(), 0o700)
}
