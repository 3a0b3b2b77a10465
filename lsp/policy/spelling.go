package policy

import (
	"net/url"
	"path/filepath"
	"runtime"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"emend/edits"
)

const (
	onWindows = runtime.GOOS == "windows"
	separator = string(filepath.Separator)

	// maxPathBytes is more than any file system takes. It bounds the work and the messages.
	maxPathBytes = 4096
)

// parsePath turns a path or a file URI into a native path. It is not cleaned, since only the
// disk can say what ".." means after a symbolic link.
func parsePath(spelling string) (path string, err error) {
	if len(spelling) > 3*maxPathBytes {
		return "", edits.Fail(edits.ValidationFailed, "the path is too long: %d bytes", len(spelling))
	}
	path = spelling
	if isURI(spelling) {
		if path, err = pathOfURI(spelling); err != nil {
			return "", err
		}
	}
	path = filepath.FromSlash(path)
	switch {
	case path == "":
		return "", edits.Fail(edits.ValidationFailed, "the path is empty")
	case len(path) > maxPathBytes:
		return "", edits.Fail(edits.ValidationFailed, "the path is too long: %d bytes", len(path))
	case strings.IndexByte(path, 0) >= 0:
		return "", edits.Fail(edits.ValidationFailed, "the path %q holds a NUL byte", spelling)
	case strings.HasPrefix(path, "~"+separator):
		return "", edits.Fail(edits.ValidationFailed, "%s starts with ~, which only a shell expands", spelling).
			Hint("Give the absolute path.")
	case !onWindows && (hasDrive(path) || strings.HasPrefix(path, `\\`)):
		return "", edits.Fail(edits.ValidationFailed, "%s is a Windows path, and this is not Windows", spelling).
			Hint("Give the path as this machine spells it, or relative to the root.")
	case onWindows && !isPlainOnWindows(path):
		return "", edits.Fail(edits.ValidationFailed, "%s is not the plain name of a file on Windows", spelling).
			Hint("Give a full path with its drive, without a device name, a stream, " +
				"or a dot or space that ends a name.")
	}
	return path, nil
}

// isURI tells a URI from a file name that merely holds a colon.
func isURI(spelling string) bool {
	scheme, rest, found := strings.Cut(spelling, ":")
	if !found || len(scheme) < 2 || strings.ContainsAny(scheme, `/\`) {
		return false
	}
	return strings.HasPrefix(rest, "/") || strings.EqualFold(scheme, "file") || strings.EqualFold(scheme, "untitled")
}

// pathOfURI uses net/url because the LSP library's type repairs what must be refused here.
func pathOfURI(spelling string) (string, error) {
	host, rest := cutHost(spelling)
	uri, err := url.Parse(rest)
	switch {
	case err != nil:
		return "", edits.Fail(edits.ValidationFailed, "not a valid URI: %w", err)
	case uri.Scheme != "file" || uri.Opaque != "":
		return "", edits.Fail(edits.ValidationFailed, "%s is not a file:/// URI", spelling)
	case strings.ContainsAny(spelling, "?#"):
		return "", edits.Fail(edits.ValidationFailed, "the URI %s has a query or a fragment", spelling).
			Hint("Write ? as %3F and # as %23, or give a plain path.")
	case host != "" && !strings.EqualFold(host, "localhost"):
		if onWindows {
			return "//" + host + uri.Path, nil
		}
		return "", edits.Fail(edits.ValidationFailed, "the URI %s names the host %q", spelling, host).
			Hint("The URI of a local file starts with three slashes: file:///.")
	}
	if path := strings.TrimPrefix(uri.Path, "/"); onWindows && hasDrive(path) {
		return path, nil
	}
	return uri.Path, nil
}

// cutHost returns a URI's host, and the URI without it. net/url refuses the escape in file://wsl%24/, which is how
// VS Code spells \\wsl$.
func cutHost(uri string) (host, rest string) {
	scheme, rest, _ := strings.Cut(uri, ":")
	rest, hasHost := strings.CutPrefix(rest, "//")
	escaped, path, _ := strings.Cut(rest, "/")
	host, err := url.PathUnescape(escaped)
	if !hasHost || err != nil {
		return "", uri
	}
	return host, scheme + ":///" + path
}

func hasDrive(path string) bool {
	return len(path) > 2 && unicode.IsLetter(rune(path[0])) && path[1] == ':' && (path[2] == '\\' || path[2] == '/')
}

// isPlainOnWindows rejects the spellings that Windows reads as something other than they say.
func isPlainOnWindows(path string) bool {
	volume := filepath.VolumeName(path)
	rooted := strings.HasPrefix(path[len(volume):], separator)
	if rooted != (volume != "") || strings.HasPrefix(path, `\\?`) || strings.HasPrefix(path, `\\.`) {
		return false
	}
	for name := range strings.SplitSeq(path[len(volume):], separator) {
		if name != "" && name != "." && name != ".." && (!filepath.IsLocal(name) || plainName(name) != name) {
			return false
		}
	}
	return true
}

// fold returns a slash-separated form of path in which all the spellings that some file system
// takes for one name are equal: letter case, normal form, and the invisible characters that HFS+
// skips. Protection goes by this form on every system, since any may mount such a disk.
func fold(path string) string {
	path = filepath.ToSlash(path)
	if isASCII(path) {
		return strings.ToLower(path)
	}
	visible := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) {
			return -1
		}
		return r
	}, path)
	return norm.NFC.String(cases.Fold().String(visible))
}

// plainName drops what NTFS ignores when it looks a name up: a stream, and final dots and spaces.
func plainName(name string) string {
	name, _, _ = strings.Cut(name, ":")
	return strings.TrimRight(name, ". ")
}
