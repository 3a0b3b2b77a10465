package agents

import (
	"cmp"
	_ "embed"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"emend/lsp/command"
)

//go:embed opencode.js
var opencodePlugin string

// opencode has no command hooks. Its plugin sends `emend hook` the events that the other hosts do.
var opencode = &Host{
	Name: "opencode", Title: "opencode",
	folder: func() string { return filepath.Join(userFolder("XDG_CONFIG_HOME", ".config"), "opencode") },
	parts: func(folder, binary string) []part {
		plugin := strings.Replace(opencodePlugin, `binary = "emend"`, "binary = "+strings.TrimSpace(encode(binary)), 1)
		return []part{ownFile{filepath.Join(folder, "plugins", "emend.js"), plugin}}
	},
	problems:    opencodeProblems,
	editTools:   []string{"edit", "multiedit", "write", "apply_patch", "patch"},
	ownTools:    []string{"emend_"},
	permissions: opencodePermissions,
}

func opencodeProblems(folder string) []string {
	for _, name := range []string{"opencode.json", "opencode.jsonc"} {
		var config struct {
			Servers    map[string]any `json:"mcp"`
			Permission map[string]any `json:"permission"`
		}
		file := filepath.Join(folder, name)
		readJSON(file, &config)
		if config.Servers["emend"] != nil && config.Permission["edit"] == "deny" {
			return []string{`Take "edit": "deny" out of ` + file + ": it stops emend's tools too."}
		}
	}
	return nil
}

// An opencodeRule is one of the rules that opencode has worked out for the session's agent. The last match wins.
type opencodeRule struct {
	Permission string `json:"permission"`
	Pattern    string `json:"pattern"`
	Action     string `json:"action"`
}

func opencodePermissions(_ string, e *event) permissions {
	p := permissions{
		Read:  []command.FileRules{opencodeRules(e, "read")},
		Write: []command.FileRules{opencodeRules(e, "edit")},
	}
	if e.Mode == "plan" {
		p.ReadOnly = "opencode's plan agent is at work"
	}
	return p
}

func opencodeRules(e *event, permission string) command.FileRules {
	// A pattern is absolute or starts at the worktree, and its * crosses folders.
	start := "(" + folderPrefix(canonical(cmp.Or(e.Worktree, e.Cwd))) + "|^)"
	wildcards := strings.NewReplacer(`\*`, ".*", `\?`, ".")
	var rules command.FileRules
	for _, rule := range e.Rules {
		if applies, _ := path.Match(rule.Permission, permission); applies {
			pattern := start + wildcards.Replace(regexp.QuoteMeta(filepath.ToSlash(rule.Pattern))) + "$"
			rules = append(rules, command.FileRule{Pattern: pattern, Allow: rule.Action == "allow"})
		}
	}
	return rules
}
