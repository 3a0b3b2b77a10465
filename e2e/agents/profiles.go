package agents

import (
	"fmt"

	"emend/e2e/harness"
)

// A profile is how one agent is started, and how it spells a step.
type profile struct {
	launch func(modelURL string, script Script) launch
	spell  func(w *harness.Workspace, step Step) toolCall
}

type launch struct {
	arguments, environment []string
	files                  map[string]string // under the home folder
}

const (
	prompt = "Make the changes."
	key    = "made-up"
)

var profiles = map[string]profile{
	"claude":   {launchClaude, spellClaude},
	"codex":    {launchCodex, spellCodex},
	"gemini":   {launchGemini, spellGemini},
	"opencode": {launchOpencode, spellOpencode},
}

func choose(plan bool, planning, working string) string {
	if plan {
		return planning
	}
	return working
}

func claudeEnvironment(url string) []string {
	return []string{
		"ANTHROPIC_BASE_URL=" + url, "ANTHROPIC_API_KEY=" + key, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
	}
}

func launchClaude(url string, script Script) launch {
	permissions := object{"allow": []string{"Bash", "mcp__plugin_emend_emend"}}
	if script.Deny != "" {
		permissions["deny"] = []string{"Read(./" + script.Deny + ")"}
	}
	return launch{
		arguments:   []string{"--print", prompt, "--permission-mode", choose(script.Plan, "plan", "acceptEdits")},
		environment: claudeEnvironment(url),
		files:       map[string]string{".claude/settings.json": encode(object{"permissions": permissions})},
	}
}

func spellClaude(w *harness.Workspace, step Step) toolCall {
	switch {
	case step.Read != "":
		return toolCall{name: "Read", arguments: object{"file_path": w.Path(step.Read)}}
	case step.Edit != "":
		arguments := object{"file_path": w.Path(step.Edit), "old_string": step.Old, "new_string": step.New}
		return toolCall{name: "Edit", arguments: arguments}
	case step.Shell != "":
		return toolCall{name: "Bash", arguments: object{"command": step.Shell}}
	case step.Emend != "":
		return toolCall{name: "mcp__plugin_emend_emend__" + step.Emend, arguments: step.Args}
	}
	return toolCall{name: step.Own, arguments: step.Args}
}

// codexFlags gives the settings as flags, since config.toml is set-up's to write.
func codexFlags(url string, settings ...string) []string {
	settings = append(settings,
		`model_provider="scripted"`, "check_for_update_on_startup=false", "analytics.enabled=false",
		"features.apps=false", "sandbox_workspace_write.exclude_slash_tmp=true",
		fmt.Sprintf(`model_providers.scripted={name="scripted",base_url="%s/v1",env_key="MODEL_KEY"}`, url),
		`mcp_servers.emend.default_tools_approval_mode="approve"`,
	)
	flags := []string{"--dangerously-bypass-hook-trust"} // it stands in for the user's one visit to /hooks
	for _, setting := range settings {
		flags = append(flags, "--config", setting)
	}
	return flags
}

func launchCodex(url string, script Script) launch {
	settings := []string{fmt.Sprintf("sandbox_mode=%q", choose(script.Plan, "read-only", "workspace-write"))}
	if script.Deny != "" && !script.Plan {
		const files = `permissions.own.filesystem={":root"="read",":workspace_roots"={"."="write",%q="deny"}}`
		settings = []string{`default_permissions="own"`, fmt.Sprintf(files, script.Deny)}
	}
	arguments := append([]string{"exec", "--skip-git-repo-check"}, codexFlags(url, settings...)...)
	return launch{arguments: append(arguments, prompt), environment: []string{"MODEL_KEY=" + key}}
}

func spellCodex(w *harness.Workspace, step Step) toolCall {
	var tool string
	var input any
	switch {
	case step.Read != "":
		return spellCodex(w, Step{Shell: "cat " + step.Read})
	case step.Edit != "":
		const patch = "*** Begin Patch\n*** Update File: %s\n@@\n-%s\n+%s\n*** End Patch\n"
		tool, input = "apply_patch", fmt.Sprintf(patch, step.Edit, step.Old, step.New)
	case step.Shell != "":
		tool, input = "exec_command", object{"cmd": step.Shell, "login": false, "yield_time_ms": 30_000}
	case step.Emend != "":
		script := fmt.Sprintf("for (const block of (await tools.mcp__emend__%s(%s)).content) text(block.text)",
			step.Emend, encode(step.Args))
		return toolCall{name: "exec", script: script}
	default:
		tool, input = step.Own, step.Args
	}
	return toolCall{name: "exec", script: fmt.Sprintf("text(await tools.%s(%s))", tool, encode(input))}
}

func launchGemini(url string, script Script) launch {
	settings := object{
		"security": object{"auth": object{"selectedType": "gemini-api-key"}},
		"privacy":  object{"usageStatisticsEnabled": false},
		"general":  object{"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
	}
	policy := "[[rule]]\nmcpName = 'emend'\ntoolName = '*'\ndecision = 'allow'\npriority = 100\n"
	if script.Deny != "" {
		const rule = "[[rule]]\ntoolName = 'read_file'\nargsPattern = '%s'\ndecision = 'deny'\npriority = 200\n"
		policy += fmt.Sprintf(rule, script.Deny)
	}
	return launch{
		arguments: []string{
			"--model", "gemini-2.5-pro", "--prompt", prompt, "--approval-mode", choose(script.Plan, "plan", "yolo"),
		},
		environment: []string{
			"GOOGLE_GEMINI_BASE_URL=" + url, "GEMINI_API_KEY=" + key,
			"GEMINI_CLI_TRUST_WORKSPACE=true", "GEMINI_CLI_NO_RELAUNCH=true",
		},
		files: map[string]string{".gemini/settings.json": encode(settings), ".gemini/policies/own.toml": policy},
	}
}

func spellGemini(w *harness.Workspace, step Step) toolCall {
	switch {
	case step.Read != "":
		return toolCall{name: "read_file", arguments: object{"file_path": w.Path(step.Read)}}
	case step.Edit != "":
		return toolCall{name: "replace", arguments: object{
			"file_path": w.Path(step.Edit), "instruction": "Change a line",
			"old_string": step.Old, "new_string": step.New,
		}}
	case step.Shell != "":
		return toolCall{name: "run_shell_command", arguments: object{"command": step.Shell}}
	case step.Emend != "":
		return toolCall{name: "mcp_emend_" + step.Emend, arguments: step.Args}
	}
	return toolCall{name: step.Own, arguments: step.Args}
}

func launchOpencode(url string, script Script) launch {
	provider := object{
		"npm": "@ai-sdk/openai-compatible", "options": object{"baseURL": url + "/v1", "apiKey": key},
		"models": object{"m": object{}},
	}
	config := object{"autoupdate": false, "model": "scripted/m", "provider": object{"scripted": provider}}
	if script.Deny != "" {
		config["permission"] = object{"read": object{script.Deny: "deny"}}
	}
	// opencode fetches this package wherever it finds a plugin, unless the folder's lock file has it.
	manifest := object{"dependencies": object{"@opencode-ai/plugin": "*"}}
	return launch{
		arguments: []string{"run", "--agent", choose(script.Plan, "plan", "build"), prompt},
		environment: []string{
			"OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_LSP_DOWNLOAD=1",
			"OPENCODE_DISABLE_DEFAULT_PLUGINS=1",
		},
		files: map[string]string{
			".config/opencode/opencode.json":      encode(config),
			".config/opencode/package.json":       encode(manifest),
			".config/opencode/package-lock.json":  encode(object{"packages": object{"": manifest}}),
			".config/opencode/node_modules/.keep": "",
		},
	}
}

func spellOpencode(w *harness.Workspace, step Step) toolCall {
	switch {
	case step.Read != "":
		return toolCall{name: "read", arguments: object{"filePath": w.Path(step.Read)}}
	case step.Edit != "":
		arguments := object{"filePath": w.Path(step.Edit), "oldString": step.Old, "newString": step.New}
		return toolCall{name: "edit", arguments: arguments}
	case step.Shell != "":
		return toolCall{name: "bash", arguments: object{"command": step.Shell, "description": "Run a command"}}
	case step.Emend != "":
		return toolCall{name: "emend_" + step.Emend, arguments: step.Args}
	}
	return toolCall{name: step.Own, arguments: step.Args}
}
