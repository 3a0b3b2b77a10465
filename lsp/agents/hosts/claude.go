package hosts

import (
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"emend/lsp/command"
)

// Claude Code loads a plugin that lies in its skills folder, so set-up touches none of its settings.
var claude = &Host{
	Name: "claude", Title: "Claude Code",
	folder: func() string { return userFolder("CLAUDE_CONFIG_DIR", ".claude") },
	parts: func(folder, binary string) []part {
		const tools = "^(Edit|MultiEdit|Write|NotebookEdit|Bash|PowerShell|mcp__.*)$"
		hook := object{"type": "command", "command": posixHook(binary, "claude"), "timeout": hostTimeout.Seconds()}
		return []part{ownFolder{filepath.Join(folder, "skills", "emend"), map[string]string{
			".claude-plugin/plugin.json": Encode(object{"name": "emend", "description": description}),
			".mcp.json":                  Encode(object{"mcpServers": object{"emend": mcpServer(binary)}}),
			"hooks/hooks.json": Encode(object{"hooks": hookGroups(hook, map[string]string{
				"UserPromptSubmit": "", "Stop": "", "StopFailure": "", "SessionEnd": "",
				"PreToolUse": tools, "PostToolUse": tools, "PostToolUseFailure": tools,
			})}),
		}}}
	},
	problems:    claudeProblems,
	EditTools:   []string{"Edit", "MultiEdit", "Write", "NotebookEdit"},
	OwnTools:    []string{"mcp__plugin_emend_emend__", "mcp__emend__"},
	permissions: claudePermissions,
	AddsContext: true,
}

type claudeSettings struct {
	Permissions struct {
		Allow []string `json:"allow"`
		Ask   []string `json:"ask"`
		Deny  []string `json:"deny"`
	} `json:"permissions"`
	DisableAllHooks bool            `json:"disableAllHooks"`
	EnabledPlugins  map[string]bool `json:"enabledPlugins"`
	Servers         map[string]any  `json:"mcpServers"`

	folder string // where a rule's path with one leading slash starts
}

func readClaudeSettings(path string) claudeSettings {
	settings := claudeSettings{folder: filepath.Dir(path)}
	readJSON(path, &settings)
	return settings
}

// replacesOwnTools reports whether the user has chosen emend's edit tools in place of Claude Code's.
func (s claudeSettings) replacesOwnTools() bool {
	return slices.Contains(s.Permissions.Allow, "mcp__emend") && slices.Contains(s.Permissions.Deny, "Edit")
}

func claudeProblems(folder string) []string {
	var problems []string
	path := filepath.Join(folder, "settings.json")
	settings := readClaudeSettings(path)
	if settings.replacesOwnTools() {
		problems = append(problems, `Take "Edit" and "Write" out of "deny" in `+path+": the agent needs them.")
	}
	if settings.DisableAllHooks {
		problems = append(problems, `Take "disableAllHooks" out of `+path+": it turns off emend's hooks too.")
	}
	if enabled, listed := settings.EnabledPlugins["emend@skills-dir"]; listed && !enabled {
		problems = append(problems, "Run `claude plugin enable emend@skills-dir`: the plugin is turned off.")
	}
	if readClaudeSettings(filepath.Join(userFolder("CLAUDE_CONFIG_DIR"), ".claude.json")).Servers["emend"] != nil {
		problems = append(problems, "Run `claude mcp remove --scope user emend`: the plugin brings that server.")
	}
	return problems
}

func claudePermissions(folder string, s Situation) Permissions {
	var p Permissions
	if s.Mode == "plan" {
		p.ReadOnly = "Claude Code is in plan mode"
	}
	// In a worktree the project's rules hold for the worktree's files.
	projects := slices.Compact([]string{s.Project(), s.Root})
	for _, settings := range allClaudeSettings(folder, projects) {
		var read, write command.FileRules
		for _, rule := range slices.Concat(settings.Permissions.Deny, settings.Permissions.Ask) {
			tool, glob, _ := strings.Cut(strings.TrimSuffix(rule, ")"), "(")
			switch {
			case tool == "Read":
				read = append(read, claudeRules(glob, settings.folder, projects)...)
			case (tool == "Edit" || tool == "Write") && (glob != "" || !settings.replacesOwnTools()):
				write = append(write, claudeRules(glob, settings.folder, projects)...)
			}
		}
		p.Read, p.Write = append(p.Read, read), append(p.Write, write)
	}
	return p
}

// claudeRules translates a rule's path. Where versions of Claude Code read it differently, all readings hold.
func claudeRules(glob, settingsFolder string, projects []string) command.FileRules {
	glob, negated := strings.CutPrefix(glob, "!")
	starts := projects
	switch {
	case glob == "":
		return command.FileRules{{Pattern: everything}}
	case strings.HasPrefix(glob, "//"):
		starts = []string{"/"}
		if runtime.GOOS == "windows" { // //c/Users is C:\Users
			drive, rest, _ := strings.Cut(glob[2:], "/")
			starts, glob = []string{strings.ToUpper(drive) + `:\`}, rest
		}
	case strings.HasPrefix(glob, "~/"):
		starts, glob = []string{userHome()}, glob[2:]
	case strings.HasPrefix(glob, "/"):
		starts = append([]string{settingsFolder}, projects...)
	case !strings.HasPrefix(glob, "../"):
		glob = "**/" + strings.TrimPrefix(glob, "./")
	}
	var rules command.FileRules
	for _, start := range starts {
		rules = append(rules, command.FileRule{Pattern: globPattern(start, glob), Allow: negated})
	}
	return rules
}

var claudeManagedFolders = map[string]string{
	"linux":   "/etc/claude-code",
	"darwin":  "/Library/Application Support/ClaudeCode",
	"windows": `C:\Program Files\ClaudeCode`,
}

func allClaudeSettings(folder string, projects []string) []claudeSettings {
	managed := claudeManagedFolders[runtime.GOOS]
	paths, _ := filepath.Glob(filepath.Join(managed, "managed-settings.d", "*.json")) // the pattern is valid
	paths = append(paths, filepath.Join(managed, "managed-settings.json"), filepath.Join(folder, "settings.json"))
	for _, project := range projects {
		local := filepath.Join(project, ".claude")
		paths = append(paths, filepath.Join(local, "settings.json"), filepath.Join(local, "settings.local.json"))
	}
	// Only Linux shows another process's arguments without running a program.
	arguments, _ := os.ReadFile("/proc/" + os.Getenv("CLAUDE_PID") + "/cmdline")
	all := claudeFlags(strings.Split(string(arguments), "\x00"), projects[0])
	for _, path := range paths {
		all = append(all, readClaudeSettings(path))
	}
	return all
}

// claudeFlags returns the settings that Claude Code's command line gives.
func claudeFlags(arguments []string, project string) []claudeSettings {
	var all []claudeSettings
	var flag string
	for _, value := range arguments {
		if strings.HasPrefix(value, "-") {
			flag, value, _ = strings.Cut(value, "=")
		}
		settings := claudeSettings{folder: project}
		switch {
		case value == "":
			continue
		case flag == "--disallowedTools" || flag == "--disallowed-tools":
			settings.Permissions.Deny = regexp.MustCompile(`\w+(\([^)]*\))?`).FindAllString(value, -1)
		case flag != "--settings":
			continue
		case value[0] == '{':
			_ = json.Unmarshal([]byte(value), &settings, Lenient) // Claude Code does not start with bad JSON here
		case filepath.IsAbs(value):
			settings = readClaudeSettings(value)
		default:
			settings = readClaudeSettings(filepath.Join(project, value))
		}
		all = append(all, settings)
	}
	return all
}
