// Package git is the only place that runs git. It only reads: it writes nothing, takes no lock, contacts no
// remote, and starts none of a repository's own programs. Where a file under .git has the answer, it reads
// that, since starting git costs more than all else in a hook.
package git

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
)

// A Repository is a git working tree.
type Repository struct {
	Root string // its top folder

	private string // the git folder of this working tree: HEAD, its reflog and the index
	common  string // the git folder that linked worktrees share: branches, stashes and settings
	format  func() format
}

// At returns the repository whose top is folder, or nil. An empty .git, as Codex's sandbox makes, is none.
func At(folder string) *Repository {
	private := filepath.Join(folder, ".git")
	info, err := os.Stat(private)
	if err != nil {
		return nil
	}
	if !info.IsDir() {
		target, isLink := strings.CutPrefix(readLine(private), "gitdir: ")
		if !isLink {
			return nil
		}
		private = resolve(folder, target)
	}
	if !exists(filepath.Join(private, "HEAD")) {
		return nil
	}
	r := &Repository{Root: filepath.Clean(folder), private: private}
	r.common = resolve(private, readLine(filepath.Join(private, "commondir")))
	r.format = sync.OnceValue(r.readFormat)
	return r
}

// Around returns the nearest repository at or above path, or nil.
func Around(path string) *Repository {
	for {
		r := At(path)
		if r != nil || filepath.Dir(path) == path {
			return r
		}
		path = filepath.Dir(path)
	}
}

// Stopped reports whether a merge, rebase, cherry-pick or revert has stopped short of its commit.
func (r *Repository) Stopped() bool {
	// The message that waits to be committed is a file even where a reftable holds the heads, or there is none.
	signs := []string{"MERGE_HEAD", "rebase-merge", "rebase-apply", "MERGE_MSG", "SQUASH_MSG"}
	return slices.ContainsFunc(signs, func(name string) bool { return exists(filepath.Join(r.private, name)) })
}

// absolute turns a path as git prints it into the system's.
func (r *Repository) absolute(name string) string {
	return filepath.Join(r.Root, filepath.FromSlash(name))
}

// relative spells a path as git does, if it is in the working tree.
func (r *Repository) relative(path string) (name string, inside bool) {
	name, err := filepath.Rel(r.Root, path)
	return filepath.ToSlash(name), err == nil && filepath.IsLocal(name)
}

func resolve(folder, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(folder, path)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// readFrom returns a file's bytes from an offset on. A file that is missing, or is no regular file, is empty.
func readFrom(path string, offset int64) (string, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0) // opening a pipe would wait
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() || info.Size() <= offset {
		return "", err
	}
	data := make([]byte, info.Size()-offset)
	length, err := file.ReadAt(data, offset)
	if err != nil && !errors.Is(err, io.EOF) {
		return "", err
	}
	return string(data[:length]), nil
}

// readLine returns the text of a one-line file, or "" if it cannot be read.
func readLine(path string) string {
	text, _ := readFrom(path, 0)
	return strings.TrimSpace(text)
}
