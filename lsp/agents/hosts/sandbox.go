package hosts

import (
	"os"
	"path/filepath"
	"strings"

	"emend/buffers/disk"
)

// sandboxOwner names the host whose sandbox this process is in, by the variables that each one sets.
func sandboxOwner() string {
	sandbox := os.Getenv("SANDBOX")
	underGemini := os.Getenv("GEMINI_CLI") != "" || os.Getenv("GEMINI_SESSION_ID") != ""
	switch {
	case os.Getenv("CODEX_SANDBOX") != "" || os.Getenv("CODEX_SANDBOX_NETWORK_DISABLED") != "":
		return codex.Title
	case os.Getenv("SANDBOX_RUNTIME") != "":
		return claude.Title
	case strings.Contains(sandbox, "sandbox") || sandbox != "" && underGemini:
		return gemini.Title
	}
	return ""
}

// Sandboxed says why nothing may be written from this process, if a sandbox keeps it from the folder in which
// editors register. An editor may then hold unsaved text that a write would go behind.
func Sandboxed(editorsFolder string) string {
	owner := sandboxOwner()
	if owner == "" {
		return ""
	}
	// Outside a sandbox, set-up or an editor has made the folder. A read-only view of it is of no use either,
	// since the history lies beside it.
	probe, err := os.CreateTemp(filepath.Dir(editorsFolder), "probe")
	if err == nil {
		_, _ = probe.Close(), os.Remove(probe.Name())
		if disk.Exists(editorsFolder) {
			return ""
		}
	}
	return owner + "'s sandbox keeps emend from " + editorsFolder + ", so it cannot see the editors"
}
