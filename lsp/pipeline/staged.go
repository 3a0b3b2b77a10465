package pipeline

// This file tells the user where git still has what was taken back. emend never moves HEAD or touches the index.

import (
	"context"
	"path/filepath"
	"strings"

	"emend/buffers/git"
	"emend/lsp/changes"
	"emend/lsp/command"
)

func (c *call) describeGitsCopies(ctx context.Context, picks []changes.Pick) string {
	repositories := map[string]*git.Repository{}  // by folder
	readers := map[string]*git.Objects{}          // by root
	takesKept := c.Command.Name == command.Rewind // what the user commits is kept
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
		}
		// Where git cannot tell, nothing is claimed.
		inHead, headHas, _ := readers[repository.Root].File("HEAD", path, c.rules.Limits.FileBytes)
		inIndex, indexHas, _ := readers[repository.Root].File("", path, c.rules.Limits.FileBytes)
		isStaged := indexHas != headHas || inIndex != inHead
		switch {
		case (pick.Flags().Committed || takesKept) && (hasNewLines(inHead, pick) || inHead == pick.Change.Text()):
			committed = append(committed, c.relative(path))
		case isStaged && (hasNewLines(inIndex, pick) || inIndex == pick.Change.Text()):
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
