package hosts

// This file holds the parts that lie in Codex's own files, among the user's settings.

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/pelletier/go-toml/v2"

	"emend/edits"
	"emend/lsp/policy"
)

// readShared reads a file that is about to be rewritten, where only a missing one may count as empty.
func readShared(path string) (string, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return string(data), err
}

func damaged(path string, err error) error {
	return fmt.Errorf("%s is left as it is, since it cannot be read: %w", path, err)
}

// sharedHooks are emend's groups in the user's hooks.json.
type sharedHooks struct {
	path   string
	groups map[string][]object
}

type hooksFile struct {
	Hooks map[string][]object `json:"hooks"`
	Rest  object              `json:",embed"`
}

func (h sharedHooks) location() string { return h.path }

func (h sharedHooks) read() (file hooksFile, err error) {
	text, err := readShared(h.path)
	if text = strings.TrimPrefix(text, byteOrderMark); err == nil && strings.TrimSpace(text) != "" {
		err = json.Unmarshal([]byte(text), &file)
	}
	if err != nil {
		return file, damaged(h.path, err)
	}
	if file.Hooks == nil {
		file.Hooks = map[string][]object{}
	}
	return file, nil
}

// isOurs accepts a group whose only hook is emend's, wherever the binary was.
func isOurs(group object) bool {
	hooks, _ := group["hooks"].([]any)
	return len(hooks) == 1 && strings.Contains(Encode(hooks[0]), "' hook codex ")
}

func (h sharedHooks) state() State {
	file, _ := h.read() // install reports what is wrong with it
	ours := map[string][]object{}
	for event, groups := range file.Hooks {
		if i := slices.IndexFunc(groups, isOurs); i >= 0 {
			ours[event] = groups[i : i+1]
		}
	}
	switch {
	case len(ours) == 0:
		return NotSetUp
	case Encode(ours) != Encode(h.groups):
		return Outdated
	}
	return SetUp
}

func (h sharedHooks) install() error {
	file, err := h.read()
	if err != nil {
		return err
	}
	for event, ours := range h.groups {
		// Codex trusts a hook by its place in the list, so the user's own must not move.
		if i := slices.IndexFunc(file.Hooks[event], isOurs); i >= 0 {
			file.Hooks[event][i] = ours[0]
		} else {
			file.Hooks[event] = append(file.Hooks[event], ours[0])
		}
	}
	return writeText(h.path, Encode(file))
}

func (h sharedHooks) remove() error {
	file, err := h.read()
	if err != nil {
		return err
	}
	for event, groups := range file.Hooks {
		file.Hooks[event] = slices.DeleteFunc(groups, isOurs)
	}
	maps.DeleteFunc(file.Hooks, func(_ string, groups []object) bool { return len(groups) == 0 })
	if len(file.Hooks)+len(file.Rest) == 0 && policy.CanonicalOrSame(h.path) == h.path {
		return os.Remove(h.path)
	}
	return writeText(h.path, Encode(file))
}

// A codexServer is emend's table in config.toml. The file is edited as text, to keep its comments.
type codexServer struct{ path, binary string }

func (s codexServer) location() string { return s.path }

// commandLine is the one line that set-up keeps up to date. The others are the user's to change.
func (s codexServer) commandLine() string {
	return "command = " + strings.TrimSpace(Encode(s.binary)) + " # " + signature
}

// splitConfig parses the file into emend's table and all else.
func splitConfig(text string) (server any, rest object, err error) {
	rest = object{}
	err = toml.Unmarshal([]byte(strings.TrimPrefix(text, byteOrderMark)), &rest)
	servers, _ := rest["mcp_servers"].(object)
	server = servers["emend"]
	delete(servers, "emend")
	if len(servers) == 0 {
		delete(rest, "mcp_servers")
	}
	return server, rest, err
}

func (s codexServer) state() State {
	text := readText(s.path)
	server, _, _ := splitConfig(text)
	switch {
	case server == nil:
		return NotSetUp
	case strings.Contains(text, signature) && !strings.Contains(text, s.commandLine()):
		return Outdated
	}
	return SetUp // a table that the user wrote is as good as ours
}

func (s codexServer) install() error {
	return s.rewrite(func(text string) string {
		if line := regexp.MustCompile(`(?m)^command = .* # ` + signature); line.MatchString(text) {
			return line.ReplaceAllLiteralString(text, s.commandLine())
		}
		// Codex passes on to a server only the variables that are listed.
		table := fmt.Sprintf("\n[mcp_servers.emend]\n%s\nargs = [\"mcp\"]\n"+
			"env_vars = [\"EMEND_HOME\", \"EMEND_EDITOR\"]\ntool_timeout_sec = %.0f\n",
			s.commandLine(), reviewTimeout.Seconds())
		return text + edits.WithLineEnding(table, edits.LineEnding(text))
	})
}

func (s codexServer) remove() error {
	if !strings.Contains(readText(s.path), signature) {
		return errUsersOwn
	}
	// A table runs to its last key; a comment after that belongs to what follows.
	tables := regexp.MustCompile(`(?m)(\r?\n)?^\[mcp_servers\.emend[].].*\n?((^\s*(#.*)?\n)*^[ \t]*[^[#\s].*\n?)*`)
	return s.rewrite(func(text string) string {
		return tables.ReplaceAllStringFunc(text, func(table string) string {
			before, _, _ := strings.Cut(text, table)
			if before == "" || strings.HasSuffix(before, "\n") || strings.HasSuffix(text, table) {
				return ""
			}
			return edits.LineEnding(text) // the line break before the table also ended a line
		})
	})
}

// errUsersOwn reports that a part was written by the user, and stays.
var errUsersOwn = errors.New("the user's own")

// rewrite writes the edited file only if every other setting reads as it did.
func (s codexServer) rewrite(edit func(text string) string) error {
	text, err := readShared(s.path)
	_, before, invalid := splitConfig(text)
	if err = errors.Join(err, invalid); err != nil {
		return damaged(s.path, err)
	}
	edited := edit(text)
	if _, after, err := splitConfig(edited); err != nil || !reflect.DeepEqual(before, after) {
		return fmt.Errorf("%s is left as it is, since its mcp_servers are not plain tables; edit it by hand: "+
			`the server "emend" has command = %q and args = ["mcp"]`, s.path, s.binary)
	}
	return writeText(s.path, edited)
}
