package command

// This file holds the arguments of one edit, and turns a file's edits into a part.

import (
	"fmt"
	"slices"

	"emend/edits"
	"emend/edits/block"
	"emend/edits/match"
)

// An end is where in a file an edit inserts.
type end string

const (
	atStart end = "start"
	atEnd   end = "end"
)

type editArgument struct {
	OldString  string      `json:"old_string,omitempty" jsonschema:"Text to find"`
	NewString  *string     `json:"new_string,omitempty" jsonschema:"Its replacement; empty deletes"`
	ReplaceAll bool        `json:"replace_all,omitempty" jsonschema:"Replace every occurrence"`
	WholeWord  bool        `json:"whole_word,omitempty" jsonschema:"Whole identifiers only; with replace_all, renames"`
	Block      bool        `json:"block,omitempty" jsonschema:"Take the whole function or block that old_string starts"`
	MoveTo     *moveTarget `json:"move_to,omitzero" jsonschema:"In place of new_string"`
	At         end         `json:"at,omitempty" jsonschema:"In place of old_string: insert there; adds no blank line"`
}

type moveTarget struct {
	FilePath string `json:"file_path,omitempty" jsonschema:"Created if missing; default: this file"`
	After    string `json:"after,omitempty" jsonschema:"Start of the block to follow; default: the end"`
}

// moves takes an empty move_to beside a new text for a field that was not used.
func (e editArgument) moves() bool {
	return e.MoveTo != nil && (*e.MoveTo != moveTarget{} || e.NewString == nil || *e.NewString == "")
}

// check refuses arguments that are missing or contradict each other. where is their path.
func (e editArgument) check(where string) *edits.Failure {
	hasText := e.NewString != nil && *e.NewString != ""
	switch {
	case e.At != "" && e.At != atStart && e.At != atEnd:
		return invalid("%sat must be %q or %q", where, atStart, atEnd)
	case e.At != "" && (e.OldString != "" || e.Block || e.moves() || !hasText):
		return invalid("%sat takes a new_string, and no old_string, block or move_to", where)
	case e.At != "":
	case e.OldString == "":
		return invalid("%sold_string is missing or empty", where).
			Hint(`To insert, give at:"start" or "end", or put a neighbouring line in both strings. ` +
				"To create a file, use replace_file_contents.")
	case e.ReplaceAll && (e.Block || e.moves()):
		return invalid("%sreplace_all cannot go with block or move_to", where)
	case e.moves() && hasText:
		return invalid("%smove_to is in place of new_string; move first, and change the text in another edit", where)
	case e.moves() && e.NewString != nil && *e.MoveTo == moveTarget{}:
		return invalid("%snew_string and move_to are both empty", where).
			Hint("To delete, leave out move_to. To move to the end of the file, leave out new_string.")
	case e.NewString == nil && !e.moves():
		return invalid(`%snew_string is missing; send "" to delete old_string`, where)
	}
	return nil
}

func (e editArgument) spec() match.Spec {
	spec := match.Spec{Old: e.OldString, All: e.ReplaceAll, WholeWord: e.WholeWord}
	if e.NewString != nil {
		spec.New = *e.NewString
	}
	return spec
}

func (e editArgument) action() block.Action {
	switch {
	case e.At == atStart:
		return block.Prepend
	case e.At == atEnd:
		return block.Append
	case e.moves() && e.Block:
		return block.Cut
	case e.moves():
		return block.CutText
	case e.Block:
		return block.Replace
	}
	return block.Match
}

// editPart makes a part of the edits of a file. where gives the path of the argument that holds each.
func editPart(path string, items []editArgument, where func(index int) string) (Part, error) {
	part := Part{Count: len(items)}
	isPlain := !slices.ContainsFunc(items, func(edit editArgument) bool { return edit.action() != block.Match })
	for i, edit := range items {
		if failure := edit.check(where(i)); failure != nil {
			failure.EditIndex = new(i)
			return Part{}, failure
		}
		if isPlain {
			part.Specs = append(part.Specs, edit.spec())
			continue
		}
		leaves := edit.moves() && edit.MoveTo.FilePath != "" && edit.MoveTo.FilePath != path
		part.Ops = append(part.Ops, block.Op{Action: edit.action(), Spec: edit.spec(), Index: i, Exported: leaves})
		if !edit.moves() {
			continue
		}
		paste := block.Op{Action: block.Paste, Spec: match.Spec{Old: edit.MoveTo.After}, Index: i}
		if leaves {
			part.Pastes = append(part.Pastes, Paste{edit.MoveTo.FilePath, paste})
		} else {
			part.Ops = append(part.Ops, paste)
		}
	}
	return part, nil
}

func batch(path string, items []editArgument, where string) (Part, error) {
	if len(items) == 0 {
		return Part{}, invalid("%sedits is missing or empty", where)
	}
	return editPart(path, items, func(index int) string { return fmt.Sprintf("%sedits[%d].", where, index) })
}
