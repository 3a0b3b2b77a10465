package command

// This file holds the arguments and results of the commands that are for people.

import (
	"cmp"
	"time"
)

// LastTurn stands for the latest turn that has not been taken back or, in a keep, that still has changes.
const LastTurn = "last"

const defaultHistoryLimit = 20

// A Selection chooses changes. With no field set it means all.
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
	Turn        string `json:"turn,omitempty" jsonschema:"Only those of a turn: its id, or last"`
	IncludeBase bool   `json:"include_base,omitempty" jsonschema:"Return each file's text without its changes"`
}

func (a *changesArguments) fill(request *Request) error {
	request.IncludeBase, request.Selection.Turn = a.IncludeBase, a.Turn
	if a.FilePath != "" {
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
	Limit int `json:"limit,omitempty" jsonschema:"The most to list; 20 by default"`
}

func (a *historyArguments) fill(request *Request) error {
	request.Limit = cmp.Or(a.Limit, defaultHistoryLimit)
	if a.Limit < 0 {
		return invalid("limit must not be negative")
	}
	return nil
}

type showArguments struct {
	TransactionID string `json:"transaction_id,omitempty" jsonschema:"As history lists it; a turn's id will do too"`
	Turn          string `json:"turn,omitempty" jsonschema:"In place of transaction_id: as turns lists it"`
}

func (a *showArguments) fill(request *Request) error {
	request.TransactionID, request.Selection.Turn = a.TransactionID, a.Turn
	if (a.TransactionID == "") == (a.Turn == "") {
		return invalid("transaction_id is missing or empty; give that or turn, and not both")
	}
	return nil
}

type rewindArguments struct {
	Turn  string `json:"turn" jsonschema:"The first turn to take back, as turns lists it"`
	Exact bool   `json:"exact,omitempty" jsonschema:"Put every file back as it was at that prompt, your own work too"`
	Options
}

func (a *rewindArguments) fill(request *Request) error {
	request.Selection.Turn, request.Exact = a.Turn, a.Exact
	if a.Turn == "" {
		return invalid("turn is missing or empty").Hint("`emend turns` lists the turns.")
	}
	return a.Options.fill(request)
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
	OldMode       string  `json:"old_mode,omitzero"` // as git spells one, but with all its bits; set if it has changed
	Mode          string  `json:"mode,omitzero"`
	Reencoded     bool    `json:"reencoded,omitzero"` // its byte order mark has changed
	Caller        string  `json:"caller,omitzero"`    // who did all that; and the next three as of a hunk
	Turn          string  `json:"turn,omitzero"`
	Unsure        bool    `json:"unsure,omitzero"`
	Committed     bool    `json:"committed,omitzero"`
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
	Edited      bool   `json:"edited,omitzero"`    // it includes edits of the user's own
	Unsure      bool   `json:"unsure,omitzero"`    // the user may have written it
	Committed   bool   `json:"committed,omitzero"` // by the agent

	// Of code that was moved: the hunk with its other half.
	MovedTo   *HunkPlace `json:"moved_to,omitzero"`
	MovedFrom *HunkPlace `json:"moved_from,omitzero"`
}

// A HunkPlace names a hunk.
type HunkPlace struct {
	FilePath string `json:"file_path"`
	Line     int    `json:"line"`
	ID       string `json:"id"`
}

// A TurnsResult is the answer to turns, and to show for a turn.
type TurnsResult struct {
	Turns []Turn `json:"turns,omitzero"`
}

// A Turn is all that an agent did for one prompt.
type Turn struct {
	ID        string            `json:"id"`
	Time      time.Time         `json:"time"`
	Agent     string            `json:"agent,omitzero"`
	Prompt    string            `json:"prompt"`
	Unsure    bool              `json:"unsure,omitzero"`     // the user may have written some of it
	TakenBack bool              `json:"taken_back,omitzero"` // by a revert of the turn, or a rewind
	Files     []TransactionFile `json:"files"`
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
	Unsure      bool              `json:"unsure,omitzero"`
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
