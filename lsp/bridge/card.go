package bridge

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// A card is what a server publishes about its editor, so that routing asks no one and works
// while the server is frozen. Its file is a log of records, each a tag, a value and a NUL:
// opening a file appends one, and a reader ignores a last one that is not yet whole.
type card struct {
	editor   string
	settings string // as JSON
	folders  []string
	open     map[string]int // canonical path → buffers
}

// cardHeader changes whenever the card or the socket's methods do.
const cardHeader = "emend 1\x00"

const (
	tagEditor   = 'E'
	tagSettings = 'S'
	tagFolder   = 'F'
	tagOpened   = '+'
	tagClosed   = '-'
)

var errOtherVersion = errors.New("it runs another version of emend")

func record(tag byte, value string) string { return string(tag) + value + "\x00" }

func (c *card) apply(tag byte, value string) {
	switch tag {
	case tagEditor:
		c.editor = value
	case tagSettings:
		c.settings = value
	case tagFolder:
		c.folders = append(c.folders, value)
	case tagOpened:
		c.open[value]++
	case tagClosed:
		if c.open[value]--; c.open[value] <= 0 {
			delete(c.open, value)
		}
	}
}

func readCard(path string) (*card, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	log, ok := strings.CutPrefix(string(data), cardHeader)
	if !ok {
		return nil, errOtherVersion
	}
	c := &card{open: map[string]int{}}
	for {
		entry, rest, whole := strings.Cut(log, "\x00")
		if !whole {
			return c, nil
		}
		if entry != "" {
			c.apply(entry[0], entry[1:])
		}
		log = rest
	}
}

// write replaces the file in one step. It is not synced, since it means nothing after a reboot.
func (c *card) write(path string) error {
	log := []byte(cardHeader + record(tagEditor, strings.ReplaceAll(c.editor, "\x00", "")) + record(tagSettings, c.settings))
	for _, folder := range c.folders {
		log = append(log, record(tagFolder, folder)...)
	}
	for file, buffers := range c.open {
		log = append(log, strings.Repeat(record(tagOpened, file), buffers)...)
	}
	draft := path + ".new"
	defer func() { _ = os.Remove(draft) }()
	if err := os.WriteFile(draft, log, 0o600); err != nil {
		return err
	}
	return os.Rename(draft, path)
}

func appendRecord(path string, tag byte, value string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = file.WriteString(record(tag, value))
	return errors.Join(err, file.Close())
}

// opened returns those of the paths that the editor has open.
func (c *card) opened(paths []string) []string {
	var open []string
	for _, path := range paths {
		if c.open[path] > 0 {
			open = append(open, path)
		}
	}
	return open
}

// depth is the length of the innermost of the editor's folders that holds path, or 0.
func (c *card) depth(path string) int {
	depth := 0
	for _, folder := range c.folders {
		if within(folder, path) {
			depth = max(depth, len(folder))
		}
	}
	return depth
}

// concerns reports whether the editor has a folder around or inside root, or a file under it.
func (c *card) concerns(root string) bool {
	for _, folder := range c.folders {
		if within(folder, root) || within(root, folder) {
			return true
		}
	}
	for path := range c.open {
		if within(root, path) {
			return true
		}
	}
	return false
}

func within(folder, path string) bool {
	rest, ok := strings.CutPrefix(path, strings.TrimSuffix(folder, string(filepath.Separator)))
	return ok && (rest == "" || rest[0] == filepath.Separator)
}
