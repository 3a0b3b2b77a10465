package pipeline

// This file holds the commands that show past transactions.

import (
	"cmp"
	"context"
	"io/fs"
	"slices"
	"strings"

	"emend/buffers/disk"
	"emend/edits/diff"
	"emend/lsp/command"
	"emend/lsp/plan"
	"emend/lsp/policy"
)

// recentEntries returns the latest entries under the caller's roots, and the damaged ones that may be.
func (c *call) recentEntries() ([]pastEntry, error) {
	var recent []pastEntry
	scope := c.scope()
	for entry, err := range c.pastEntries() {
		if err != nil {
			return nil, err
		}
		if c.inRoots(scope, entry) || entry.Damage != nil && len(entry.Files) == 0 {
			if recent = append(recent, entry); len(recent) == c.Limit {
				break
			}
		}
	}
	return recent, nil
}

func (c *call) listTransactions(ctx context.Context) (*command.Result, error) {
	c.queued()
	recent, err := c.recentEntries()
	if err != nil {
		return nil, err
	}
	rows, err := c.describeEntries(ctx, recent)
	return &command.Result{History: command.HistoryResult{Transactions: rows}}, err
}

func (c *call) describeEntries(ctx context.Context, entries []pastEntry) ([]command.Transaction, error) {
	var paths []string
	for _, entry := range entries {
		if !entry.Undone {
			paths = append(paths, entry.paths...)
		}
	}
	slices.Sort(paths)
	places := c.reachable(slices.Compact(paths))
	elsewhere := c.openElsewhere(places) // what stands in another editor's buffers cannot be told here
	places = slices.DeleteFunc(places, func(place policy.Place) bool { return elsewhere[place.Path] })
	files, err := c.look(ctx, places, ofAll)
	if err != nil {
		return nil, err
	}
	indexOf := map[string]int{}
	for i, file := range files {
		if file.Problem == nil {
			indexOf[file.Place.Path] = i
		}
	}
	past := c.newEntryCache()
	defer past.close()
	rows := make([]command.Transaction, len(entries))
	for i, entry := range entries {
		rows[i] = describeEntry(entry, c.goneFiles(past, entry, indexOf, files))
	}
	return rows, nil
}

// goneFiles tells for each of an entry's files whether its change is known to be gone.
func (c *call) goneFiles(past *entryCache, entry pastEntry, indexOf map[string]int, files []*plan.File) []bool {
	gone, indexes := make([]bool, len(entry.Files)), make([]int, len(entry.Files))
	for i, path := range entry.paths {
		var known bool
		if indexes[i], known = indexOf[path]; !known || entry.Undone || entry.Damage != nil {
			return gone
		}
	}
	records, _ := c.records(past, entry, indexes, files) // without its texts, nothing is known
	for i, r := range records {
		gone[i] = r.gone
	}
	return gone
}

func describeEntry(entry pastEntry, gone []bool) command.Transaction {
	row := command.Transaction{
		ID: entry.ID, Time: entry.Time, Command: entry.Command, Agent: entry.Agent,
		Explanation: entry.Explanation, Turn: entry.Turn, Undoes: entry.Undoes,
	}
	switch {
	case entry.Damage != nil:
		row.State = command.Damaged
	case entry.Undone:
		row.State = command.Undone
	case !slices.Contains(gone, false):
		row.State = command.Gone
	}
	departures := departures(entry.Entry)
	for i, file := range entry.Files {
		shown := command.TransactionFile{
			FilePath: file.Path, Kind: command.Edit, LinesAdded: file.Added, LinesRemoved: file.Removed, Gone: gone[i],
		}
		switch departure, moved := departures[i]; {
		case file.MovedTo > 0:
			continue
		case moved:
			shown.Kind, shown.MovedFrom = command.Move, entry.Files[departure].Path
		case file.Created:
			shown.Kind = command.Create
		case file.Deleted:
			shown.Kind = command.Delete
		}
		row.Files = append(row.Files, shown)
	}
	return row
}

func (c *call) showTransaction(ctx context.Context) (*command.Result, error) {
	c.queued()
	for entry, err := range c.undoCandidates() {
		if err != nil {
			return nil, err
		}
		patch, err := c.patchOf(ctx, entry)
		if err != nil {
			return nil, err
		}
		rows, err := c.describeEntries(ctx, []pastEntry{entry})
		return &command.Result{DiffPreview: patch, History: command.HistoryResult{Transactions: rows}}, err
	}
	return nil, unknownTransaction(c.TransactionID)
}

// patchOf returns what an entry did, as a unified diff.
func (c *call) patchOf(ctx context.Context, entry pastEntry) (string, error) {
	if entry.Damage != nil {
		return "", damaged(entry.Entry)
	}
	list, indexes, err := c.locateEntry(entry)
	if err != nil {
		return "", err
	}
	files, err := c.look(ctx, list.places, ofAll)
	if err != nil {
		return "", err
	}
	past := c.newEntryCache()
	defer past.close()
	records, err := c.records(past, entry, indexes, files)
	if err != nil {
		return "", err
	}
	scope, departures := c.scope(), departures(entry.Entry)
	side := func(path string, mode fs.FileMode) diff.Side {
		place, _ := c.locate(scope, path)
		return diff.Side{Path: cmp.Or(place.Relative, path), Executable: mode&0o100 != 0}
	}
	var patch strings.Builder
	for i, r := range records {
		from, to := side(r.Path, r.Mode), side(r.Path, r.NewMode)
		before, after, isBinary := r.before.Text, r.after, r.before.Encoding == disk.Binary
		switch departure, moved := departures[i]; {
		case r.MovedTo > 0:
			continue
		case moved:
			former := records[departure]
			from, before, isBinary = side(former.Path, former.Mode), former.after, former.before.Encoding == disk.Binary
		case r.Created:
			from, before = diff.Side{}, ""
		case r.Deleted:
			to, before, after = diff.Side{}, r.after, ""
		}
		if isBinary || strings.Contains(after, "\x00") {
			before, after = "", ""
		}
		patch.WriteString(diff.Unified(from, to, before, diff.Lines(before, after)))
	}
	return patch.String(), nil
}
