//go:build unix

package e2e_test

import (
	"strings"
	"syscall"
	"testing"

	. "emend/e2e/harness"
)

func TestHooksDoWithoutAFrozenEditor(t *testing.T) {
	t.Parallel()
	f := NewPlain(t, "a", "1\n2\n3\n4\n")
	n := typingInA(t, f)
	n.Call("status", Args{}).OK(t)
	Must(t, n.Signal(syscall.SIGSTOP))
	sendEvent(t, f, "UserPromptSubmit", "", nil)
	ownEdit(t, f, "a", "1\n2\n3\nagent\n")
	sendEvent(t, f, "Stop", "", nil)
	Must(t, n.Signal(syscall.SIGCONT))

	Eventually(t, "the editor", func() bool { return f.Call("read_file", Args{"file_path": "a"}).Success })
	n.WantText(t, "a", "typed\n2\n3\nagent\n")
	Equal(t, "the transactions", strings.Count(f.Run("call", "history").Stdout, `"Claude Code"`), 1)
}
