package policy

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"emend/buffers/disk"
	"emend/edits"
)

// A Scope is what one caller may reach. Its paths are canonical.
type Scope struct {
	Roots []string
	Files []string // an editor's open files, used when it has no folders
}

// A Place is a file that the caller may read and write.
type Place struct {
	Path     string // canonical: one file has one Path, however it was spelled
	Spelled  string // absolute, as the caller named it
	Relative string // to its root, with slashes
	Guarded  bool   // writes need review

	respelled bool
}

// DefaultRoots returns the given folders, or else the current one, in canonical form.
func DefaultRoots(explicit []string) ([]string, error) {
	if len(explicit) == 0 {
		current, err := ProjectRoot(".")
		if err != nil {
			return nil, err
		}
		return []string{current}, nil
	}
	var roots []string
	for _, folder := range explicit {
		root, err := Canonical(folder)
		if err != nil {
			return nil, err
		}
		if info, err := os.Stat(root); err != nil || !info.IsDir() {
			return nil, edits.Fail(edits.ValidationFailed, "the root %s is not a folder", folder)
		}
		if !slices.Contains(roots, root) {
			roots = append(roots, root)
		}
	}
	return roots, nil
}

// ProjectRoot returns a folder, named by a path or a file URI, in canonical form. It refuses those
// in which agent hosts start when they have no project.
func ProjectRoot(folder string) (string, error) {
	roots, err := DefaultRoots([]string{folder})
	if err != nil {
		return "", err
	}
	home, _ := os.UserHomeDir()
	home, _ = Canonical(home) // "" where there is no home folder
	if root := roots[0]; root == home || root == filepath.Dir(root) {
		return "", edits.Fail(edits.ValidationFailed,
			"%s is too wide to be the default root; name the project's folder with --root", root)
	}
	return roots[0], nil
}

// Locate returns the file that filePath means, if the caller may touch it. Whether an outside
// or protected file exists makes no difference to the refusal.
func (p *Policy) Locate(scope Scope, filePath string) (Place, error) {
	path, err := parsePath(filePath)
	if err != nil {
		return Place{}, err
	}
	var viable []candidate
	var refusal *edits.Failure
	for _, absolute := range scope.meanings(path) {
		found, failure := p.judge(scope, absolute, filePath)
		switch {
		case failure != nil && failure.Code != edits.OutsideWorkspace:
			return Place{}, failure.In(filePath)
		case failure != nil:
			refusal = failure
		case !slices.ContainsFunc(viable, func(other candidate) bool { return other.Path == found.Path }):
			viable = append(viable, found)
		}
	}
	viable = likeliest(viable)
	switch {
	case len(viable) == 0 || refusal != nil && viable[0].missing > 0:
		return Place{}, cmp.Or(refusal, scope.outside(filePath)).In(filePath)
	case len(viable) > 1:
		return Place{}, edits.Fail(edits.ValidationFailed, "%s could mean %s or %s",
			filePath, viable[0].Spelled, viable[1].Spelled).Hint("Give the absolute path.").In(filePath)
	case strings.HasSuffix(path, separator) || strings.HasSuffix(path, separator+"."):
		return Place{}, edits.Fail(edits.ValidationFailed, "%s names a folder, not a file", filePath).In(filePath)
	}
	return viable[0].Place, nil
}

// LocateEntry is Locate for a canonical path that was recorded earlier. It follows no link: the path may name one, or
// lie below what has since become a link or a file. disk.ReadEntry reads such a place.
func (p *Policy) LocateEntry(scope Scope, path string) (Place, error) {
	info, err := os.Lstat(path)
	isLink := err == nil && info.Mode()&os.ModeSymlink != 0
	if !isLink && disk.FileAbove(path) == "" {
		return p.Locate(scope, path)
	}
	relative, inside := scope.relative(path)
	if !inside {
		return Place{}, scope.outside(path).In(path)
	}
	guarded, failure := p.protection(scope, route{path: path}, path)
	if failure != nil {
		return Place{}, failure.In(path)
	}
	return Place{Path: path, Spelled: path, Relative: filepath.ToSlash(relative), Guarded: guarded}, nil
}

// CanonicalEntry returns a path with only its folder resolved, so that a link keeps its own name.
func CanonicalEntry(scope Scope, name string) string {
	if !filepath.IsAbs(name) && len(scope.Roots) > 0 {
		name = filepath.Join(scope.Roots[0], name)
	}
	return filepath.Join(CanonicalOrSame(filepath.Dir(name)), filepath.Base(name))
}

// A candidate is one thing that a path may mean.
type candidate struct {
	Place
	missing int // as in route
}

// likeliest keeps the files that exist or, failing that, those whose folder does.
func likeliest(candidates []candidate) []candidate {
	for missing := range 2 {
		absent := func(c candidate) bool { return c.missing > missing }
		if slices.ContainsFunc(candidates, func(c candidate) bool { return !absent(c) }) {
			return slices.DeleteFunc(candidates, absent)
		}
	}
	return candidates
}

// judge resolves an absolute path and applies the roots and the protections to it.
func (p *Policy) judge(scope Scope, absolute, filePath string) (candidate, *edits.Failure) {
	found := resolve(absolute)
	relative, inside := scope.relative(found.path)
	if !inside {
		return candidate{}, scope.outside(filePath)
	}
	guarded, failure := p.protection(scope, found, filePath)
	if failure != nil {
		return candidate{}, failure
	}
	if found.err != nil {
		return candidate{}, unresolved(filePath, found.err)
	}
	spelled := filepath.Clean(absolute)
	if len(found.aliases) > 0 && strings.Contains(absolute, "..") {
		spelled = found.path // cleaning may have made it another file's name
	}
	place := Place{Path: found.path, Spelled: spelled, Relative: filepath.ToSlash(relative), Guarded: guarded}
	return candidate{place, found.missing}, nil
}

// meanings returns the absolute paths that path could stand for.
func (s Scope) meanings(path string) []string {
	if filepath.IsAbs(path) {
		return []string{path}
	}
	var paths []string
	for _, root := range s.Roots {
		paths = append(paths, root+separator+path)
	}
	if len(s.Roots) == 0 {
		tail := separator + filepath.Clean(path)
		isOther := func(file string) bool { return !strings.HasSuffix(file, tail) }
		paths = slices.DeleteFunc(slices.Clone(s.Files), isOther)
	}
	return paths
}

// relative returns a canonical path relative to the first root that holds it.
func (s Scope) relative(path string) (string, bool) {
	for _, root := range s.Roots {
		if relative, ok := under(root, path); ok {
			return relative, true
		}
	}
	return filepath.Base(path), len(s.Roots) == 0 && slices.Contains(s.Files, path)
}

// Within reports whether path is one of the folders or lies in one. All must be canonical, or all folded.
func Within(path string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool {
		_, inside := under(folder, path)
		return inside
	})
}

// under returns path relative to folder, if it is that folder or lies within it.
func under(folder, path string) (string, bool) {
	if path == folder {
		return ".", true
	}
	rest, ok := strings.CutPrefix(path, strings.TrimSuffix(strings.TrimSuffix(folder, separator), "/"))
	if !ok || rest == "" || !os.IsPathSeparator(rest[0]) {
		return "", false
	}
	return rest[1:], true
}

func (s Scope) outside(filePath string) *edits.Failure {
	failure := edits.Fail(edits.OutsideWorkspace, "%s leads outside the workspace", filePath)
	if len(s.Roots) == 0 {
		return failure.Hint("The editor has no folder open, so only its open files can be reached.")
	}
	return failure.Hint("Only files under " + strings.Join(s.Roots, ", ") +
		" can be reached; symbolic links count as their targets.")
}
