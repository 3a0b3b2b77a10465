// Package authors appends to the timeline what other programs write, and decides whose work that is.
//
// An agent's hooks say when each of its tools begins and ends. What a scan finds while none is open is the user's.
// While one is, it is unsure, since a tool that was denied or interrupted reports no end. A tool's end makes it the
// agent's. Before that, each difference loses the parts that are known to be others': recorded steps, and git's.
package authors

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"emend/buffers/disk"
	"emend/buffers/git"
	"emend/buffers/history"
	"emend/buffers/snapshot"
	"emend/lsp/policy"
)

// A Recorder appends steps to the history of one emend home.
type Recorder struct {
	disk    *disk.Store
	history *history.Store
	rules   *policy.Policy
}

// NewRecorder touches nothing.
func NewRecorder(store *disk.Store, rules *policy.Policy) *Recorder {
	return &Recorder{store, store.History(), rules}
}

// A Report is what a scan has found besides its steps.
type Report struct {
	Writes  []Write // for the editors to follow
	Partial string  // if set, a sentence on why some files are not recorded
	Damage  []error

	reflogAt   map[string]string // how far it has read, by repository
	unfinished bool              // a later scan may find writes that were made before this one
}

// A Write is a file that another program has written.
type Write struct {
	Path             string
	MovedFrom        string
	Created, Deleted bool
}

func (r *Report) add(other Report) {
	if r.reflogAt == nil {
		r.reflogAt = map[string]string{}
	}
	maps.Copy(r.reflogAt, other.reflogAt)
	r.unfinished = r.unfinished || other.unfinished
	r.Writes, r.Damage = append(r.Writes, other.Writes...), append(r.Damage, other.Damage...)
	if other.Partial != "" {
		r.Partial = other.Partial
	}
}

// ProjectOf returns the folder whose files an agent at work in a folder may change: its repository, or else itself.
func ProjectOf(folder string) string {
	if repository := git.Around(folder); repository != nil && !IsTooWide(repository.Root) {
		return repository.Root
	}
	return folder
}

// IsTooWide reports whether a folder is the user's whole home, or more. Hosts start there when they have no project.
func IsTooWide(folder string) bool {
	home, _ := os.UserHomeDir()
	home, _ = policy.Canonical(home) // "" where there is none
	return folder == filepath.Dir(folder) || folder == home
}

// An Agent is one conversation, in one turn.
type Agent struct {
	Session string // the caller's id
	Name    string
	Turn    string
}

func (a Agent) entry(project, explanation string) history.Entry {
	return history.Entry{
		Command: history.Scan, Project: project, Explanation: explanation,
		Caller: a.Session, Agent: a.Name, Turn: a.Turn,
	}
}

// StartTurn appends a prompt, and returns the id of its turn.
func (r *Recorder) StartTurn(agent Agent, roots []string, prompt string) (string, error) {
	if len(roots) == 0 {
		return "", nil
	}
	agent.Turn = ""
	entry := agent.entry(roots[0], prompt)
	entry.Command = history.Prompt
	return r.disk.Record(entry, nil)
}

// Stop scans the projects, and closes the conversation's tools that have reported no end.
func (r *Recorder) Stop(ctx context.Context, session string, roots []string) (Report, error) {
	own := slices.DeleteFunc(r.openTools(), func(open *Tool) bool { return open.Session != session })
	for _, open := range own {
		roots = slices.Concat(roots, open.Roots)
	}
	slices.Sort(roots)
	roots = slices.Compact(roots)
	report, err := r.scanAll(ctx, roots, nil)
	if err != nil || report.unfinished || len(own) == 0 {
		return report, err // they stay open, so that the next scan finds their writes unsure
	}
	unlock, err := r.lock(ctx, roots...)
	if err != nil {
		return report, err
	}
	defer unlock()
	for _, open := range own {
		err = errors.Join(err, r.history.Delete(toolKind, open.key()))
	}
	return report, err
}

// Scan records what has been written in the projects at, above or below the roots that hooks have begun to follow.
func (r *Recorder) Scan(ctx context.Context, roots []string) (Report, error) {
	projects, err := r.followed(roots)
	if err != nil {
		return Report{}, err
	}
	return r.scanAll(ctx, projects, nil)
}

// Follows reports whether scans cover a file.
func (r *Recorder) Follows(path string) bool {
	projects, _ := r.followed([]string{path}) // Scan reports it
	return len(projects) > 0
}

func (r *Recorder) followed(roots []string) ([]string, error) {
	projects, err := r.history.Projects()
	projects = slices.DeleteFunc(projects, func(project string) bool {
		overlaps := slices.ContainsFunc(roots, func(root string) bool {
			return policy.Within(root, project) || policy.Within(project, root)
		})
		return !overlaps || !snapshot.Exists(r.snapshotFolder(project)) || !disk.Exists(project)
	})
	slices.Sort(projects)
	return projects, err
}

func (r *Recorder) snapshotFolder(project string) string {
	return filepath.Join(r.history.ProjectFolder(project), "snapshot")
}

// Verify returns the damage to the projects' snapshots.
func (r *Recorder) Verify() (damage []error) {
	projects, _ := r.history.Projects() // the history's own check reports it
	for _, project := range projects {
		if folder := r.snapshotFolder(project); snapshot.Exists(folder) {
			damage = append(damage, snapshot.Verify(folder)...)
		}
	}
	return damage
}

// protectKind holds each glob of the editors' "protect" settings, since a hook has only the settings file.
const protectKind = "protect"

// ShareProtection keeps the files that this process's settings protect out of every scan, for the next 30 days.
func (r *Recorder) ShareProtection(globs []string) (err error) {
	for _, glob := range globs {
		err = errors.Join(err, r.history.Put(protectKind, glob, time.Now()))
	}
	return err
}

func (r *Recorder) options(project string) (snapshot.Options, error) {
	var globs []string
	for record, err := range r.history.List(protectKind, "") {
		if err != nil {
			return snapshot.Options{}, err // it is not known what must stay out
		}
		globs = append(globs, record.Key)
	}
	screen, err := r.rules.Screen(project, globs)
	if err != nil {
		return snapshot.Options{}, err
	}
	classes := map[policy.Secrecy]snapshot.Class{
		policy.Public: snapshot.Ordinary, policy.SecretUnlessTracked: snapshot.SecretUnlessTracked,
		policy.Secret: snapshot.Secret, policy.Sealed: snapshot.Hidden,
	}
	return snapshot.Options{
		Root: project, Folder: r.snapshotFolder(project), FileBytes: r.rules.Limits.FileBytes,
		Judge: func(path string) snapshot.Class { return classes[screen.Judge(path)] },
		Rules: strings.Join(screen.Rules, "\n"),
	}, nil
}

// lock keeps two processes from recording the same write, or from changing the same open command.
func (r *Recorder) lock(ctx context.Context, projects ...string) (unlock func(), err error) {
	names := make([]string, len(projects))
	for i, project := range projects {
		names[i] = "project " + project
	}
	return r.disk.Lock(ctx, names)
}
