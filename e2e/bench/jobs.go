package main

import (
	"fmt"
	"slices"
	"strings"

	. "emend/e2e/harness"
)

// A job is one call on fresh copies of a file.
type job struct {
	name, command string
	files         int
	before, after string
	pairs         []string // of old and new strings
	arguments     func(paths []string) Args
	refusal       string
}

var vocabulary = strings.Fields(
	"err ctx name value index result buffer request options count item next handler config path size key state")

// source returns lines that look like code, and repeat as code does.
func (b *bench) source(count int) []string {
	word := func() string { return vocabulary[b.random.IntN(len(vocabulary))] }
	var lines []string
	for len(lines) < count {
		lines = append(lines, fmt.Sprintf("func %s%d(%s *%s) error {", word(), len(lines), word(), word()))
		for range 1 + b.random.IntN(5) {
			lines = append(lines, fmt.Sprintf("\t%s, err := %s.%s(%s, %s[%d], \"%s %s\")", word(), word(), word(),
				word(), word(), b.random.IntN(1000), word(), word()),
				"\tif err != nil {", "\t\treturn err", "\t}")
		}
		lines = append(lines, "\treturn nil", "}", "")
	}
	return lines[:count]
}

func joined(lines []string) string { return strings.Join(lines, "\n") + "\n" }

// batch changes count lines, all over a text of that many lines.
func (b *bench) batch(name string, lines, count int) job {
	before := b.source(lines)
	after, j := slices.Clone(before), job{name: name, command: "multi_edit", files: 1}
	for _, at := range b.random.Perm(lines)[:count] {
		before[at], after[at] = fmt.Sprintf("\tsite%d := lookup(ctx, key)",
			at), fmt.Sprintf("\tsite%d, ok := find(ctx, key)", at)
		j.pairs = append(j.pairs, before[at]+"\n", after[at]+"\n")
	}
	j.before, j.after = joined(before), joined(after)
	j.arguments = func(paths []string) Args { return Batch(paths[0], j.pairs...) }
	return j
}

func (j job) as(name, command string, arguments func(path string) Args) job {
	j.name, j.command, j.arguments = name, command, func(paths []string) Args { return arguments(paths[0]) }
	return j
}

func (j job) unchanged(refusal string) job {
	j.after, j.refusal = j.before, refusal
	return j
}

func (j job) withOld(name string, change func(old string) string) job {
	j.pairs = slices.Clone(j.pairs)
	for i := 0; i < len(j.pairs); i += 2 {
		j.pairs[i] = change(j.pairs[i])
	}
	return j.as(name, "multi_edit", func(path string) Args { return Batch(path, j.pairs...) })
}

func (j job) rewrite(name string) job {
	return j.as(name, "replace_file_contents", func(path string) Args {
		return Args{"file_path": path, "new_content": j.after, "require_confirmation": false}
	})
}

func (j job) patch(name string) job {
	return j.as(name, "apply_patch", func(path string) Args {
		var blocks strings.Builder
		for pair := range slices.Chunk(j.pairs, 2) {
			fmt.Fprintf(&blocks, "@@\n-%s+%s", pair[0], pair[1])
		}
		return Args{"patch": fmt.Sprintf("--- %s\n+++ %[1]s\n%s", path, &blocks)}
	})
}

func (j job) replacing(name, old, replacement string) job {
	j.after = strings.ReplaceAll(j.before, old, replacement)
	return j.as(name, "multi_edit", func(path string) Args {
		return Args{"file_path": path,
			"edits": []Args{{"old_string": old, "new_string": replacement, "replace_all": true}}}
	})
}

func (j job) inFiles(name string, count int) job {
	j.name, j.command, j.files = name, "multi_edit_files", count
	j.arguments = func(paths []string) Args {
		var entries []Args
		for _, path := range paths {
			entries = append(entries, Batch(path, j.pairs...))
		}
		return Args{"files": entries}
	}
	return j
}

func (j job) read(name string) job {
	return j.unchanged("").as(name, "read_file", func(path string) Args { return Args{"file_path": path} })
}

// undo is timed after the job's own edits have been made.
func (j job) undo(name string) job {
	return j.unchanged("").as(name, "undo", func(string) Args { return Args{} })
}

func stale(old string) string { return strings.Replace(old, "lookup", "lookout", 1) }

// everyCommand returns a job for each command, on a small or a large text.
func (b *bench) everyCommand(size string, lines, edits, files int) []job {
	one, many := b.batch("", lines, 1), b.batch("", lines, edits)
	title := func(format string, args ...any) string { return fmt.Sprintf(format, args...) + ", " + size }
	return []job{
		one.read(title("read_file")),
		one.unchanged("").as(title("status"), "status", func(string) Args { return Args{} }),
		one.unchanged("").as(title("edit_file, dry run"), "edit_file", func(path string) Args {
			return Args{"file_path": path, "old_string": one.pairs[0], "new_string": one.pairs[1], "dry_run": true}
		}),
		one.withOld(title("multi_edit, 1 edit"), strings.Clone),
		many.withOld(title("multi_edit, %d edits", edits), strings.Clone),
		one.withOld(title("multi_edit, a miss"), stale).unchanged("MATCH_NOT_FOUND"),
		many.rewrite(title("replace_file_contents, %d changed", edits)),
		many.patch(title("apply_patch, %d hunks", edits)),
		many.undo(title("undo, %d edits", edits)),
		b.batch("", 400, 3).inFiles(fmt.Sprintf("multi_edit_files, %d files of 400 lines", files), files),
	}
}
