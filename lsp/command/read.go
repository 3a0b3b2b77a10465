package command

import (
	"fmt"
	"strconv"
	"strings"
)

// A ReadResult is the answer to read_file.
type ReadResult struct {
	Source     string  `json:"source,omitzero"`
	Dirty      *bool   `json:"dirty,omitzero"`
	TotalLines *int    `json:"total_lines,omitzero"`
	FirstLine  int     `json:"first_line,omitzero"`
	NextOffset int     `json:"next_offset,omitzero"`
	NextColumn int     `json:"next_column,omitzero"` // the last line is cut, and goes on at this byte of it
	Content    *string `json:"content,omitzero"`
}

// Page returns the content with each line after its number and a tab.
func (r ReadResult) Page() string {
	if r.Content == nil {
		return ""
	}
	var page strings.Builder
	number := max(1, r.FirstLine)
	for line := range strings.Lines(*r.Content) {
		page.WriteString(strconv.Itoa(number))
		page.WriteByte('\t')
		page.WriteString(line)
		number++
	}
	if r.NextColumn > 0 {
		fmt.Fprintf(&page, " [cut: read on with offset:%d, column:%d]", number-1, r.NextColumn)
	}
	return strings.ToValidUTF8(page.String(), "\uFFFD")
}
