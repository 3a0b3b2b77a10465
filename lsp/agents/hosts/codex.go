package hosts

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"

	"emend/lsp/command"
	"emend/lsp/policy"
)

var codex = &Host{
	Name: "codex", Title: "Codex",
	folder: func() string { return userFolder("CODEX_HOME", ".codex") },
	parts: func(folder, binary string) []part {
		const tools = "^(apply_patch|Bash|mcp__.*)$"
		hook := object{"type": "command", "command": systemHook(binary, "codex"), "timeout": hostTimeout.Seconds()}
		groups := hookGroups(hook, map[string]string{
			"UserPromptSubmit": "", "Stop": "", "PreToolUse": tools, "PostToolUse": tools,
		})
		return []part{
			sharedHooks{filepath.Join(folder, "hooks.json"), groups},
			codexServer{filepath.Join(folder, "config.toml"), binary},
		}
	},
	trust:       "In Codex, run /hooks and trust emend's four hooks. Until then it skips them without a word.",
	trusted:     codexTrusts,
	problems:    codexProblems,
	EditTools:   []string{"apply_patch"},
	OwnTools:    []string{"mcp__emend__"},
	permissions: codexPermissions,
	AddsContext: true,
}

// codexTrusts reports whether Codex has a mark of trust at the place of emend's hook for prompts.
func codexTrusts(folder string) bool {
	var config struct {
		Hooks struct{ State map[string]any }
	}
	readTOML(filepath.Join(folder, "config.toml"), &config)
	file, _ := sharedHooks{path: filepath.Join(folder, "hooks.json")}.read() // a damaged one has no hook of ours
	place := fmt.Sprintf("hooks.json:user_prompt_submit:%d:0", slices.IndexFunc(file.Hooks["UserPromptSubmit"], isOurs))
	return config.Hooks.State[filepath.Join(folder, place)] != nil ||
		config.Hooks.State[filepath.Join(policy.CanonicalOrSame(folder), place)] != nil
}

func codexProblems(folder string) []string {
	path := filepath.Join(folder, "config.toml")
	var config struct{ Features map[string]any }
	readTOML(path, &config)
	if config.Features["hooks"] == false || config.Features["codex_hooks"] == false {
		return []string{"Turn hooks on under [features] in " + path + "."}
	}
	return nil
}

// A codexProfile is the sandbox of Codex's own tools.
type codexProfile struct {
	FileSystem struct {
		Type    string       `json:"type"`
		Entries []codexEntry `json:"entries"`
	} `json:"file_system"`
}

type codexEntry struct {
	Access string `json:"access"` // read, write or deny
	Path   struct {
		Path    string `json:"path"`
		Pattern string `json:"pattern"`
		Special struct {
			Kind    string `json:"kind"`
			Subpath string `json:"subpath"`
		} `json:"value"`
	} `json:"path"`
}

// codexPermissions reads an MCP call's metadata, which comes even while the hooks are not trusted. A hook's
// event tells neither the sandbox nor plan mode, so there it reads the session's transcript.
func codexPermissions(_ string, s Situation) Permissions {
	var meta struct {
		Turn struct {
			SandboxMode string `json:"sandbox_mode"`
		} `json:"x-codex-turn-metadata"`
		Sandbox struct {
			Profile codexProfile `json:"permissionProfile"`
		} `json:"codex/sandbox-state-meta"`
	}
	var started struct {
		Payload struct {
			Mode string `json:"collaboration_mode_kind"`
		} `json:"payload"`
	}
	var context struct {
		Payload struct {
			Profile codexProfile `json:"permission_profile"`
		} `json:"payload"`
	}
	// What a later Codex spells differently is left empty.
	_ = json.Unmarshal([]byte(Encode(s.Meta)), &meta, Lenient)
	transcript := readTail(s.Transcript, transcriptTail)
	_ = json.Unmarshal(lastLineWith(transcript, `"type":"task_started"`), &started, Lenient)
	_ = json.Unmarshal(lastLineWith(transcript, `"type":"turn_context"`), &context, Lenient)

	var p Permissions
	for _, profile := range []codexProfile{meta.Sandbox.Profile, context.Payload.Profile} {
		if profile.FileSystem.Type == "restricted" {
			read, write := codexRules(profile.FileSystem.Entries, s.Cwd)
			p.Read, p.Write = append(p.Read, read), append(p.Write, write)
		}
	}
	switch {
	case s.Mode == "plan" || started.Payload.Mode == "plan":
		p.ReadOnly = "Codex is in plan mode"
	case meta.Turn.SandboxMode == "read-only":
		p.ReadOnly = "Codex's sandbox is read-only"
	}
	return p
}

// codexRules orders the entries as Codex weighs them: a deeper path wins, and a glob wins over any path.
func codexRules(entries []codexEntry, cwd string) (read, write command.FileRules) {
	special := map[string]string{
		"root": "/", "slash_tmp": "/tmp", "tmpdir": os.Getenv("TMPDIR"),
		"project_roots": cwd, "current_working_directory": cwd,
	}
	var places, globs []codexEntry
	for _, entry := range entries {
		if folder := special[entry.Path.Special.Kind]; folder != "" {
			entry.Path.Path = filepath.Join(folder, entry.Path.Special.Subpath)
		}
		if entry.Path.Pattern != "" {
			globs = append(globs, entry)
		} else if entry.Path.Path != "" {
			places = append(places, entry)
		}
	}
	slices.SortStableFunc(places, func(a, b codexEntry) int { return cmp.Compare(len(a.Path.Path), len(b.Path.Path)) })

	read, write = command.FileRules{{Pattern: everything}}, command.FileRules{{Pattern: everything}}
	for _, entry := range slices.Concat(places, globs) {
		pattern := everything
		if glob := entry.Path.Pattern; glob != "" {
			volume := filepath.VolumeName(glob)
			pattern = globPattern(volume+"/", filepath.ToSlash(glob[len(volume):]))
		} else if entry.Path.Special.Kind != "root" {
			pattern = globPattern(entry.Path.Path, "")
		}
		writable := entry.Access == "write"
		read = append(read, command.FileRule{Pattern: pattern, Allow: writable || entry.Access == "read"})
		write = append(write, command.FileRule{Pattern: pattern, Allow: writable})
	}
	return read, write
}

// transcriptTail is how far back the start of the turn is sought.
const transcriptTail = 8 << 20

func readTail(path string, size int64) []byte {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	tail := make([]byte, min(size, info.Size()))
	if _, err := file.ReadAt(tail, info.Size()-int64(len(tail))); err != nil && !errors.Is(err, io.EOF) {
		return nil
	}
	return tail
}

func lastLineWith(text []byte, phrase string) []byte {
	at := bytes.LastIndex(text, []byte(phrase))
	if at < 0 {
		return nil
	}
	line, _, _ := bytes.Cut(text[bytes.LastIndexByte(text[:at], '\n')+1:], []byte("\n"))
	return line
}
