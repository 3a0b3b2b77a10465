package harness

import (
	"path/filepath"
	"slices"
)

// A ChangedFile is one file of emend/changes, or of the changes command.
type ChangedFile struct {
	URI       string `json:"uri"`
	Label     string `json:"label"`
	FilePath  string `json:"file_path"`
	Version   *int   `json:"version"`
	Created   bool   `json:"created"`
	Deleted   bool   `json:"deleted"`
	MovedFrom string `json:"moved_from"`
	Hunks     []Hunk `json:"hunks"`
}

// A Hunk is one change.
type Hunk struct {
	ID        string `json:"id"`
	Line      int    `json:"line"`
	Old       string `json:"old"`
	New       string `json:"new"`
	Turn      string `json:"turn"`
	Edited    bool   `json:"edited"`
	Unsure    bool   `json:"unsure"`
	Committed bool   `json:"committed"`
}

// IsSure reports whether the hunk is listed as the agent's alone.
func (h Hunk) IsSure() bool { return !h.Edited && !h.Unsure }

// A Turn is one entry in the result of `turns`.
type Turn struct {
	ID        string `json:"id"`
	Agent     string `json:"agent"`
	Prompt    string `json:"prompt"`
	Unsure    bool   `json:"unsure"`
	TakenBack bool   `json:"taken_back"`
	Files     []struct {
		Path    string `json:"file_path"`
		Added   int    `json:"lines_added"`
		Removed int    `json:"lines_removed"`
	} `json:"files"`
}

// Names returns the base names of the turn's files, sorted.
func (t Turn) Names() (names []string) {
	for _, file := range t.Files {
		names = append(names, filepath.Base(file.Path))
	}
	slices.Sort(names)
	return names
}
