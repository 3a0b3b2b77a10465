package git

import (
	"context"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// An IndexEntry is a staged file, with the size and time that git last saw it have on disk.
type IndexEntry struct {
	Blob
	Size     int64 // modulo 4 GiB
	Modified time.Time
	Unmerged bool // it has a conflict, and Blob is that of the side that was checked out, if that has the file
}

// Index returns the staged files, by absolute path.
func (r *Repository) Index(ctx context.Context) (map[string]IndexEntry, error) {
	output, err := r.run(ctx, "", "ls-files", "-z", "--stage", "--debug")
	if err != nil {
		return nil, err
	}
	entries := make(map[string]IndexEntry, strings.Count(output, "\x00"))
	for output != "" {
		var line string // "MODE ID STAGE", a tab and the name; lines of "LABEL: VALUE" follow
		line, output, _ = strings.Cut(output, "\x00")
		header, name, _ := strings.Cut(line, "\t")
		fields := strings.Fields(header)
		var seconds, nanoseconds, size int64
		seconds, output = numberAfter(output, "mtime: ")
		nanoseconds, output = numberAfter(output, ":")
		size, output = numberAfter(output, "size: ")
		_, output, _ = strings.Cut(output, "\n")

		blob, stage, path := newBlob(fields[0], fields[1]), fields[2], r.absolute(name)
		switch {
		case blob == Blob{}:
		case stage == "0":
			entries[path] = IndexEntry{Blob: blob, Size: size, Modified: time.Unix(seconds, nanoseconds)}
		case stage == "2":
			entries[path] = IndexEntry{Blob: blob, Unmerged: true}
		default:
			entries[path] = IndexEntry{Blob: entries[path].Blob, Unmerged: true}
		}
	}
	return entries, nil
}

func numberAfter(text, label string) (number int64, rest string) {
	_, text, _ = strings.Cut(text, label)
	rest = strings.TrimLeft(text, "0123456789")
	number, _ = strconv.ParseInt(text[:len(text)-len(rest)], 10, 64)
	return number, rest
}

// IndexFile returns the path of the index. While that file stays the same, so does what git tracks.
func (r *Repository) IndexFile() string { return filepath.Join(r.private, "index") }

// Tracked returns the names of the files and submodules in the index: sorted, relative to Root and with
// slashes. Given absolute paths, it returns only those at or under them.
func (r *Repository) Tracked(ctx context.Context, paths ...string) ([]string, error) {
	arguments := []string{"ls-files", "-z", "--"}
	for _, path := range paths {
		name, _ := r.relative(path) // git refuses one that is outside
		arguments = append(arguments, name)
	}
	output, err := r.run(ctx, "", arguments...)
	if output == "" {
		return nil, err
	}
	return strings.Split(strings.TrimSuffix(output, "\x00"), "\x00"), nil
}
