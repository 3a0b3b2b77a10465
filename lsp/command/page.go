package command

import (
	"strconv"
	"strings"
)

// cutMark ends a line that did not fit the page.
const cutMark = " [cut: read on with next_offset and next_column]"

// Page returns read_file's content with each line after its number and a tab.
func (r *Result) Page() string {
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
		page.WriteString(cutMark)
	}
	return strings.ToValidUTF8(page.String(), "\uFFFD")
}
