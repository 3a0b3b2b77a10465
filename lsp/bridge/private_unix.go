//go:build unix

package bridge

import (
	"fmt"
	"io/fs"
	"os"
	"syscall"
)

// privacyProblem says what keeps a folder from being the user's alone, or nothing.
func privacyProblem(info fs.FileInfo) string {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok && int(stat.Uid) != os.Geteuid() {
		return fmt.Sprintf("belongs to another user (uid %d)", stat.Uid)
	}
	if mode := info.Mode().Perm(); mode != 0o700 {
		return fmt.Sprintf("has mode %04o instead of 0700", mode)
	}
	return ""
}
