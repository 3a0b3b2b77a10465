package hosts

// This file holds the parts that are wholly emend's. Those that it shares with the user are in shared.go.

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"

	"emend/buffers/disk"
	"emend/lsp/policy"
)

// signature marks a file or a line as one that set-up may replace and remove.
const signature = "Written by `emend setup`"

// An ownFile starts with the signature.
type ownFile struct{ path, text string }

func (f ownFile) location() string { return f.path }

func (f ownFile) state() State {
	switch text := readText(f.path); {
	case text == f.text:
		return SetUp
	case strings.Contains(text, signature):
		return Outdated
	}
	return NotSetUp
}

func (f ownFile) install() error {
	if disk.Exists(f.path) && f.state() == NotSetUp {
		return notOurs(f.path)
	}
	return writeText(f.path, f.text)
}

func (f ownFile) remove() error { return os.Remove(f.path) }

// An ownFolder is a plugin or an extension, with its files by their names in it.
type ownFolder struct {
	path  string
	files map[string]string
}

// marker holds the signature, for which JSON has no place.
func (f ownFolder) marker() ownFile {
	return ownFile{filepath.Join(f.path, ".emend-setup"), signature + ", which replaces this folder.\n"}
}

func (f ownFolder) location() string { return f.path }

func (f ownFolder) state() State {
	if f.marker().state() == NotSetUp {
		return NotSetUp
	}
	for name, text := range f.files {
		if readText(filepath.Join(f.path, name)) != text {
			return Outdated
		}
	}
	return SetUp
}

func (f ownFolder) install() error {
	if disk.Exists(f.path) && f.state() == NotSetUp {
		return notOurs(f.path)
	}
	if err := errors.Join(f.remove(), f.marker().install()); err != nil {
		return err
	}
	for name, text := range f.files {
		if err := writeText(filepath.Join(f.path, name), text); err != nil {
			return err
		}
	}
	return nil
}

func (f ownFolder) remove() error { return os.RemoveAll(f.path) }

func notOurs(path string) error {
	return fmt.Errorf("%s was not installed by this command; move it away first", path)
}

// readText returns "" for a file that cannot be read.
func readText(path string) string {
	data, _ := os.ReadFile(path)
	return string(data)
}

// readJSON fills in what it can of a host's settings, which may have comments. A file that it cannot
// read is one that the host cannot read either.
func readJSON(path string, value any) {
	if data, err := hujson.Standardize([]byte(strings.TrimPrefix(readText(path), byteOrderMark))); err == nil {
		_ = json.Unmarshal(data, value, Lenient)
	}
}

// readTOML is readJSON for TOML.
func readTOML(path string, value any) {
	_ = toml.Unmarshal([]byte(strings.TrimPrefix(readText(path), byteOrderMark)), value)
}

const byteOrderMark = "\ufeff"

// writeText replaces a file in one step. It keeps its mode, and a link to it from a folder of dotfiles.
func writeText(path, text string) error {
	path = policy.CanonicalOrSame(path)
	mode := fs.FileMode(0o600)
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".emend-*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(draft.Name()) }()
	_, err = draft.WriteString(text)
	if err = errors.Join(err, draft.Chmod(mode), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}
