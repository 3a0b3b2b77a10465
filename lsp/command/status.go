package command

// A StatusResult is the answer to status.
type StatusResult struct {
	Editor  string       `json:"editor,omitzero"`
	Roots   []string     `json:"roots,omitempty"`
	Active  *Active      `json:"active,omitzero"`
	Buffers []OpenBuffer `json:"buffers,omitempty"`
}

// An OpenBuffer is one row of status.
type OpenBuffer struct {
	FilePath string `json:"file_path"`
	Dirty    bool   `json:"dirty"`
	Unsaved  string `json:"unsaved,omitzero"` // a diff from the file to the buffer
	Problem  string `json:"problem,omitzero"`
}

// Active is where the user is in the editor. Lines count from 1.
type Active struct {
	FilePath  string `json:"file_path"`
	Line      int    `json:"line"`
	EndLine   int    `json:"end_line,omitzero"`
	Selection string `json:"selection,omitzero"`
}
