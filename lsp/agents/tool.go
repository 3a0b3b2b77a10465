package agents

// This file handles the events before and after a tool.

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"emend/buffers/git"
	"emend/lsp/changes/authors"
	"emend/lsp/command"
	"emend/lsp/policy"
)

func (h *hook) beforeTool(ctx context.Context) error {
	if !h.loadTurn() { // the hooks were installed after the prompt
		if err := h.startTurn(); err != nil {
			return err
		}
	}
	input := h.event.input()
	if name, ok := h.ownTool(); ok {
		announced := h.announce(callKey(name, h.event.Input), permissionsOf(h.Host, h.event.Situation))
		_, err := h.noticeRenames(ctx, input)
		return errors.Join(announced, err)
	}
	explanation := headline(input.text("description", "instruction"))
	tool := authors.Tool{Agent: h.agent(), Call: h.event.toolKey(), Explanation: explanation}
	if slices.Contains(h.Host.EditTools, h.event.Tool) {
		tool.Explanation = cmp.Or(tool.Explanation, h.turn.Prompt)
		projects, err := h.noticeRenames(ctx, input)
		return errors.Join(err, h.noteFailure(h.recorder.BeginEdit(ctx, tool, projects)))
	}
	line := input.text("command")
	tool.Explanation = cmp.Or(tool.Explanation, headline(cmp.Or(line, h.event.Tool)))
	tool.Roots = h.projects()
	tool.UsesStash = strings.Contains(line, "stash")
	tool.PopsStash = strings.Contains(line, "stash pop")
	tool.MovedNames = movedNames(line)
	if len(tool.Roots) == 0 {
		return nil
	}
	report, err := h.recorder.BeginCommand(ctx, tool)
	return errors.Join(h.noteFailure(err), h.follow(ctx, report))
}

// noticeRenames returns the project of each file that a tool names.
func (h *hook) noticeRenames(ctx context.Context, input toolInput) (projects map[string]string, _ error) {
	paths, _ := input.files(h.event.Cwd)
	projects = h.projectsOf(paths)
	report, err := h.recorder.NoticeRenames(ctx, projects)
	return projects, errors.Join(err, h.follow(ctx, report))
}

var moveCommand = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\bmv\s[^;&|\n]+`) })

// movedNames returns the names that a shell command seems to give to each mv.
func movedNames(line string) (moves [][]string) {
	for _, move := range moveCommand().FindAllString(line, -1) {
		var names []string
		for _, word := range strings.Fields(move)[1:] {
			names = append(names, filepath.Base(strings.Trim(word, `"'`)))
		}
		moves = append(moves, names)
	}
	return moves
}

// ownTool returns the name of the event's tool if it is emend's, which records its writes by itself.
func (h *hook) ownTool() (string, bool) {
	for _, prefix := range h.Host.OwnTools {
		if name, ok := strings.CutPrefix(h.event.Tool, prefix); ok {
			return name, true
		}
	}
	return "", false
}

// projectsOf returns the project of each file that lies in one. An agent's own plans and memory do not.
func (h *hook) projectsOf(paths []string) map[string]string {
	own, projects := h.projects(), map[string]string{}
	for _, path := range paths {
		if i := slices.IndexFunc(own, func(project string) bool { return policy.Within(path, project) }); i >= 0 {
			projects[path] = own[i]
			continue
		}
		repository := git.Around(filepath.Dir(path))
		isHosts := policy.Within(path, policy.CanonicalOrSame(h.Host.Folder()))
		if repository != nil && !authors.IsTooWide(repository.Root) && !isHosts {
			projects[path] = repository.Root
		}
	}
	return projects
}

func (h *hook) afterTool(ctx context.Context) error {
	if _, ok := h.ownTool(); ok {
		return nil
	}
	h.loadTurn()
	end := authors.Ending{Session: h.session(), Call: h.event.toolKey(), Roots: h.projects()}
	if slices.Contains(h.Host.EditTools, h.event.Tool) {
		end.Input = h.editInput()
	} else {
		end.Duration = time.Duration(h.event.Duration * float64(time.Millisecond))
		end.Background = h.event.inBackground()
	}
	report, err := h.recorder.End(ctx, end)
	return errors.Join(h.noteFailure(err), h.follow(ctx, report))
}

func (h *hook) editInput() authors.Input {
	input := h.event.input()
	_, moves := input.files(h.event.Cwd)
	_, rewrites := input["content"]
	return authors.Input{
		Texts: texts(map[string]any(input)), Moves: moves, MayStray: h.Host.CorrectsPaths,
		Rewrites: rewrites || strings.Contains(input.patch(), "*** Add File: "),
		Opaque:   input.text("notebook_path") != "",
	}
}

// noteFailure keeps an error for the end of the turn, when the user is told what is not recorded.
func (h *hook) noteFailure(err error) error {
	if err == nil {
		return nil
	}
	omission := authors.Omission{Path: "what " + h.event.Tool + " wrote", Reason: "a hook failed; see `emend doctor`"}
	return errors.Join(err, h.recorder.NoteOmissions(h.agent(), authors.ProjectOf(h.event.Cwd), omission))
}

// follow brings what a scan has found into the editors, and tells the user of damage.
func (h *hook) follow(ctx context.Context, report authors.Report) error {
	for _, damage := range report.Damage {
		h.forUser = append(h.forUser, "Warning: "+damage.Error()+".")
	}
	roots := slices.Clone(h.projects())
	var files []command.OutsideWrite
	for _, write := range report.Writes {
		if !policy.Within(write.Path, roots...) {
			roots = append(roots, authors.ProjectOf(filepath.Dir(write.Path)))
		}
		files = append(files, command.OutsideWrite{
			FilePath: write.Path, MovedFrom: write.MovedFrom, Created: write.Created, Deleted: write.Deleted,
		})
	}
	if len(files) == 0 {
		return nil
	}
	open, _ := h.Router.OpenFiles(roots) // without the editors there is no buffer to bring anything into
	files = slices.DeleteFunc(files, func(file command.OutsideWrite) bool {
		return !slices.Contains(open, file.FilePath) && !slices.Contains(open, file.MovedFrom)
	})
	if len(files) == 0 {
		return nil
	}
	result := h.call(ctx, h.caller(roots...), command.FollowWrites, object{"files": files})
	switch {
	case !result.Success:
		return errors.New("a tool's writes did not reach the editor: " + result.Message)
	case result.Message != "":
		return h.tell(result.Message)
	}
	return nil
}
