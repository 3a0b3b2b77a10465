package pipeline

// This file tells the user where git still has what was taken back. emend never moves HEAD or touches the index.

import (
	"cmp"
	"context"
	"math"
	"path/filepath"
	"strings"
	"time"

	"emend/buffers/git"
	"emend/lsp/changes"
)

func (c *call) describeGitsCopies(ctx context.Context, picks []changes.Pick) string {
	repositories := map[string]*git.Repository{} // by folder
	readers := map[string]*git.Objects{}         // by root
	lastCommits := map[string]time.Time{}        // by root
	var staged, committed []string
	for _, pick := range picks {
		path := pick.Change.Path
		folder := filepath.Dir(path)
		if _, known := repositories[folder]; !known && filepath.IsAbs(path) {
			repositories[folder] = git.Around(folder)
		}
		repository := repositories[folder]
		if repository == nil {
			continue
		}
		if readers[repository.Root] == nil {
			readers[repository.Root] = repository.Objects(ctx)
			defer readers[repository.Root].Close()
			lastCommits[repository.Root] = lastCommit(ctx, repository)
		}
		// Where git cannot tell, nothing is claimed.
		inHead, headHas, _ := readers[repository.Root].File("HEAD", path, c.rules.Limits.FileBytes)
		inIndex, indexHas, _ := readers[repository.Root].File("", path, c.rules.Limits.FileBytes)
		isStaged := indexHas != headHas || inIndex != inHead
		// After `git reset --hard`, HEAD has the agent's lines too, though nobody has committed them.
		mayBeCommitted := pick.Flags().Committed || headHas && lastCommits[repository.Root].After(madeAt(pick))
		switch {
		case mayBeCommitted && (hasNewLines(inHead, pick) || inHead == pick.Change.Text()):
			committed = append(committed, c.relative(path))
		case pick.Operation && indexHas != headHas,
			isStaged && (hasNewLines(inIndex, pick) || inIndex == pick.Change.Text()):
			staged = append(staged, c.relative(path))
		}
	}
	message := ""
	if len(staged) > 0 {
		message = "git's index still has the changes staged, in " + someOf(staged) + "; `git add` brings it up to date."
	}
	if len(committed) > 0 {
		message = sentences(message, "HEAD has not moved, and still has "+someOf(committed)+" as committed.")
	}
	return message
}

func lastCommit(ctx context.Context, repository *git.Repository) (at time.Time) {
	moves, _, _ := repository.Reflog(ctx, "") // where git cannot tell, nothing is claimed
	for _, move := range moves {
		if move.IsCommit {
			at = move.Time
		}
	}
	return at
}

// madeAt returns the time of the earliest of the changes.
func madeAt(pick changes.Pick) time.Time {
	earliest := cmp.Or(pick.Change.Operation.Time, math.MaxInt64)
	for _, hunk := range pick.Hunks {
		earliest = min(earliest, hunk.Time)
	}
	return time.UnixMicro(earliest)
}

// hasNewLines reports whether a text has any line that a pick had brought more often than the file has it now.
func hasNewLines(text string, pick changes.Pick) bool {
	surplus := map[string]int{}
	for line := range strings.Lines(pick.AsChange().Base()) {
		surplus[strings.TrimSpace(line)]--
	}
	for line := range strings.Lines(text) {
		surplus[strings.TrimSpace(line)]++
	}
	for _, hunk := range pick.Hunks {
		for line := range strings.Lines(hunk.New) {
			if line = strings.TrimSpace(line); line != "" && surplus[line] > 0 {
				return true
			}
		}
	}
	return false
}
