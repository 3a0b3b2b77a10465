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
	relative []string // to a root
	absolute []string
}

func (g *globs) add(setting string, patterns []string) error {
	for _, given := range patterns {
		pattern := filepath.ToSlash(given)
		if pattern == "" || pattern[0] == '!' || slices.Contains(strings.Split(pattern, "/"), "..") || !doublestar.ValidatePattern(pattern) {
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
	return strings.NewReplacer("*", "[*]", "?", "[?]", "[", "[[]", "{", "[{]", "}", "[}]").Replace(filepath.ToSlash(literal))
}

// match reports whether any pattern covers a folded, absolute path.
func (g *globs) match(scope Scope, folded string) bool {
	if len(g.relative) == 0 {
		return false
	}
	for _, root := range scope.Roots {
		if relative, ok := under(fold(root), folded, "/"); ok && matchAny(g.relative, relative) {
			return true
		}
	}
	if len(scope.Roots) == 0 { // any folder above the file may be the project's
		for rest, more := folded, true; more; _, rest, more = strings.Cut(rest, "/") {
			if matchAny(g.relative, rest) {
				return true
			}
		}
	}
	return matchAny(g.absolute, folded)
}

func matchAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, name) })
}
