package agents

// This file notes the files as they are before a tool.

import (
	"cmp"
	"context"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"emend/buffers/disk"
	"emend/lsp/policy"
)

const (
	// toolPatience is how long a tool that has had no event after it is taken to be still at work.
	toolPatience = 10 * time.Minute
	// noteBytes bounds what is read around one shell command, and commandFileBytes one file of that, since a
	// project may hold large untracked data.
	noteBytes        = 32 << 20
	commandFileBytes = 4 << 20
)

// A note is the state of the files before one tool call.
type note struct {
	Session, Turn string
	Time          time.Time
	Seq           int64 // of the history's newest entry
	Roots         []string
	Explanation   string
	Command       string // "" for an edit tool
	Files         map[string]notedFile
	Moves         map[string]string // that a patch asks for: the new name → the old
	Git           *notedGit         // set if git knows what all other files were
	Checked       bool              // its writes so far have been recorded
}

type notedGit struct {
	Repository repository
	Head       string
	Ignored    []string
	Unmerged   bool
}

// A notedFile has a Version, is Missing or, with neither, is one whose changes are not recorded.
type notedFile struct {
	Stamp    stamp
	Missing  bool          `json:",omitzero"`
	Version  string        `json:",omitzero"`
	Encoding disk.Encoding `json:",omitzero"`
	Mode     fs.FileMode   `json:",omitzero"`
}

// A stamp changes when a file is written, unless that is within one tick of the file system's clock.
type stamp struct{ Size, Modified int64 }

// clockTick is the coarsest of common file systems.
const clockTick = 2 * time.Second

func stampOf(path string) stamp {
	info, err := os.Lstat(path)
	if err != nil {
		return stamp{}
	}
	return stamp{info.Size(), info.ModTime().UnixNano()}
}

func (h *hook) noteKey() string { return h.session() + " " + h.event.toolKey() }

func (h *hook) putNote(kind, key string, n *note) error {
	var versions []string
	for _, file := range n.Files {
		if file.Version != "" {
			versions = append(versions, file.Version)
		}
	}
	return h.history.Put(kind, key, n, versions...)
}

func (h *hook) takeNote(ctx context.Context) (err error) {
	n := &note{Session: h.session(), Turn: h.turn.ID, Time: time.Now(), Files: map[string]notedFile{}}
	if n.Seq, err = h.history.Latest(); err != nil {
		return err
	}
	input := h.event.input()
	n.Explanation = headline(input.text("description", "instruction"))
	if slices.Contains(h.Host.EditTools, h.event.Tool) {
		n.Explanation = cmp.Or(n.Explanation, h.turn.Prompt)
		var paths []string
		paths, n.Moves = input.files(h.event.Cwd)
		err = h.noteNamed(ctx, n, paths)
	} else {
		n.Command = cut(cmp.Or(input.text("command"), h.event.Tool+" "+string(h.event.Input)), 4096)
		n.Explanation = cmp.Or(n.Explanation, headline(cmp.Or(input.text("command"), h.event.Tool)))
		err = h.noteAll(ctx, n)
	}
	if err != nil || len(n.Files) == 0 && n.Git == nil {
		return err
	}
	return h.putNote(noteKind, h.noteKey(), n)
}

// noteNamed notes the files that an edit tool names, if they lie in a project. An agent's own plans and memory do not.
func (h *hook) noteNamed(ctx context.Context, n *note, paths []string) error {
	projects := slices.DeleteFunc([]string{rootOf(h.event.Cwd), h.event.Project()}, isTooWide)
	for _, path := range paths {
		root := string(repositoryOf(filepath.Dir(path)))
		if i := slices.IndexFunc(projects, func(project string) bool { return policy.Within(path, project) }); i >= 0 {
			root = projects[i]
		} else if policy.Within(path, policy.CanonicalOrSame(h.Host.Folder())) {
			continue
		}
		if root != "" && !slices.Contains(n.Roots, root) {
			n.Roots = append(n.Roots, root)
		}
	}
	paths = slices.DeleteFunc(paths, func(path string) bool { return !reachable(h.Rules, n.Roots, path) })
	return h.noteFiles(n, paths, ignored(ctx, paths), h.Rules.Limits.FileBytes)
}

// noteAll notes what a shell command may change: the open files, and those that differ from git's HEAD.
func (h *hook) noteAll(ctx context.Context, n *note) error {
	root := rootOf(h.event.Cwd)
	if isTooWide(root) {
		return nil
	}
	n.Roots = []string{root}
	var changed []string
	repo := repositoryOf(root)
	if repo != "" && h.mayAsk(ctx, repo) {
		if status, err := repo.status(ctx); err == nil {
			n.Git = &notedGit{repo, status.head, status.ignored, status.unmerged}
			changed = slices.Sorted(maps.Keys(status.changed))
		} else if err := NoteFailure(h.Rules.Home, h.Host, err); err != nil {
			return err
		}
	}
	open, _ := h.Router.OpenFiles(n.Roots) // without the editors, git's files are still worth noting
	// git has the text of the other open files, except in a submodule.
	unknown := slices.DeleteFunc(open, func(path string) bool {
		return n.Git != nil && repositoryOf(filepath.Dir(path)) == repo
	})
	if len(changed) < manyFiles {
		return h.noteFiles(n, slices.Concat(unknown, changed), ignored(ctx, unknown), commandFileBytes)
	}

	var last note
	_, _ = h.history.Get(filesKind, root, &last) // without it every file is read
	unread := slices.DeleteFunc(changed, func(path string) bool {
		if noted := last.Files[path]; noted.Version != "" && last.isUntouched(path) {
			n.Files[path] = noted
		}
		return n.Files[path].Version != ""
	})
	if err := h.noteFiles(n, slices.Concat(unknown, unread), ignored(ctx, unknown), commandFileBytes); err != nil {
		return err
	}
	return h.putNote(filesKind, root, n)
}

// manyFiles is the number of uncommitted files from which reading them all before each command would show
// in the benchmark's rows for a shell command.
const manyFiles = 50

// lostUnrecorded reports whether a file is gone whose text the note could not keep.
func (n *note) lostUnrecorded() bool {
	for path, noted := range n.Files {
		if noted.Version == "" && noted.Stamp != (stamp{}) && !disk.Exists(path) {
			return true
		}
	}
	return n.Git != nil && slices.ContainsFunc(n.Git.Ignored, func(path string) bool { return !disk.Exists(path) })
}

// isUntouched reports whether the file is as it was noted, for certain and without reading it.
func (n *note) isUntouched(path string) bool {
	noted := n.Files[path].Stamp
	return stampOf(path) == noted && n.Time.Sub(time.Unix(0, noted.Modified)) > clockTick
}

// noteFiles keeps the texts of the files, except of the ignored ones and of those past a limit.
func (h *hook) noteFiles(n *note, paths, ignored []string, fileBytes int64) error {
	room := max(noteBytes, fileBytes)
	for _, path := range paths {
		noted := notedFile{Stamp: stampOf(path)}
		isWanted := len(n.Files) < h.Rules.Limits.Files && !slices.Contains(ignored, path)
		if isWanted && reachable(h.Rules, n.Roots, path) {
			if file, err := disk.ReadAny(path, min(fileBytes, room)); err == nil {
				room -= int64(len(file.Text))
				noted.Missing, noted.Encoding, noted.Mode = !file.Exists, file.Encoding, file.Mode
				if file.Exists {
					if noted.Version, err = h.history.PutText(file.Text); err != nil {
						return err
					}
				}
			}
		}
		if utf8.ValidString(path) {
			n.Files[path] = noted
		}
	}
	return nil
}

// reachable reports whether a path is the real name of a file that emend may read, and that JSON can hold.
func reachable(rules *policy.Policy, roots []string, path string) bool {
	place, err := rules.Locate(policy.Scope{Roots: roots}, path)
	return err == nil && place.Path == path && len(roots) > 0 && utf8.ValidString(path) && !strings.Contains(path, "\n")
}

// ignored returns those of the paths that their repositories ignore.
func ignored(ctx context.Context, paths []string) (found []string) {
	byRepository := map[repository][]string{}
	for _, path := range paths {
		if repo := repositoryOf(filepath.Dir(path)); repo != "" {
			byRepository[repo] = append(byRepository[repo], path)
		}
	}
	for repo, paths := range byRepository {
		found = append(found, repo.ignored(ctx, paths)...)
	}
	return found
}
