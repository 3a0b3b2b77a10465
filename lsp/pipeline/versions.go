package pipeline

import (
	"fmt"
	"maps"
	"sync"

	"github.com/zeebo/xxh3"
)

const (
	mostKeptBytes = 16 << 20 // besides the newest text
	mostKeptTexts = 512
	mostNotes     = 50_000
)

// versionOf names a text by its hash.
func versionOf(text string) string { return fmt.Sprintf("%016x", xxh3.HashString(text)) }

// versions remembers the texts that callers have been told of, as the bases of later merges.
type versions struct {
	mu    sync.Mutex
	clock int
	texts map[string]keptText
	bytes int
	notes map[noteKey]note
}

type keptText struct {
	text string
	used int
}

// A note is the version of a file that one caller last saw whole. Under no caller's name it is
// the version of a dirty buffer that holds emend's edits and no typing.
type (
	noteKey struct{ caller, path string }
	note    struct {
		Base
		used int
	}
)

// A Base is a version.
type Base struct {
	Version string
	Turn    int
}

func (c *call) noteBase(f *file, version string) {
	c.versions.note(noteKey{c.caller.ID, f.place.Path}, Base{Version: version})
}
func newVersions() *versions {
	return &versions{texts: map[string]keptText{}, notes: map[noteKey]note{}}
}

// keep returns the version of a text, and holds the text until newer ones crowd it out.
func (v *versions) keep(text string) string {
	version := versionOf(text)
	v.mu.Lock()
	defer v.mu.Unlock()
	v.clock++
	v.bytes += len(text) - len(v.texts[version].text)
	v.texts[version] = keptText{text, v.clock}
	// Halving the age that is kept makes each sweep pay for many calls.
	for age := mostKeptTexts / 2; v.bytes-len(text) > mostKeptBytes || len(v.texts) > mostKeptTexts; age /= 2 {
		for old, kept := range v.texts {
			if v.clock-kept.used > age {
				v.bytes -= len(kept.text)
				delete(v.texts, old)
			}
		}
	}
	return version
}

func (v *versions) text(version string) (string, bool) {
	v.mu.Lock()
	defer v.mu.Unlock()
	kept, ok := v.texts[version]
	return kept.text, ok
}

func (v *versions) note(key noteKey, base Base) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if base.Turn >= v.notes[key].Turn {
		v.notes[key] = note{base, v.clock}
	}
	if len(v.notes) > mostNotes {
		maps.DeleteFunc(v.notes, func(_ noteKey, n note) bool { return v.clock-n.used > mostNotes/4 })
	}
}

func (v *versions) noted(key noteKey) string {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.notes[key].Version
}
