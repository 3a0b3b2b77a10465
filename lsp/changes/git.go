package changes

// This file ends the changes that have been committed to git.

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"emend/buffers/disk"
	"emend/edits"
	"emend/edits/diff"
)

// clockTick is how far a file's time stamp may lag the clock.
const clockTick = 10 * time.Millisecond

// A repository answers what HEAD holds. It starts git only when it is first asked.
type repository struct {
	root    string
	movedAt time.Time // when HEAD last moved

	git     *exec.Cmd
	request io.WriteCloser
	answer  *bufio.Reader
}

// repositories finds the repository of each folder once. A folder that is in none has nil.
type repositories map[string]*repository

func (r repositories) of(folder string) *repository {
	found, known := r[folder]
	if known {
		return found
	}
	if gitFolder, ok := gitFolderIn(folder); ok {
		found = &repository{root: folder, movedAt: lastMove(gitFolder)}
	} else if parent := filepath.Dir(folder); parent != folder {
		found = r.of(parent)
	}
	r[folder] = found
	return found
}

func (r repositories) close() {
	for _, found := range r {
		if found != nil && found.git != nil {
			_, _ = found.request.Close(), found.git.Wait()
			found.git = nil
		}
	}
}

// gitFolderIn follows the .git file of a worktree or a submodule.
func gitFolderIn(root string) (string, bool) {
	path := filepath.Join(root, ".git")
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return path, err == nil
	}
	data, _ := os.ReadFile(path) // if it is unreadable, HEAD never seems to move
	target := filepath.FromSlash(strings.TrimSpace(strings.TrimPrefix(string(data), "gitdir:")))
	if !filepath.IsAbs(target) {
		target = filepath.Join(root, target)
	}
	return target, true
}

// lastMove goes by the files that a commit writes, so that an idle editor never has to start git.
func lastMove(gitFolder string) (latest time.Time) {
	for _, name := range []string{"logs/HEAD", "COMMIT_EDITMSG", "reftable/tables.list"} {
		if info, err := os.Stat(filepath.Join(gitFolder, name)); err == nil && info.ModTime().After(latest) {
			latest = info.ModTime()
		}
	}
	return latest
}

// tracked reports whether git had a file just before a time, or before the latest commit.
func (r *repository) tracked(path string, at time.Time) bool {
	// The reflog counts in seconds.
	then := "HEAD@{" + at.Add(-time.Second).UTC().Format("2006-01-02 15:04:05 -0700") + "}"
	return slices.ContainsFunc([]string{"HEAD~", then}, func(revision string) bool {
		file, err := r.file(revision, path)
		return err == nil && file.Exists
	})
}

// file returns a file as a revision has it.
func (r *repository) file(revision, path string) (*disk.File, error) {
	if r.git == nil {
		if err := r.start(); err != nil {
			return nil, err
		}
	}
	relative, _ := filepath.Rel(r.root, path) // the path lies under the root
	if _, err := fmt.Fprintf(r.request, "%s:%s\n", revision, filepath.ToSlash(relative)); err != nil {
		return nil, err
	}
	header, err := r.answer.ReadString('\n')
	if err != nil || strings.HasSuffix(header, " missing\n") {
		return &disk.File{Path: path}, err
	}
	var object, kind string
	var size int
	if _, err := fmt.Sscan(header, &object, &kind, &size); err != nil {
		return nil, err
	}
	data := make([]byte, size+len("\n"))
	if _, err := io.ReadFull(r.answer, data); err != nil {
		return nil, err
	}
	return disk.FromBytes(path, string(data[:size]), disk.NewFileMode), nil
}

func (r *repository) start() (err error) {
	git := exec.Command("git", "-C", r.root, "cat-file", "--batch")
	if r.request, err = git.StdinPipe(); err != nil {
		return err
	}
	answer, err := git.StdoutPipe()
	if err == nil {
		err = git.Start()
	}
	if err == nil {
		r.git, r.answer = git, bufio.NewReader(answer)
	}
	return err
}

// precedes reports whether the transaction came before HEAD last moved. Only then can it have been
// committed: a later one may well bring a file back to what HEAD has, and is a change all the same.
func (a Author) precedes(movedAt time.Time) bool { return a.Time.Before(movedAt.Add(clockTick)) }

func (f File) mayBeCommitted(movedAt time.Time) bool {
	isEarlier := func(h Hunk) bool { return h.Latest().precedes(movedAt) }
	return f.HasOperation() && f.Operation.precedes(movedAt) || slices.ContainsFunc(f.Hunks, isEarlier)
}

// keepCommitted returns the file without the changes that HEAD has.
func (f File) keepCommitted(head *disk.File, movedAt time.Time) File {
	operation := f.HasOperation() && f.Operation.precedes(movedAt) && head.Exists != f.Deleted
	if !head.Exists && !operation {
		return f
	}
	// Going to HEAD's text as the user would leaves just those hunks intact that it has too.
	inHead := f.Follow(edits.Apply(f.Text, diff.Rewrite(f.Text, TextOf(head.Text))), false)
	intact := map[string]string{}
	for _, h := range inHead.Hunks {
		intact[h.ID] = inHead.New(h)
	}
	return f.Keep(slices.DeleteFunc(slices.Clone(f.Hunks), func(h Hunk) bool {
		text, found := intact[h.ID]
		// The hunk of a new file is all of it, so reverting that would empty a file that HEAD has.
		isInHead := found && text == f.New(h) || operation && f.Created
		return !isInHead || !h.Latest().precedes(movedAt)
	}), operation)
}
