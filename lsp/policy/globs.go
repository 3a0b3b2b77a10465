package policy

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// globs are the patterns of one setting, folded. They read as in .gitignore: one without a slash
// matches a name at any depth, and one that matches a folder covers all that it holds.
type globs struct {
	relative []string // to the top of a project
	absolute []string
}

func (g *globs) add(setting string, patterns []string) error {
	for _, given := range patterns {
		pattern := filepath.ToSlash(given)
		isNegated, climbs := strings.HasPrefix(pattern, "!"), slices.Contains(strings.Split(pattern, "/"), "..")
		if pattern == "" || isNegated || climbs || !doublestar.ValidatePattern(pattern) {
			return fmt.Errorf("setting %q holds %q, which is not a valid glob", setting, given)
		}
		if rest, ok := strings.CutPrefix(pattern, "~/"); ok {
			home, err := os.UserHomeDir()
			if err != nil {
				return fmt.Errorf("setting %q holds %q: %w", setting, given, err)
			}
			pattern = escapeGlob(home) + "/" + rest
		}
		g.addPattern(pattern)
	}
	return nil
}

func (g *globs) addPattern(pattern string) {
	if !strings.Contains(strings.TrimSuffix(pattern, "/"), "/") {
		pattern = "**/" + pattern
	}
	pattern = path.Join(pattern, "**")
	g.relative = append(g.relative, fold(strings.TrimPrefix(pattern, "/")))
	if path.IsAbs(pattern) || hasDrive(pattern) {
		g.absolute = append(g.absolute, fold(pattern))
		// Files are judged by their resolved paths, so a pattern that passes a link must follow it.
		base, rest := doublestar.SplitPattern(pattern)
		if resolved, err := Canonical(base); err == nil {
			g.absolute = append(g.absolute, fold(path.Join(escapeGlob(resolved), rest)))
		}
	}
}

// escapeGlob quotes with brackets, since a backslash is a separator on Windows.
func escapeGlob(literal string) string {
	return strings.NewReplacer("*", "[*]", "?", "[?]", "[", "[[]", "{", "[{]", "}", "[}]").
		Replace(filepath.ToSlash(literal))
}

// match reports whether any pattern covers an absolute path. isTop says of a folder above the path whether relative
// patterns start there.
func (g *globs) match(absolute string, isTop func(folder string) bool) bool {
	if len(g.relative) == 0 {
		return false
	}
	for folder := absolute; folder != filepath.Dir(folder); {
		folder = filepath.Dir(folder)
		if relative, _ := under(folder, absolute); matchAny(g.relative, fold(relative)) && isTop(folder) {
			return true
		}
	}
	return matchAny(g.absolute, fold(absolute))
}

// isRoot is where the globs of "allow" start. Without roots, any folder above a file may be its project's.
func (s Scope) isRoot(folder string) bool {
	isFolder := func(root string) bool { return fold(root) == fold(folder) }
	return len(s.Roots) == 0 || slices.ContainsFunc(s.Roots, isFolder)
}

// mayBeProject is where the globs of "protect" start. A caller may stand deep inside the project that the user had in
// mind, or above it.
func (s Scope) mayBeProject(folder string) bool {
	holdsRoot := func(root string) bool { return Within(fold(root), fold(folder)) }
	if len(s.Roots) == 0 || slices.ContainsFunc(s.Roots, holdsRoot) {
		return true
	}
	return slices.ContainsFunc([]string{".git", ".hg", ".jj", ".svn"}, func(name string) bool {
		_, err := os.Lstat(filepath.Join(folder, name))
		return err == nil
	})
}

func matchAny(patterns []string, name string) bool {
	matches := func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, name) }
	return slices.ContainsFunc(patterns, matches)
}
