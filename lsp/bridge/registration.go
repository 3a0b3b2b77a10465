package bridge

import (
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"emend/lsp/policy"
)

// A Description is what a server tells others about its editor.
type Description struct {
	Name       string
	Label      string   // tells it from others of the same name
	Folders    []string // canonical
	PID        int      // of the editor's process
	TerminalID string   // what the terminals that it hosts have in EMEND_EDITOR

	Transient bool      // it was started for one file, as by git commit
	NoReviews bool      // it is known not to show them
	Suspended bool      // as by Ctrl+Z
	Focused   time.Time // when the user was last in it
}

// A registration is what a server publishes, so that routing asks no one and works while the
// server is frozen. Its file is a log, since rewriting it for each of a thousand opened files would
// be quadratic. A record is a tag, a value and a NUL; a last one that is not yet whole is ignored.
type registration struct {
	Description
	settings string         // as JSON
	open     map[string]int // canonical path → buffers
}

// registrationHeader changes whenever the registration or the socket's methods do.
const registrationHeader = "emend 3\x00"

const (
	tagDescription = 'D' // the last one counts
	tagSettings    = 'S'
	tagOpened      = '+'
	tagClosed      = '-'
)

var errOtherVersion = errors.New("it runs another version of emend")

func record(tag byte, value string) string { return string(tag) + value + "\x00" }

func encode(plainValue any) string {
	encoded, _ := json.Marshal(plainValue, jsontext.AllowInvalidUTF8(true)) // a plain value cannot fail
	return string(encoded)
}

func (r *registration) count(tag byte, path string) {
	if tag == tagOpened {
		r.open[path]++
	} else if r.open[path]--; r.open[path] <= 0 {
		delete(r.open, path)
	}
}

func readRegistration(path string) (*registration, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	log, ok := strings.CutPrefix(string(data), registrationHeader)
	if !ok {
		return nil, errOtherVersion
	}
	r, description := &registration{open: map[string]int{}}, ""
	for entry := range strings.SplitSeq(log[:strings.LastIndexByte(log, 0)+1], "\x00") {
		switch {
		case entry == "":
		case entry[0] == tagDescription:
			description = entry[1:]
		case entry[0] == tagSettings:
			r.settings = entry[1:]
		default:
			r.count(entry[0], entry[1:])
		}
	}
	return r, json.Unmarshal([]byte(description), &r.Description)
}

// write replaces the file in one step. It is not synced, since it means nothing after a reboot.
func (r *registration) write(path string) error {
	log := []byte(registrationHeader + record(tagDescription, encode(r.Description)) + record(tagSettings, r.settings))
	for file, buffers := range r.open {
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
func (r *registration) opened(paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return r.open[path] == 0 })
}

// depth is the length of the innermost of the editor's folders that holds path, or 0.
func (r *registration) depth(path string) int {
	depth := 0
	for _, folder := range r.Folders {
		if policy.Within(path, folder) {
			depth = max(depth, len(folder))
		}
	}
	return depth
}

// concerns reports whether the editor has a folder around or inside a root, or a file under one.
func (r *registration) concerns(roots []string) bool {
	for path := range r.open {
		if policy.Within(path, roots...) {
			return true
		}
	}
	return slices.ContainsFunc(r.Folders, func(folder string) bool { return policy.Within(folder, roots...) }) ||
		slices.ContainsFunc(roots, func(root string) bool { return policy.Within(root, r.Folders...) })
}
