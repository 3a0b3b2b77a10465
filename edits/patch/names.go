package patch

import (
	"slices"
	"strconv"
	"strings"
)

const noFile = "/dev/null"

// fileName reads the name on a "---" or "+++" line, which a tab parts from a time stamp.
func fileName(field string) string {
	name, _, _ := strings.Cut(field, "\t")
	return unquote(strings.TrimSpace(name))
}

// unquote reads a name that git has written as a C string.
func unquote(name string) string {
	if plain, err := strconv.Unquote(name); err == nil && name[0] == '"' {
		return plain
	}
	return name
}

// gitNames splits the line that starts a file of a git diff. Where it is needed the two names
// are of one file, so they are equally long, whatever spaces they hold.
func gitNames(line string) (old, current string) {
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
	case oldPrefix == "a" && newPrefix == "b", oldPrefix == "a" && current == noFile, old == noFile && newPrefix == "b":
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
