package command

// This file holds the arguments of the commands that only emend's hooks send.

import (
	"io/fs"

	"emend/buffers/disk"
)

// An OutsideWrite names a file that an agent's own tool may have written, and says what it was before.
// One that has neither Before nor Created is brought into its buffer, and not recorded.
type OutsideWrite struct {
	FilePath  string        `json:"file_path"`
	Before    string        `json:"before,omitempty"` // the version of its text, in the history; of MovedFrom, if set
	Encoding  disk.Encoding `json:"encoding,omitempty"`
	Mode      fs.FileMode   `json:"mode,omitempty"`
	Created   bool          `json:"created,omitempty"` // it did not exist
	MovedFrom string        `json:"moved_from,omitempty"`
}

type recordArguments struct {
	Explanation string         `json:"explanation,omitempty"`
	Files       []OutsideWrite `json:"files"`
}

func (a *recordArguments) fill(request *Request) error {
	request.Explanation, request.Writes = a.Explanation, a.Files
	return nil
}

type noArguments struct{}

func (*noArguments) fill(*Request) error { return nil }
