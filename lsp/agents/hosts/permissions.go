package hosts

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"emend/lsp/command"
	"emend/lsp/policy"
)

// A Situation is what a hook's event or an MCP call tells about where and how an agent is working.
type Situation struct {
	Cwd        string         `json:"cwd"`
	Mode       string         `json:"permission_mode"`
	Transcript string         `json:"transcript_path"`
	Worktree   string         `json:"worktree"`    // opencode's
	Rules      []opencodeRule `json:"permissions"` // opencode's

	Root string         `json:"-"` // the repository around Cwd, or else Cwd
	Meta map[string]any `json:"-"` // of an MCP call
}

// Project returns the folder that the host was started in. Only Claude Code's cwd ever leaves it.
func (s Situation) Project() string {
	return policy.CanonicalOrSame(cmp.Or(os.Getenv("CLAUDE_PROJECT_DIR"), s.Cwd))
}

// Permissions are what a host lets its own tools do unasked. emend's tools do no more: where the host
// would ask, they refuse, and the model turns to the tool that does ask.
type Permissions struct {
	ReadOnly    string // why nothing may be written
	Read, Write []command.FileRules
}

// Permissions reads the host's settings for a situation.
func (h *Host) Permissions(s Situation) Permissions { return h.permissions(h.folder(), s) }

// Restrict adds the permissions to what already binds the caller.
func (p Permissions) Restrict(caller *command.Caller, writes bool) {
	caller.Rules = append(caller.Rules, p.Read...)
	if writes {
		caller.Rules = append(caller.Rules, p.Write...)
	}
	if caller.ReadOnly == "" {
		caller.ReadOnly = p.ReadOnly
	}
}

// everything is the pattern that matches every file.
const everything = ""

// folderPrefix is the start of a pattern for the files under a folder.
func folderPrefix(folder string) string {
	return "^" + regexp.QuoteMeta(strings.TrimSuffix(filepath.ToSlash(folder), "/")+"/")
}

// globPattern translates a glob that starts at a folder. It covers all that a matching folder holds.
func globPattern(folder, glob string) string {
	// Files are judged by their canonical paths, so the glob's plain start must be resolved too.
	names := strings.Split(strings.Trim(glob, "/"), "/")
	for len(names) > 0 && !strings.ContainsAny(names[0], `*?[\`) {
		folder, names = filepath.Join(folder, names[0]), names[1:]
	}
	var pattern strings.Builder
	pattern.WriteString(strings.TrimSuffix(folderPrefix(policy.CanonicalOrSame(folder)), "/"))
	for _, name := range names {
		if name == "**" {
			pattern.WriteString("(/.*)?")
		} else {
			pattern.WriteString("/" + namePattern(name))
		}
	}
	return pattern.String() + "(/|$)"
}

func namePattern(glob string) string {
	var pattern strings.Builder
	for i := 0; i < len(glob); i++ {
		class, _, closed := strings.Cut(glob[i+1:], "]")
		switch {
		case glob[i] == '*':
			pattern.WriteString("[^/]*")
		case glob[i] == '?':
			pattern.WriteString("[^/]")
		case glob[i] == '[' && closed && class != "":
			i += len(class) + 1
			if class[0] == '!' {
				class = "^" + class[1:]
			}
			pattern.WriteString("[" + class + "]")
		case glob[i] == '\\' && i+1 < len(glob):
			i++
			fallthrough
		default:
			pattern.WriteString(regexp.QuoteMeta(glob[i : i+1]))
		}
	}
	return pattern.String()
}

// ignoreRules translates the lines of a file like .gitignore that lies in folder.
func ignoreRules(folder, text string) command.FileRules {
	var rules command.FileRules
	for line := range strings.Lines(text) {
		glob, negated := strings.CutPrefix(strings.TrimSpace(line), "!")
		if glob == "" || glob[0] == '#' {
			continue
		}
		if !strings.Contains(strings.TrimSuffix(glob, "/"), "/") {
			glob = "**/" + glob
		}
		rules = append(rules, command.FileRule{Pattern: globPattern(folder, glob), Allow: negated})
	}
	return rules
}
