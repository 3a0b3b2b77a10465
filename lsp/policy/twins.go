package policy

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"emend/edits"
)

// A NameCheck finds out whether the name of a file that does not exist is a slip for another. It serves one call, and
// lists each folder once.
type NameCheck struct {
	policy  *Policy
	scope   Scope
	leaving []string
	folders map[string]map[string][]string // for each folder, its names by their look
}

// NameCheck returns a check for one call. leaving are the files that the call deletes or moves away, whose names are
// free to come back in another case.
func (p *Policy) NameCheck(scope Scope, leaving []string) *NameCheck {
	return &NameCheck{p, scope, slices.Sorted(slices.Values(leaving)), map[string]map[string][]string{}}
}

// Refuse returns a failure with the given code if a missing file's name has a line break or a backslash, or looks like
// the name of a file or folder that is there. Creating such a file would make a twin that nobody wants.
func (c *NameCheck) Refuse(missing Place, code edits.Code) *edits.Failure {
	folder, rest := existingPart(missing.Path)
	meant := strings.Map(func(r rune) rune {
		switch {
		case r == '\\':
			return filepath.Separator
		case unicode.IsControl(r):
			return -1
		}
		return r
	}, rest)
	path, found := c.follow(folder, meant)
	if meant == rest && (path == missing.Path || c.isLeaving(found)) {
		return nil
	}
	twin, err := c.policy.Locate(c.scope, path)
	var failure *edits.Failure
	switch {
	case err == nil && found == path:
		failure = edits.Fail(code, "there is no %+q, but there is %s", missing.Relative, quote(twin.Relative)).
			Hint("Call again with that name, exactly as it is spelled here.")
	case meant != rest:
		failure = edits.Fail(code, "there is no %q, and a new name may hold no backslash, line break or other "+
			"control character", missing.Relative).Hint("Write the path on one line, with / between its folders.")
	case err == nil:
		failure = edits.Fail(code, "there is no %+q, and its folder looks like the one in %s, which is there",
			missing.Relative, quote(twin.Relative)).Hint("Spell the folder exactly as it is spelled here.")
	default:
		return nil // that a protected file exists is not ours to tell
	}
	return failure.In(missing.Path)
}

// quote adds the escapes to a name in which they are all that shows a difference.
func quote(name string) string {
	if isASCII(name) {
		return strconv.Quote(name)
	}
	return fmt.Sprintf("%q (%+[1]q)", name)
}

// existingPart splits a canonical path into its deepest ancestor that exists, and the rest.
func existingPart(path string) (folder, rest string) {
	for folder = filepath.Dir(path); folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if _, err := os.Lstat(folder); err == nil {
			break
		}
	}
	rest, _ = under(folder, path)
	return folder, rest
}

// follow walks down from folder by names that look like those in rest, for as long as there are any. It returns the
// whole path, and the part of it that it found.
func (c *NameCheck) follow(folder, rest string) (path, found string) {
	for rest != "" {
		name, below, _ := strings.Cut(rest, separator)
		twins := c.looksIn(folder)[lookOf(name)]
		if slices.Contains(twins, name) {
			twins = []string{name}
		}
		// A file BUILD beside a folder build is no slip.
		i := slices.IndexFunc(twins, func(twin string) bool {
			info, err := os.Stat(filepath.Join(folder, twin))
			return err == nil && info.IsDir() == (below != "")
		})
		if i < 0 {
			break
		}
		folder, rest = filepath.Join(folder, twins[i]), below
	}
	return filepath.Join(folder, rest), folder
}

// isLeaving reports whether the call takes a file away, or one out of a folder.
func (c *NameCheck) isLeaving(path string) bool {
	_, found := slices.BinarySearch(c.leaving, path)
	i, _ := slices.BinarySearch(c.leaving, path+separator)
	return found || i < len(c.leaving) && Within(c.leaving[i], path)
}

func (c *NameCheck) looksIn(folder string) map[string][]string {
	if c.folders[folder] == nil {
		looks := map[string][]string{}
		for _, name := range namesIn(folder) {
			look := lookOf(name)
			looks[look] = append(looks[look], name)
		}
		c.folders[folder] = looks
	}
	return c.folders[folder]
}

// namesIn returns no names for a folder that cannot be listed. It opens nothing else, since a pipe would block.
func namesIn(folder string) []string {
	entries, _ := os.ReadDir(folder)
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names
}

var plainMarks = strings.NewReplacer("‘", "'", "’", "'", "“", `"`, "”", `"`, "‐", "-", "–", "-", "—", "-")

// lookOf is the same for names that a reader takes for one: whatever their case, their Unicode form, their kind of
// space, quote and dash, and the space around them.
func lookOf(name string) string {
	if !isASCII(name) {
		name = plainMarks.Replace(norm.NFKC.String(name))
	}
	return fold(strings.TrimSpace(name))
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })
}

// AsSpelled returns the place with its last name as the caller spelled it, if the disk takes that for the name that
// it stores. A rename that changes only the case of a name leads there.
func (p Place) AsSpelled() (Place, bool) {
	stored, spelled := filepath.Base(p.Path), filepath.Base(p.Spelled)
	if stored == spelled || fold(stored) != fold(spelled) {
		return p, false
	}
	p.Path, p.Relative = strings.TrimSuffix(p.Path, stored)+spelled, strings.TrimSuffix(p.Relative, stored)+spelled
	p.respelled = true
	return p, true
}

// IsShadowed reports whether the place comes from AsSpelled, and the disk still stores its name in other letters. The
// system then finds a file under the name, but it is not this place's.
func (p Place) IsShadowed() bool { return p.respelled && asStored(p.Path) != p.Path }
