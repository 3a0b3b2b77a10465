package command

import (
	"fmt"
	"strconv"
	"strings"
)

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
		fmt.Fprintf(&page, " [cut: read on with offset:%d, column:%d]", number-1, r.NextColumn)
	}
	return strings.ToValidUTF8(page.String(), "\uFFFD")
}
