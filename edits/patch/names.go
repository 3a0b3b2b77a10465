package patch

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

const noFile = "/dev/null"

// fileName reads a "---" or "+++" line. A tab ends the name, which may then end in a space, and
// may be followed by a time stamp. For a missing file, diff -N prints the start of 1970.
func fileName(field string) (name string, atEpoch bool) {
	name, stamp, ended := strings.Cut(field, "\t")
	if !ended {
		name = strings.TrimSpace(name)
	}
	stamp = strings.TrimSpace(stamp)
	if when, err := time.Parse("2006-01-02 15:04:05 -0700", stamp); err == nil {
		atEpoch = when.Unix() == 0
	}
	for _, zoneless := range []string{time.ANSIC, time.DateTime} {
		if when, err := time.Parse(zoneless, stamp); err == nil {
			const zoneStep, widestZone = 15 * 60, 14 * 60 * 60
			atEpoch = when.Unix()%zoneStep == 0 && max(when.Unix(), -when.Unix()) <= widestZone
		}
	}
	return unquote(strings.TrimLeft(name, " ")), atEpoch
}

// unquote reads a name that git has written as a C string, or a model in backticks.
func unquote(name string) string {
	if plain, err := strconv.Unquote(name); err == nil && name[0] != '\'' {
		return plain
	}
	return name
}

// gitNames splits the line that starts a file of a git diff. Where it is needed the two names
// are of one file, so they are equally long, whatever spaces they hold.
func gitNames(line string) (old, current string) {
	if endsInSpaces := strings.Contains(line, "  "); !endsInSpaces {
		line = strings.TrimSpace(line)
	}
	middle := len(line) / 2
	if len(line)%2 == 0 || line[middle] != ' ' {
		old, current, _ = strings.Cut(line, " ")
		return old, current
	}
	return unquote(line[:middle]), unquote(line[middle+1:])
}

// names returns the paths before and after the change, without prefixes such as a/ and b/.
func (h header) names() (old, current string) {
	old, current = h.old, h.new
	if h.git != "" && (old == "" || old == noFile || current == noFile) {
		old, current = gitNames(h.git)
	}
	oldPrefix, oldRest, oldCut := strings.Cut(old, "/")
	newPrefix, newRest, newCut := strings.Cut(current, "/")
	switch {
	case oldPrefix == "a" && (newPrefix == "b" || current == noFile), old == noFile && newPrefix == "b":
		return oldRest, newRest
	case oldPrefix == "a" && oldRest == current:
		return current, current
	case newPrefix == "b" && newRest == old:
		return old, old
	case oldCut && newCut && oldRest == newRest && oldPrefix != newPrefix:
		return oldRest, newRest // git's other prefixes, or two folders that were compared
	}
	return old, current
}

func isBackupOf(old, current string) bool {
	suffix, ok := strings.CutPrefix(old, current)
	return ok && slices.Contains([]string{".orig", ".old", ".bak", ".new", "~"}, suffix)
}

// paddingOf returns the spaces that follow a name at the end of some line of a header.
func paddingOf(header, name string) string {
	for line := range strings.Lines(header) {
		line = strings.TrimRight(line, "\r\n")
		if bare := strings.TrimRight(line, " "); bare != line && strings.HasSuffix(bare, name) {
			return line[len(bare):]
		}
	}
	return ""
}
