package agents

// This file words what the model is told with the user's prompt.

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"emend/lsp/command"
	"emend/lsp/policy"
)

// contextBytes is the most that one hook tells the model.
const contextBytes = 2000

// describeEditor tells the model what it cannot learn from the disk. The commands leave out protected files.
func (h *hook) describeEditor(ctx context.Context, caller command.Caller) {
	if h.Rules.SaveOnPrompt {
		if saved := h.call(ctx, caller, "save_all", object{}); saved.Message != "" {
			h.forUser = append(h.forUser, saved.Message)
		}
	}
	// This comes first, since status would take the news too.
	if reverted := h.call(ctx, caller, "take_reverted", object{}); reverted.Success {
		h.forModel = append(h.forModel, reverted.Message)
	}
	result := h.call(ctx, caller, "status", object{"include_unsaved": true})
	name := func(path string) string {
		if relative, err := filepath.Rel(h.event.Cwd, path); err == nil {
			return relative
		}
		return path
	}
	if active := result.Status.Active; active != nil && !caller.Denies(active.FilePath) {
		h.forModel = append(h.forModel, describeActive(name(active.FilePath), active))
	}
	var names, diffs []string
	for _, buffer := range result.Status.Buffers {
		if buffer.Dirty && !caller.Denies(buffer.FilePath) {
			names = append(names, name(buffer.FilePath))
			diffs = append(diffs, "Unsaved in "+name(buffer.FilePath)+":\n"+hunksOf(buffer.Unsaved))
		}
	}
	if len(names) > 0 {
		h.forModel = append(h.forModel, "The user has unsaved typing, which your own tools do not see and which "+
			"is kept when you edit other lines, in: "+strings.Join(names, ", "))
		h.forModel = append(h.forModel, diffs[:min(len(diffs), mostDiffs)]...)
	}
	if result.Status.Editor != "" { // then it names the editors that did not answer
		h.forModel = append(h.forModel, result.Message)
	}
	for key, message := range records[string](h.history, heldKind, h.session()) {
		if h.history.Delete(heldKind, key) == nil {
			h.forModel = append(h.forModel, *message)
		}
	}
	h.forModel = slices.DeleteFunc(h.forModel, func(section string) bool { return section == "" })
}

// mostDiffs leaves each diff room to be of use.
const mostDiffs = 5

func describeActive(name string, active *command.Active) string {
	if active.Selection == "" {
		return fmt.Sprintf("The user's cursor is in %s, on line %d.", name, active.Line)
	}
	return fmt.Sprintf("The user has selected, in %s from line %d to %d:\n%s",
		name, active.Line, max(active.Line, active.EndLine), active.Selection)
}

// hunksOf drops a diff's file names.
func hunksOf(diff string) string {
	if at := strings.Index("\n"+diff, "\n@@"); at >= 0 {
		return diff[at:]
	}
	return diff
}

// fit joins the sections within contextBytes. Short ones stay whole, and the long ones share what is left.
func fit(sections []string) string {
	order := make([]int, len(sections))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return len(sections[a]) - len(sections[b]) })
	room := contextBytes
	for done, i := range order {
		text := strings.ToValidUTF8(strings.TrimRight(sections[i], "\n"), "?")
		sections[i] = cut(text, room/(len(order)-done)-1)
		room -= len(sections[i]) + 1
	}
	return cut(strings.Join(sections, "\n"), contextBytes)
}

// cut shortens a text to size bytes, and marks that it did.
func cut(text string, size int) string {
	const mark = "…"
	if len(text) <= size {
		return text
	}
	if size -= len(mark); size < 0 {
		return ""
	}
	for size > 0 && !utf8.RuneStart(text[size]) {
		size--
	}
	return text[:size] + mark
}

// headline is the start of a prompt or a command, as the explanation of a change. It holds no key.
func headline(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return cut(policy.Redact(cut(strings.TrimSpace(line), 1000)), 120)
}
