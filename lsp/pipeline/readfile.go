package pipeline

import (
	"context"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"unicode/utf8"

	"emend/buffers/disk"
	"emend/buffers/history"
	"emend/edits"
	"emend/edits/match"
	"emend/lsp/command"
	"emend/lsp/plan"
	"emend/lsp/policy"
)

// fieldBytes is the part of a page that is left for the result's other fields, besides its path.
const fieldBytes = 1024

func (c *call) readFile(ctx context.Context) (*command.Result, error) {
	places, _, err := c.locateParts()
	if err != nil {
		// A folder's name may end in a slash, which a file's may not.
		bare := strings.TrimRight(strings.TrimSuffix(filepath.ToSlash(c.Parts[0].Path), "/."), "/")
		if folder, refusal := c.locate(c.scope(), bare); refusal == nil && isFolder(folder) {
			return c.listFolder(folder)
		}
		return nil, err
	}
	if isFolder(places[0]) {
		return c.listFolder(places[0])
	}
	j := job{places: places, ticket: c.queue.Join(c.caller.ID, pathsOf(places))}
	defer j.ticket.Leave()
	if err := c.wait(ctx, j.ticket); err != nil {
		return nil, err
	}
	files, _, err := c.read(ctx, j) // it locks nothing for a command that only reads
	if err != nil {
		return nil, err
	}
	file := files[0]
	result := &command.Result{FileResult: command.FileResult{FilePath: file.Name()}}
	if !file.Exists {
		return result, plan.NotFound(file)
	}
	if err := file.RequireText(); err != nil {
		return result, err
	}
	result.Version = history.VersionOf(file.Text)
	shown := plan.DocumentOf(file.Text, match.Options{Path: file.Name()})
	page, err := c.page(shown.Text, file.Name())
	if err != nil {
		return result, err
	}
	result.Message = c.readingNote(file)
	result.Read = command.ReadResult{
		Source: where(file.Buffer != nil), Dirty: &file.Dirty,
		Content: new(shown.Text[page.Start:page.End]), TotalLines: &page.totalLines,
		FirstLine: c.Offset, NextOffset: page.nextOffset, NextColumn: page.nextColumn,
	}
	if shown.Notebook != nil {
		result.Message = sentences(result.Message,
			"These are its cells, without outputs. Edit inside a cell.")
	}
	c.noteShown(file, shown.ShownBy(page.Span)...)
	return result, nil
}

func (c *call) readingNote(file *plan.File) string {
	switch {
	case file.Buffer == nil && file.Disk.Encoding == disk.Legacy:
		return "The file is not UTF-8: its other bytes are shown as U+FFFD, and it takes only edits in ASCII."
	case c.can().Merge && file.IsBehindItsFile():
		return "This is the editor's text. The file " + errClash.Error() +
			", so it takes no edits until the user saves or reloads it."
	}
	return ""
}

// A page is the part of a text that one call reads.
type page struct {
	plan.Span
	totalLines             int
	nextOffset, nextColumn int // 0 if no line follows, and if no line is cut
}

// page picks the lines that the request asks for, as far as they fit the caller's limit with their numbers.
func (c *call) page(text, name string) (page, error) {
	p, first := page{totalLines: edits.CountLines(text)}, max(1, c.Offset)
	if first > max(1, p.totalLines) {
		return p, invalid("offset %d is past the end of %s, which has %d lines", c.Offset, name, p.totalLines)
	}
	if first == 1 && c.Limit+c.Column+c.caller.PageBytes == 0 {
		p.End = len(text)
		return p, nil
	}
	for range first - 1 {
		p.Start = edits.LineEnd(text, p.Start)
	}
	lineStart := p.Start
	length := len(strings.TrimSuffix(text[lineStart:edits.LineEnd(text, lineStart)], "\n"))
	if c.Column > length {
		return p, invalid("column %d is past the end of line %d, which has %d bytes", c.Column, first, length)
	}
	p.Start = characterStart(text, lineStart+c.Column)
	room := math.MaxInt
	if c.caller.PageBytes > 0 {
		room = c.caller.PageBytes - fieldBytes - len(name)
	}
	line := first
	for p.End = p.Start; p.End < len(text) && (c.Limit == 0 || line-first < c.Limit); line++ {
		end := edits.LineEnd(text, p.End)
		size := len(strconv.Itoa(line)) + len("\t") + shownSize(text[p.End:end])
		if size > room && line == first {
			p.End = fittingEnd(text, p.Start, room-len("1000000000\t"))
			p.nextColumn, line = p.End-lineStart, line+1
		}
		if room -= size; room < 0 {
			break
		}
		p.End = end
	}
	if line <= p.totalLines {
		p.nextOffset = line
	}
	return p, nil
}

// shownSize is the size of a text once its bytes that are not UTF-8 are shown as U+FFFD.
func shownSize(text string) int { return len(strings.ToValidUTF8(text, "\uFFFD")) }

// fittingEnd returns how far text can be shown from start within some bytes.
func fittingEnd(text string, start, room int) int {
	for at, character := range text[start:] {
		if room -= utf8.RuneLen(character); room < 0 {
			return start + at
		}
	}
	return len(text)
}

func characterStart(text string, offset int) int {
	for back := 1; back < utf8.UTFMax && offset > 0 && offset < len(text) && !utf8.RuneStart(text[offset]); back++ {
		offset--
	}
	return offset
}

func isFolder(place policy.Place) bool {
	info, err := os.Stat(place.Path)
	return err == nil && info.IsDir()
}

// listFolder reads a folder as a text with one name a line, less the names that are protected.
func (c *call) listFolder(folder policy.Place) (*command.Result, error) {
	entries, err := os.ReadDir(folder.Path)
	if err != nil {
		return nil, edits.Fail(edits.PermissionDenied, "%s cannot be listed: %w", folder.Spelled, err)
	}
	var listing strings.Builder
	scope := c.scope()
	for _, entry := range entries {
		if _, err := c.locate(scope, filepath.Join(folder.Spelled, entry.Name())); err != nil {
			continue
		}
		if listing.WriteString(entry.Name()); entry.IsDir() {
			listing.WriteString("/")
		}
		listing.WriteString("\n")
	}
	p, err := c.page(listing.String(), folder.Spelled)
	if err != nil {
		return nil, err
	}
	return &command.Result{
		FileResult: command.FileResult{FilePath: folder.Spelled},
		Read: command.ReadResult{
			Source: "folder", TotalLines: &p.totalLines,
			Content: new(listing.String()[p.Start:p.End]), FirstLine: c.Offset, NextOffset: p.nextOffset,
		},
	}, nil
}
