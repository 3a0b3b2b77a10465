// Package upgradetest provides histories that the releases of older formats wrote, with their files.
// scripts/history-fixtures made them, and tells what happened in each.
package upgradetest

import (
	"embed"
	"fmt"
	"hash/crc32"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"emend/buffers/history"
)

//go:embed all:testdata
var testdata embed.FS

// placeholder is where the fixtures' files were.
const placeholder = "/tmp/fixture/work"

// Load puts the history of a format into an emend home, and its files into root, as if they had been written there a
// few minutes ago. The last transaction of each was killed between the renames of the files "first" and "second".
func Load(t testing.TB, format int, home, root string) {
	t.Helper()
	fixture, err := fs.Sub(testdata, fmt.Sprint("testdata/format", format))
	if err != nil {
		t.Fatal(err)
	}
	m := newMove(fixture, root)
	for from, to := range map[string]string{"history": filepath.Join(home, "history"), "work": root} {
		err := fs.WalkDir(fixture, from, func(name string, file fs.DirEntry, err error) error {
			if err != nil || file.IsDir() {
				return err
			}
			data, err := fs.ReadFile(fixture, name)
			if err != nil {
				return err
			}
			name, text := m.file(name, string(data))
			target := filepath.Join(to, strings.TrimPrefix(name, from))
			if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
				return err
			}
			return os.WriteFile(target, []byte(text), 0o644)
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}

// A move takes a fixture to another folder and a later time.
type move struct {
	root  string
	delay time.Duration
	ids   *strings.Replacer
}

func newMove(fixture fs.FS, root string) move {
	names, _ := fs.Glob(fixture, "history/[ej]*/*") // the entries, and then the journal
	var ids, pairs []string
	for _, name := range names {
		id, _, _ := strings.Cut(path.Base(name), ".")
		ids = append(ids, id)
	}
	delay := time.Since(history.TimeOf(ids[0])).Truncate(time.Second) - 5*time.Minute
	for _, id := range ids {
		const randomCharacters = 3
		tick := history.TimeOf(id).Add(delay).UnixMicro()
		pairs = append(pairs, id, strconv.FormatInt(tick, 36)+id[len(id)-randomCharacters:])
	}
	return move{root, delay, strings.NewReplacer(pairs...)}
}

// file returns the new name and the new content of one file.
func (m move) file(name, data string) (string, string) {
	name = m.ids.Replace(name)
	switch folder := path.Dir(name); {
	case name == "history/index":
		return name, m.index(data)
	case folder == "history/entries" || folder == "history/journal":
		if strings.HasPrefix(data, "{") { // format 1 has no frames
			return name, m.entry(data)
		}
		return name, mapFrames(data, m.entry)
	case path.Dir(folder) == "history/records":
		data = mapFrames(data, func(body string) string { return m.record(folder, body) })
		return path.Join(folder, recordName(data)), data
	}
	return name, data
}

func (m move) index(data string) (moved string) {
	for line := range strings.Lines(data[1:]) {
		id, _, _ := strings.Cut(m.ids.Replace(line), " ")
		moved += fmt.Sprintf("\n%s %08x", id, crc32.ChecksumIEEE([]byte(id)))
	}
	return moved
}

var (
	timePattern = regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-][\d:]+)`)
	pathPattern = regexp.MustCompile(placeholder + `[\w/.]*`)
	keyPattern  = regexp.MustCompile(`"key":"([^"]*)"`)
)

// text moves the ids, the times and the paths in a text. escape spells a path.
func (m move) text(text string, escape func(string) string) string {
	text = timePattern.ReplaceAllStringFunc(m.ids.Replace(text), func(found string) string {
		at, _ := time.Parse(time.RFC3339Nano, found) // emend wrote it
		return at.Add(m.delay).Format(time.RFC3339Nano)
	})
	return pathPattern.ReplaceAllStringFunc(text, func(found string) string {
		return escape(filepath.Join(m.root, strings.TrimPrefix(found, placeholder)))
	})
}

func (m move) entry(body string) string {
	return m.text(body, func(path string) string { return (&url.URL{Path: path}).EscapedPath() })
}

func (m move) record(folder, body string) string {
	header, value, _ := strings.Cut(body, "\n")
	key := m.text(keyOf(header), func(path string) string { return path })
	header = keyPattern.ReplaceAllLiteralString(header, `"key":"`+url.QueryEscape(key)+`"`)
	if path.Base(folder) == "changes-cursor" { // it counts from the time of the first entry
		seq, _ := strconv.ParseInt(value, 10, 64)
		return fmt.Sprint(header, "\n", seq+m.delay.Microseconds())
	}
	return header + "\n" + m.text(value, func(path string) string { return strings.Trim(strconv.Quote(path), `"`) })
}

func keyOf(record string) string {
	key, _ := url.QueryUnescape(keyPattern.FindStringSubmatch(record)[1]) // emend wrote it
	return key
}

func recordName(record string) string {
	const keyInName = 160
	key := keyOf(record)
	escaped := url.QueryEscape(key)
	return "k" + escaped[:min(len(escaped), keyInName)] + "-" + history.VersionOf(key)
}

// mapFrames changes the body of each frame, and gives it its checksum and its length.
func mapFrames(data string, change func(body string) string) (changed string) {
	for data != "" {
		line, rest, _ := strings.Cut(data, "\n")
		_, digits, _ := strings.Cut(line, " ")
		size, _ := strconv.Atoi(digits)
		body := change(rest[:size])
		changed += fmt.Sprintf("%s %d\n%s", history.VersionOf(body), len(body), body)
		data = rest[size:]
	}
	return changed
}
