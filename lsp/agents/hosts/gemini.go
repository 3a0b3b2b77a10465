package hosts

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"emend/buffers/disk"
	"emend/lsp/command"
)

var gemini = &Host{
	Name: "gemini", Title: "Gemini CLI",
	folder: func() string { return filepath.Join(userFolder("GEMINI_CLI_HOME"), ".gemini") },
	parts: func(folder, binary string) []part {
		const tools = "^(replace|write_file|run_shell_command|mcp_.*)$"
		hook := object{
			"type": "command", "name": "emend", "command": systemHook(binary, "gemini"),
			"timeout": hostTimeout.Milliseconds(),
		}
		server := mcpServer(binary)
		server["timeout"] = reviewTimeout.Milliseconds()
		return []part{ownFolder{filepath.Join(folder, "extensions", "emend"), map[string]string{
			"gemini-extension.json": Encode(object{
				"name": "emend", "version": "1.0.0", "description": description, "mcpServers": object{"emend": server},
			}),
			"hooks/hooks.json": Encode(object{"hooks": hookGroups(hook, map[string]string{
				"BeforeAgent": "", "AfterAgent": "", "BeforeTool": tools, "AfterTool": tools,
			})}),
			"policies/plan.toml": geminiPlanPolicy(),
		}}}
	},
	problems:      geminiProblems,
	CorrectsPaths: true,
	EditTools:     []string{"replace", "write_file"},
	OwnTools:      []string{"mcp_emend_"},
	permissions:   geminiPermissions,
}

// geminiPlanPolicy leaves plan mode to Gemini CLI's own policy engine, since no event tells the mode.
func geminiPlanPolicy() string {
	var writers []string
	for _, tool := range command.For(command.Agents) {
		if !tool.ReadOnly {
			writers = append(writers, tool.Name)
		}
	}
	return fmt.Sprintf(`# In plan mode emend's tools write nothing.
# A rule here would lose to the user's approval of a tool. A safety checker runs after every rule,
# and one that does not exist denies the call.
[[safety_checker]]
mcpName = "emend"
toolName = %s
modes = ["plan"]
checker = { type = "external", name = "emend-writes-nothing-in-plan-mode" }
`, Encode(writers))
}

// geminiReplacement is the policy with which a user chooses emend's edit tools in place of Gemini CLI's.
const geminiReplacement = "emend.toml"

func geminiProblems(folder string) []string {
	var problems []string
	if path := filepath.Join(folder, "policies", geminiReplacement); disk.Exists(path) {
		problems = append(problems, "Delete "+path+": Gemini CLI needs its own tools.")
	}
	var settings struct {
		Servers map[string]any `json:"mcpServers"`
		Hooks   map[string]any `json:"hooksConfig"`
	}
	path := filepath.Join(folder, "settings.json")
	readJSON(path, &settings)
	if settings.Servers["emend"] != nil {
		problems = append(problems, `Take "emend" out of "mcpServers" in `+path+": the extension brings that server.")
	}
	if settings.Hooks["enabled"] == false {
		problems = append(problems, `Turn on "hooksConfig" in `+path+": emend's hooks do not run.")
	}
	return problems
}

type geminiRule struct {
	ToolName    any // one, or a list
	McpName     string
	ArgsPattern string
	Decision    string
	Priority    int
	Modes       []string
}

// covers reports whether the rule is about files for one of the tools. One that only asks about a whole
// tool is not: Gemini CLI asks about emend's tools too.
func (r geminiRule) covers(tools ...string) bool {
	onlyInPlanMode := slices.Equal(r.Modes, []string{"plan"})
	if r.McpName != "" || onlyInPlanMode || r.ArgsPattern == "" && r.Decision == "ask_user" {
		return false
	}
	names, isList := r.ToolName.([]any)
	if !isList {
		names = []any{r.ToolName}
	}
	return slices.ContainsFunc(tools, func(tool string) bool { return slices.Contains(names, any(tool)) }) ||
		r.ArgsPattern != "" && slices.Contains(names, "*")
}

var geminiAdminFolders = map[string]string{
	"linux":   "/etc/gemini-cli",
	"darwin":  "/Library/Application Support/GeminiCli",
	"windows": `C:\ProgramData\gemini-cli`,
}

func geminiPermissions(folder string, s Situation) Permissions {
	var read, write command.FileRules
	for _, rule := range slices.Concat(geminiPolicy(folder), geminiPolicy(geminiAdminFolders[runtime.GOOS])) {
		// The pattern is for a call's arguments, which Gemini CLI spells like this.
		translated := command.FileRule{
			Pattern: rule.ArgsPattern, Format: "{\x00\"file_path\":\"%s\"\x00}", Allow: rule.Decision == "allow",
		}
		if rule.covers("read_file") {
			read = append(read, translated)
		}
		if rule.covers("replace", "write_file") {
			write = append(write, translated)
		}
	}
	ignored, _ := os.ReadFile(filepath.Join(s.Cwd, ".geminiignore")) // most projects have none
	return Permissions{
		Read:  []command.FileRules{read, ignoreRules(s.Cwd, string(ignored))},
		Write: []command.FileRules{write},
	}
}

// geminiPolicy returns the rules under a folder, the strongest last.
func geminiPolicy(folder string) []geminiRule {
	var rules []geminiRule
	entries, _ := os.ReadDir(filepath.Join(folder, "policies")) // most users have none
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".toml" && entry.Name() != geminiReplacement {
			var file struct{ Rule []geminiRule }
			readTOML(filepath.Join(folder, "policies", entry.Name()), &file)
			rules = append(rules, file.Rule...)
		}
	}
	slices.SortStableFunc(rules, func(a, b geminiRule) int { return cmp.Compare(a.Priority, b.Priority) })
	return rules
}
