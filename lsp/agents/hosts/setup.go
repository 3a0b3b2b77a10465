package hosts

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"emend/buffers/disk"
)

const (
	description = "Brings this agent's edits into your editor's buffers, where you can keep or revert each one."

	// hostTimeout is when a host should end a hook. The hook gives up by itself well before.
	hostTimeout = 10 * time.Second
	// reviewTimeout is how long a host should wait for a tool, since a review may take ten minutes.
	reviewTimeout = 11 * time.Minute
)

// A State is how far a host is set up.
type State int

// The states.
const (
	NotSetUp State = iota
	Outdated       // by another version of emend, for a binary elsewhere, or in part
	SetUp
)

// A part is one thing that set-up puts into a host's folder.
type part interface {
	location() string
	state() State
	install() error
	remove() error
}

// Found reports whether the user has this agent.
func (h *Host) Found() bool {
	_, err := exec.LookPath(h.Name)
	return err == nil || disk.Exists(h.folder())
}

// State tells whether the host is set up to run binary.
func (h *Host) State(binary string) State {
	var states []State
	for _, p := range h.parts(h.folder(), binary) {
		states = append(states, p.state())
	}
	if states[0] != NotSetUp && slices.Min(states) != SetUp {
		return Outdated
	}
	return states[0]
}

// Install makes the host run binary for its hooks and as an MCP server, and returns where it wrote. It
// approves nothing: the host asks about emend's tools as it does about any other server's.
func (h *Host) Install(binary string) (locations []string, err error) {
	folder := h.folder()
	if !filepath.IsAbs(folder) {
		return nil, fmt.Errorf("cannot find %s's settings: %q is not an absolute path; set HOME", h.Title, folder)
	}
	for _, p := range h.parts(folder, binary) {
		if p.state() != SetUp {
			if err := p.install(); err != nil {
				return locations, err
			}
		}
		locations = append(locations, p.location())
	}
	return locations, nil
}

// Remove takes away what Install wrote, and returns where.
func (h *Host) Remove() (locations []string, err error) {
	for _, p := range h.parts(h.folder(), "") {
		if p.state() == NotSetUp {
			continue
		}
		if err := p.remove(); err == nil {
			locations = append(locations, p.location())
		} else if !errors.Is(err, errUsersOwn) {
			return locations, err
		}
	}
	return locations, nil
}

// Steps returns what is left for the user to do after Install.
func (h *Host) Steps() []string {
	if h.trust == "" {
		return h.Problems()
	}
	return append(h.Problems(), h.trust) // a changed hook must be trusted again
}

// Untrusted returns the step that the user has yet to take before the hooks run at all, or "".
func (h *Host) Untrusted() string {
	if h.trusted == nil || h.trusted(h.folder()) {
		return ""
	}
	return h.trust
}

// Problems returns what to do about the user's settings that work against emend.
func (h *Host) Problems() []string { return h.problems(h.folder()) }

func mcpServer(binary string) object { return object{"command": binary, "args": []string{"mcp"}} }

// hookGroups returns the "hooks" of a hooks.json for the events, each with the tools that it is for.
func hookGroups(hook object, matchers map[string]string) map[string][]object {
	groups := map[string][]object{}
	for event, matcher := range matchers {
		group := object{"hooks": []object{hook}}
		if matcher != "" {
			group["matcher"] = matcher
		}
		groups[event] = []object{group}
	}
	return groups
}

// posixHook is a hook's command line. It succeeds in silence even if the binary is gone or is an older one,
// since hosts take a failure for a veto.
func posixHook(binary, host string) string {
	quoted := "'" + strings.ReplaceAll(filepath.ToSlash(binary), "'", `'\''`) + "'"
	return quoted + " hook " + host + " 2>/dev/null || true"
}

// systemHook is posixHook for a host that uses PowerShell on Windows.
func systemHook(binary, host string) string {
	if runtime.GOOS != "windows" {
		return posixHook(binary, host)
	}
	return "try { & '" + strings.ReplaceAll(binary, "'", "''") + "' hook " + host + " } catch {}; exit 0"
}
