package agents

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"emend/buffers/disk"
	"emend/lsp/policy"
)

// A repository is the top folder of a git working tree.
type repository string

// repositoryOf finds the repository around a path without running git. It returns "" for none, and for one
// that is the user's whole home.
func repositoryOf(path string) repository {
	folder := path
	for folder != filepath.Dir(folder) && !isWorkingTree(folder) {
		folder = filepath.Dir(folder)
	}
	if isTooWide(folder) {
		return ""
	}
	return repository(folder)
}

// isWorkingTree is not misled by the empty .git that Codex's sandbox puts in each folder that it may write.
func isWorkingTree(folder string) bool {
	info, err := os.Stat(filepath.Join(folder, ".git"))
	return err == nil && (!info.IsDir() && info.Size() > 0 || disk.Exists(filepath.Join(folder, ".git", "HEAD")))
}

func isTooWide(folder string) bool {
	home, _ := os.UserHomeDir()
	return folder == filepath.Dir(folder) || folder == policy.CanonicalOrSame(home)
}

// rootOf returns the folder whose files an agent at work in cwd may change: its repository, or else cwd.
func rootOf(cwd string) string {
	if repo := repositoryOf(cwd); repo != "" {
		return string(repo)
	}
	return cwd
}

func (r repository) path(name string) string { return filepath.Join(string(r), name) }

// gitWait is how long a hook waits for one git command.
const gitWait = 3 * time.Second

func (r repository) command(ctx context.Context, args ...string) *exec.Cmd {
	// Without the flag, status would take the index's lock from under the agent's own git commands.
	cmd := exec.CommandContext(ctx, "git", append([]string{"--no-optional-locks"}, args...)...)
	cmd.Dir, cmd.WaitDelay = string(r), 100*time.Millisecond // a filter may hold the output open
	return cmd
}

func (r repository) run(ctx context.Context, input string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, gitWait)
	defer cancel()
	cmd := r.command(ctx, args...)
	if input != "" {
		cmd.Stdin = strings.NewReader(input)
	}
	output, err := cmd.Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%w: %s", err, bytes.TrimSpace(failed.Stderr))
	}
	if err != nil {
		return "", fmt.Errorf("git in %s: %w", r, err)
	}
	return string(output), nil
}

// runsPrograms reports whether the repository's own settings make git start other programs. Hooks run
// outside the agent's sandbox, so they must not ask git about such a repository if the agent could have made it.
func (r repository) runsPrograms(ctx context.Context) bool {
	settings, err := r.run(ctx, "", "config", "--list", "--show-scope", "--name-only")
	starters := regexp.MustCompile(`(?m)^(local|worktree)\t(filter\.|core\.fsmonitor|.*\.(promisor|partialclone)$)`)
	return err != nil || starters.MatchString(settings)
}

// ignored returns those of the paths that git ignores.
func (r repository) ignored(ctx context.Context, paths []string) []string {
	// A tracked file is never ignored, but reading a large index takes longer than all else in an edit's hooks.
	for _, flag := range []string{"--no-index", "--index"} {
		if len(paths) == 0 {
			break
		}
		input := strings.Join(paths, "\x00") + "\x00"
		output, err := r.run(ctx, input, "-c", "core.fsmonitor=false", "check-ignore", flag, "--stdin", "-z")
		// It fails where no path is ignored, and where git cannot run nothing is. If it was ended, any may be.
		if failed, ok := errors.AsType[*exec.ExitError](err); ok && !failed.Exited() {
			break
		}
		paths = strings.FieldsFunc(output, func(r rune) bool { return r == 0 })
	}
	return paths
}

// A blob is a file's content in git. The zero value stands for no file.
type blob struct {
	id   string
	mode fs.FileMode
}

func newBlob(mode, id string) blob {
	switch mode {
	case "000000":
		return blob{}
	case "100644":
		return blob{id, 0o644}
	case "100755":
		return blob{id, 0o755}
	}
	return blob{id, fs.ModeIrregular} // a link or a submodule
}

// A gitStatus is how the working tree differs from HEAD. Its paths are absolute.
type gitStatus struct {
	head     string
	changed  map[string]blob   // with what HEAD has, untracked files included
	renamed  map[string]string // the new name → the old
	ignored  []string          // files and whole folders
	unmerged bool
}

func (r repository) status(ctx context.Context) (*gitStatus, error) {
	output, err := r.run(ctx, "", "status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind",
		"--untracked-files=all", "--ignored=matching", "--ignore-submodules=all")
	if err != nil {
		return nil, err
	}
	status := &gitStatus{changed: map[string]blob{}, renamed: map[string]string{}}
	for output != "" {
		var line string
		line, output, _ = strings.Cut(output, "\x00")
		switch kind, rest, _ := strings.Cut(line, " "); kind {
		case "#":
			if head, ok := strings.CutPrefix(rest, "branch.oid "); ok && head != "(initial)" {
				status.head = head
			}
		case "!":
			status.ignored = append(status.ignored, r.path(rest))
		case "?":
			// After `git rm --cached` a file is listed twice, and HEAD still has it.
			status.changed[r.path(rest)] = status.changed[r.path(rest)]
		case "1":
			fields := strings.SplitN(rest, " ", 8)
			status.changed[r.path(fields[7])] = newBlob(fields[2], fields[5])
		case "2":
			fields := strings.SplitN(rest, " ", 9)
			var source string
			source, output, _ = strings.Cut(output, "\x00")
			status.changed[r.path(fields[8])] = blob{}
			status.changed[r.path(source)] = newBlob(fields[2], fields[5])
			status.renamed[r.path(fields[8])] = r.path(source)
		case "u":
			fields := strings.SplitN(rest, " ", 10)
			status.changed[r.path(fields[9])] = newBlob(fields[3], fields[7])
			status.unmerged = true
		}
	}
	return status, nil
}

type blobChange struct{ before, after blob }

// difference returns the files that differ between two commits.
func (r repository) difference(ctx context.Context, from, to string) (map[string]blobChange, error) {
	if from == to || from == "" || to == "" {
		return nil, nil
	}
	output, err := r.run(ctx, "", "diff-tree", "-r", "-z", "--no-renames", from, to)
	changed := map[string]blobChange{}
	for pair := range slices.Chunk(strings.Split(output, "\x00"), 2) {
		if fields := strings.Fields(strings.TrimPrefix(pair[0], ":")); len(fields) == 5 {
			changed[r.path(pair[1])] = blobChange{newBlob(fields[0], fields[2]), newBlob(fields[1], fields[3])}
		}
	}
	return changed, err
}

// A checkout is a blob under a name, which decides its line endings and filters.
type checkout struct{ id, path string }

// contents returns the bytes that git would check out for each blob, as far as they fit in limit.
func (r repository) contents(ctx context.Context, wanted []checkout, limit int64) (map[checkout]string, error) {
	if len(wanted) == 0 {
		return nil, nil
	}
	var input strings.Builder
	for _, file := range wanted {
		fmt.Fprintf(&input, "%s %s\n", file.id, filepath.ToSlash(file.path[len(r)+1:]))
	}
	// With filters the size that git announces is that of the unfiltered blob, so a boundary parts them.
	boundary := rand.Text()
	ctx, stop := context.WithTimeout(ctx, gitWait)
	defer stop()
	cmd := r.command(ctx, "cat-file", "--filters", "--buffer", "--batch="+boundary+"%(objectname)")
	cmd.Stdin = strings.NewReader(input.String())
	pipe, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, err
	}
	output, err := io.ReadAll(io.LimitReader(pipe, limit))
	pieces := strings.Split(string(output), boundary)[1:]
	if int64(len(output)) == limit {
		stop()
		_ = cmd.Wait() // it was ended
		pieces = pieces[:max(len(pieces)-1, 0)]
	} else if err = errors.Join(err, cmd.Wait()); err != nil || len(pieces) != len(wanted) {
		return nil, errors.Join(fmt.Errorf("git in %s did not give the files of HEAD", r), err)
	}
	contents := map[checkout]string{}
	for i, piece := range pieces {
		contents[wanted[i]] = strings.TrimSuffix(strings.TrimPrefix(piece, wanted[i].id+"\n"), "\n")
	}
	return contents, nil
}
