package hosts

import (
	"cmp"
	_ "embed"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"emend/lsp/command"
	"emend/lsp/policy"
)

//go:embed opencode.js
var opencodePlugin string

// opencode has no command hooks. Its plugin sends `emend hook` the events that the other hosts do.
var opencode = &Host{
	Name: "opencode", Title: "opencode",
	folder: func() string { return filepath.Join(userFolder("XDG_CONFIG_HOME", ".config"), "opencode") },
	parts: func(folder, binary string) []part {
		plugin := strings.Replace(opencodePlugin, `binary = "emend"`, "binary = "+strings.TrimSpace(Encode(binary)), 1)
		return []part{ownFile{filepath.Join(folder, "plugins", "emend.js"), plugin}}
	},
	problems:    opencodeProblems,
	MuteAtStop:  true,
	EditTools:   []string{"edit", "multiedit", "write", "apply_patch", "patch"},
	OwnTools:    []string{"emend_"},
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

func opencodePermissions(_ string, s Situation) Permissions {
	p := Permissions{
		Read:  []command.FileRules{opencodeRules(s, "read")},
		Write: []command.FileRules{opencodeRules(s, "edit")},
	}
	if s.Mode == "plan" {
		p.ReadOnly = "opencode's plan agent is at work"
	}
	return p
}

func opencodeRules(s Situation, permission string) command.FileRules {
	// A pattern is absolute or starts at the worktree, and its * crosses folders.
	start := "(" + folderPrefix(policy.CanonicalOrSame(cmp.Or(s.Worktree, s.Cwd))) + "|^)"
	wildcards := strings.NewReplacer(`\*`, ".*", `\?`, ".")
	var rules command.FileRules
	for _, rule := range s.Rules {
		if applies, _ := path.Match(rule.Permission, permission); applies {
			pattern := start + wildcards.Replace(regexp.QuoteMeta(filepath.ToSlash(rule.Pattern))) + "$"
			rules = append(rules, command.FileRule{Pattern: pattern, Allow: rule.Action == "allow"})
		}
	}
	return rules
}
