package command

// This file holds the arguments and results of the commands that are for people.

import (
	"cmp"
	"time"
)

// LastTurn stands for the latest turn that still has changes.
const LastTurn = "last"

const defaultHistoryLimit = 20

// A Selection chooses changes. At most one of its fields is set, and none means all.
type Selection struct {
	HunkID string
	Files  []Lines
	Turn   string
}

// Lines chooses the changes that touch some lines of a file or, without Line, all of its changes.
type Lines struct {
	FilePath string `json:"file_path,omitempty" jsonschema:"The changes of this file or folder"`
	Line     int    `json:"line,omitempty" jsonschema:"Only those on this line, from 1"`
	EndLine  int    `json:"end_line,omitempty" jsonschema:"Or on any line from line to this one"`
}

type changesArguments struct {
	FilePath    string `json:"file_path,omitempty" jsonschema:"Only this file or folder"`
	IncludeBase bool   `json:"include_base,omitempty" jsonschema:"Return each file's text without its changes"`
}

func (a *changesArguments) fill(request *Request) error {
	if request.IncludeBase = a.IncludeBase; a.FilePath != "" {
		request.Selection.Files = []Lines{{FilePath: a.FilePath}}
	}
	return nil
}

type keepArguments struct {
	HunkID string `json:"hunk_id,omitempty" jsonschema:"One hunk"`
	Lines
	Files list[Lines] `json:"files,omitempty" jsonschema:"Several files or lines"`
	Turn  string      `json:"turn,omitempty" jsonschema:"The changes of a turn: its id, or last"`
	All   bool        `json:"all,omitempty" jsonschema:"Every change under the roots"`
}

func (a *keepArguments) fill(request *Request) error {
	given := 0
	for _, isSet := range []bool{a.HunkID != "", a.Lines != Lines{}, len(a.Files) > 0, a.Turn != "", a.All} {
		if isSet {
			given++
		}
	}
	if given != 1 {
		return invalid("give exactly one of hunk_id, file_path, files, turn and all:true")
	}
	if a.Lines != (Lines{}) {
		a.Files = list[Lines]{a.Lines}
	}
	for i, lines := range a.Files {
		a.Files[i].EndLine = cmp.Or(lines.EndLine, lines.Line)
		switch {
		case lines.FilePath == "":
			return invalid("file_path is missing or empty")
		case lines.Line < 0 || a.Files[i].EndLine < lines.Line || lines.Line == 0 && lines.EndLine != 0:
			return invalid("line must be 1 or more, and end_line no less than line")
		}
	}
	request.Selection = Selection{HunkID: a.HunkID, Files: a.Files, Turn: a.Turn}
	return nil
}

type revertArguments struct {
	keepArguments
	Options
}

func (a *revertArguments) fill(request *Request) error {
	return cmp.Or(a.keepArguments.fill(request), a.Options.fill(request))
}

type historyArguments struct {
	Limit int `json:"limit,omitempty" jsonschema:"Most transactions to list; 20 by default"`
}

func (a *historyArguments) fill(request *Request) error {
	if request.Limit = cmp.Or(a.Limit, defaultHistoryLimit); a.Limit < 0 {
		return invalid("limit must not be negative")
	}
	return nil
}

type showArguments struct {
	TransactionID string `json:"transaction_id" jsonschema:"As history lists it"`
}

func (a *showArguments) fill(request *Request) error {
	if request.TransactionID = a.TransactionID; a.TransactionID == "" {
		return invalid("transaction_id is missing or empty")
	}
	return nil
}

// A ChangesResult is the answer to changes.
type ChangesResult struct {
	Files []ChangedFile `json:"files,omitzero"`
}

// A ChangedFile is a file with changes that nobody has kept or reverted.
type ChangedFile struct {
	FilePath      string  `json:"file_path"`
	Created       bool    `json:"created,omitzero"`
	Deleted       bool    `json:"deleted,omitzero"`
	MovedFrom     string  `json:"moved_from,omitzero"`
	LinesAdded    int     `json:"lines_added"`
	LinesRemoved  int     `json:"lines_removed"`
	BufferVersion *int32  `json:"buffer_version,omitzero"` // of the open document that the lines refer to
	Base          *string `json:"base,omitzero"`
	Hunks         []Hunk  `json:"hunks"`
}

// A Hunk is one change.
type Hunk struct {
	ID          string `json:"id"`
	Line        int    `json:"line"` // from 1, in today's text; of a removal, the line after it
	Old         string `json:"old"`
	New         string `json:"new"`
	Caller      string `json:"caller"` // the agent's plain name
	Explanation string `json:"explanation,omitzero"`
	Turn        string `json:"turn"`
	Edited      bool   `json:"edited,omitzero"` // it includes edits of the user's own
}

// A HistoryResult is the answer to history. show gives one row too, with its diff in Result.DiffPreview.
type HistoryResult struct {
	Transactions []Transaction `json:"transactions,omitzero"`
}

// A Transaction is one row of history.
type Transaction struct {
	ID          string            `json:"id"`
	Time        time.Time         `json:"time"`
	Command     string            `json:"command,omitzero"`
	Agent       string            `json:"agent,omitzero"`
	Explanation string            `json:"explanation,omitzero"`
	Turn        string            `json:"turn,omitzero"`
	Undoes      string            `json:"undoes,omitzero"`
	State       string            `json:"state,omitzero"`
	Files       []TransactionFile `json:"files"`
}

// The states of a transaction that does not stand.
const (
	Undone  = "undone"
	Gone    = "gone" // something other than emend's undo took it back
	Damaged = "damaged"
)

// A TransactionFile is what a transaction did to one file.
type TransactionFile struct {
	FilePath     string `json:"file_path"`
	Kind         Kind   `json:"kind"`
	MovedFrom    string `json:"moved_from,omitzero"`
	LinesAdded   int    `json:"lines_added"`
	LinesRemoved int    `json:"lines_removed"`
	Gone         bool   `json:"gone,omitzero"`
}
