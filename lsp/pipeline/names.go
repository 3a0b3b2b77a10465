package pipeline

// This file refuses names that would create a twin of a file, or rename nothing.

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"emend/edits"
	"emend/lsp/plan"
	"emend/lsp/policy"
)

// checkNames refuses a part's name that has no file, but looks like a slip for one that has.
func (c *call) checkNames(files []*plan.File) error {
	missing := slices.DeleteFunc(slices.Clone(files), func(file *plan.File) bool { return file.Exists })
	if len(missing) == 0 || len(c.Parts) == 0 {
		return nil
	}
	var leaving []string
	scope, code := c.scope(), edits.FileNotFound
	for _, part := range c.Parts {
		if part.Deletes {
			place, _ := c.locate(scope, cmp.Or(part.Source, part.Path)) // it has been judged already
			leaving = append(leaving, place.Path)
		}
		if part.Content != nil || part.Creates || part.Source != "" {
			code = edits.ValidationFailed
		}
	}
	check := c.rules.NameCheck(scope, leaving)
	for _, file := range missing {
		if failure := check.Refuse(file.Place, code); failure != nil {
			return c.atFile(file, failure)
		}
	}
	return nil
}

// checkPadded refuses to drop the spaces after a name in a patch where a file has that very name.
func (c *call) checkPadded(scope policy.Scope, name string) error {
	if name == "" {
		return nil
	}
	if place, err := c.locate(scope, name); err == nil {
		// Windows finds a file by a name with more spaces, so the folder is asked.
		entries, _ := os.ReadDir(filepath.Dir(place.Spelled))
		if slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return entry.Name() == filepath.Base(name) }) {
			return invalid("the patch may mean %q or %q", name, strings.TrimRight(name, " ")).
				Hint("In a `*** Begin Patch` envelope or a unified diff, put the name that you mean in double quotes.")
		}
	}
	return nil
}

// changesFolderCase reports whether a move stays in a folder, and spells its name in other letters.
func changesFolderCase(from, to policy.Place) bool {
	_, changesFileCase := to.AsSpelled()
	return !changesFileCase && from.Path == to.Path && from.Spelled != to.Spelled &&
		strings.EqualFold(from.Spelled, to.Spelled)
}

func folderCase(place policy.Place) error {
	return invalid("%s is where the file is already, since this disk ignores case and emend renames no folders",
		place.Spelled).Hint("Rename the folder with `git mv`, by way of a third name.")
}
