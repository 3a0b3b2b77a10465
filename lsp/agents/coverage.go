package agents

import (
	"context"
	"fmt"
)

// Coverage says what a turn in that folder cannot record, or returns "".
func Coverage(ctx context.Context, folder string) string {
	repo := repositoryOf(folder)
	if repo == "" {
		return outsideGit
	}
	if _, err := repo.status(ctx); err != nil {
		return fmt.Sprintf("Of a shell command's changes only those to open files are recorded: %v", err)
	}
	return ""
}
