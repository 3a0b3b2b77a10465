package diff

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"emend/edits"
)

const contextLines = 3

// A Side is a file before or after a change.
type Side struct {
	Path       string // relative, with slashes; "" for no file
	Executable bool
}

func (s Side) mode() string {
	if s.Executable {
		return "100755"
	}
	return "100644"
}

// Unified prints hunks as git would, so that `git apply` takes the result, or several in a row.
// Two paths that differ mean a rename. If nothing changes, the result is empty.
func Unified(before, after Side, text string, hunks []edits.Edit) string {
	oldPath, newPath := before.Path, after.Path
	if before == after && len(hunks) == 0 {
		return ""
	}
	if newPath == "" && text != "" {
		hunks = []edits.Edit{{End: len(text)}}
	}
	var out strings.Builder
	size := 256
	for _, hunk := range hunks {
		size += hunk.End - hunk.Start + len(hunk.New)
	}
	out.Grow(size + size/16 + min(len(text), 256*len(hunks)) + 32*len(hunks))

	fmt.Fprintf(&out, "diff --git %s %s\n", quote("a/"+cmp.Or(oldPath, newPath)), quote("b/"+cmp.Or(newPath, oldPath)))
	switch {
	case oldPath == "":
		fmt.Fprintf(&out, "new file mode %s\n", after.mode())
	case newPath == "":
		fmt.Fprintf(&out, "deleted file mode %s\n", before.mode())
	case before.Executable != after.Executable:
		fmt.Fprintf(&out, "old mode %s\nnew mode %s\n", before.mode(), after.mode())
	}
	if oldPath != newPath && oldPath != "" && newPath != "" {
		fmt.Fprintf(&out, "rename from %s\nrename to %s\n", quote(oldPath), quote(newPath))
	}
	if len(hunks) > 0 {
		fmt.Fprintf(&out, "--- %s\n+++ %s\n", label("a/", oldPath), label("b/", newPath))
		writeSections(&out, text, hunks)
	}
	return out.String()
}

// writeSections prints each group of hunks whose context lines meet under one "@@" line.
func writeSections(out *strings.Builder, text string, hunks []edits.Edit) {
	var done, linesDone, linesGained int
	for len(hunks) > 0 {
		start, end, count := contextStart(text, hunks[0].Start), contextEnd(text, hunks[0].End), 1
		for ; count < len(hunks) && hunks[count].Start <= contextEnd(text, end); count++ {
			end = contextEnd(text, hunks[count].End)
		}
		section := hunks[:count]
		summary := Summarize(text, section)
		linesDone += strings.Count(text[done:start], "\n")
		lines, gain := edits.CountLines(text[start:end]), summary.Added-summary.Removed
		writeRange(out, "@@ -", linesDone, lines)
		writeRange(out, " +", linesDone+linesGained, lines+gain)
		out.WriteString(" @@\n")
		for _, hunk := range section {
			writeLines(out, ' ', text[start:hunk.Start])
			writeLines(out, '-', text[hunk.Start:hunk.End])
			writeLines(out, '+', hunk.New)
			start = hunk.End
		}
		writeLines(out, ' ', text[start:end])
		hunks, done, linesDone, linesGained = hunks[count:], end, linesDone+lines, linesGained+gain
	}
}

func contextStart(text string, offset int) int {
	for n := 0; n < contextLines && offset > 0; n++ {
		offset = edits.LineStart(text, offset-1)
	}
	return offset
}

func contextEnd(text string, offset int) int {
	for range contextLines {
		offset = edits.LineEnd(text, offset)
	}
	return offset
}

// writeRange prints a range of lines. An empty one goes by the line before it.
func writeRange(out *strings.Builder, prefix string, linesBefore, count int) {
	digits := strconv.AppendInt(make([]byte, 0, 32), int64(linesBefore+min(count, 1)), 10)
	if count != 1 {
		digits = strconv.AppendInt(append(digits, ','), int64(count), 10)
	}
	out.WriteString(prefix)
	out.Write(digits)
}

func writeLines(out *strings.Builder, sign byte, text string) {
	for line := range strings.Lines(text) {
		out.WriteByte(sign)
		out.WriteString(line)
		if line[len(line)-1] != '\n' {
			out.WriteString("\n\\ No newline at end of file\n")
		}
	}
}

// label returns a name for a "---" or "+++" line, where a tab marks the end of one with spaces.
func label(prefix, path string) string {
	switch {
	case path == "":
		return "/dev/null"
	case strings.Contains(path, " "):
		return quote(prefix+path) + "\t"
	}
	return quote(prefix + path)
}

// quote writes a path as a C string if it needs that, as git does with core.quotePath off.
func quote(path string) string {
	var escaped strings.Builder
	for _, c := range []byte(path) {
		switch {
		case c == '"' || c == '\\':
			escaped.Write([]byte{'\\', c})
		case c < ' ' || c == 0x7f:
			fmt.Fprintf(&escaped, `\%03o`, c)
		default:
			escaped.WriteByte(c)
		}
	}
	if escaped.Len() == len(path) {
		return path
	}
	return `"` + escaped.String() + `"`
}
