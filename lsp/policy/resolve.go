package policy

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"emend/edits"
)

// maxLinks is how many symbolic links one path may pass through, as on Linux.
const maxLinks = 40

// A route is where an absolute path leads.
type route struct {
	path    string   // free of links, "." and ".."
	aliases []string // the path as it read at each link on the way
	missing int      // how many of its last names do not exist
	err     error    // why path could not be confirmed; it is then as far as the walk came
}

// Canonical returns the absolute path, free of symbolic links, that a path or a file URI names.
// The file and its folders need not exist.
func Canonical(pathOrFileURI string) (string, error) {
	path, err := parsePath(pathOrFileURI)
	if err != nil {
		return "", err
	}
	if !filepath.IsAbs(path) {
		current, err := os.Getwd()
		if err != nil {
			return "", edits.Fail(edits.ValidationFailed, "cannot find the current folder: %w", err)
		}
		path = current + separator + path
	}
	found := resolve(path)
	if found.err != nil {
		return "", unresolved(pathOrFileURI, found.err)
	}
	return found.path, nil
}

// CanonicalOrSame is Canonical for a path that is still of use as it is, if it cannot be resolved.
func CanonicalOrSame(path string) string {
	if resolved, err := Canonical(path); err == nil {
		return resolved
	}
	return path
}

// resolve walks path name by name, as the kernel does, at one lstat for each. Unlike
// filepath.EvalSymlinks it follows a dangling link to where a write would land. A name that
// cannot be entered is undone by a later "..", whatever the cause, so that the outcome does not
// tell what exists on the way.
func resolve(path string) route {
	var found route
	var rest string
	found.path, rest = splitVolume(path)
	for rest != "" {
		var name string
		name, rest, _ = strings.Cut(rest, separator)
		switch name {
		case "", ".":
		case "..":
			found.leave()
		default:
			if !found.enter(name) {
				continue
			}
			if rest, found.err = found.follow(rest); found.err != nil {
				return found
			}
		}
	}
	found.respell()
	return found
}

// respell gives one file one path on disks that take many spellings for a name.
func (r *route) respell() {
	existing := r.path
	for range r.missing {
		existing = filepath.Dir(existing)
	}
	if stored := asStored(existing); stored != existing {
		r.path = filepath.Join(stored, r.path[len(existing):])
	}
}

// enter adds a name to the route, and reports whether it is a link.
func (r *route) enter(name string) (isLink bool) {
	r.path = strings.TrimSuffix(r.path, separator) + separator + name
	if r.missing > 0 {
		r.missing++
		return false
	}
	info, err := os.Lstat(r.path)
	if err != nil {
		r.missing = 1
		if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
			r.err = err
		}
		return false
	}
	if info.Mode()&fs.ModeIrregular != 0 { // a junction on Windows, if it has a target
		_, err := os.Readlink(r.path)
		return err == nil
	}
	return info.Mode()&fs.ModeSymlink != 0
}

func (r *route) leave() {
	r.path = filepath.Dir(r.path)
	if r.missing = max(r.missing-1, 0); r.missing == 0 {
		r.err = nil
	}
}

// follow steps off the link at the end of the route, and returns what is then left to walk.
func (r *route) follow(rest string) (string, error) {
	if len(r.aliases) == maxLinks {
		return "", syscall.ELOOP
	}
	target, err := os.Readlink(r.path)
	if err != nil {
		return "", err
	}
	r.aliases = append(r.aliases, filepath.Join(r.path, rest))
	switch {
	case filepath.IsAbs(target):
		r.path, target = splitVolume(target)
	case strings.HasPrefix(target, separator): // on Windows, the top of the link's own drive
		r.path, _ = splitVolume(r.path)
	default:
		r.leave()
	}
	return target + separator + rest, nil
}

// splitVolume gives a UNC server and share in lower case, since Windows ignores their case and never corrects it.
func splitVolume(path string) (top, rest string) {
	volume := filepath.VolumeName(path)
	rest = path[len(volume):]
	if strings.HasPrefix(volume, `\\`) {
		volume = strings.ToLower(volume)
	}
	return volume + separator, rest
}

// unresolved names only the caller's own spelling, never a link's target.
func unresolved(spelling string, err error) *edits.Failure {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	code := edits.ValidationFailed
	if errors.Is(err, fs.ErrPermission) {
		code = edits.PermissionDenied
	}
	return edits.Fail(code, "cannot resolve %s: %w", spelling, err)
}
