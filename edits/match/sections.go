package match

// This file holds what a line's indentation and headings say about the structure around it.

import (
	"iter"
	"path/filepath"
	"strings"

	"emend/edits"
)

// A headingStyle says which lines start a section in a file.
type headingStyle int

const (
	noHeadings      headingStyle = iota
	hashHeadings                 // "## Usage", in Markdown
	bracketHeadings              // "[server]", in TOML and INI
)

func headingStyleOf(path string) headingStyle {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".md", ".markdown", ".mdx":
		return hashHeadings
	case ".toml", ".ini", ".cfg", ".properties":
		return bracketHeadings
	}
	if languageOf(path).Name == "" {
		return bracketHeadings
	}
	return noHeadings
}

// level returns the level, from 1, of the heading that starts a text, or 0 if none does.
func (style headingStyle) level(text string) int {
	switch {
	case style == hashHeadings:
		title := strings.TrimLeft(text, "#")
		if level := len(text) - len(title); level <= 6 && strings.HasPrefix(title, " ") {
			return level
		}
		return underlinedLevel(text)
	case style == bracketHeadings && strings.HasPrefix(text, "["):
		line, _, _ := strings.Cut(text[:edits.LineEnd(text, 0)], " #")
		if strings.HasSuffix(strings.TrimSpace(line), "]") {
			return 1
		}
	}
	return 0
}

// underlinedLevel is level for Markdown's other kind of heading.
func underlinedLevel(text string) int {
	second := edits.LineEnd(text, 0)
	underline := strings.TrimSpace(text[second:edits.LineEnd(text, second)])
	switch {
	case len(underline) < 2 || strings.ContainsAny(text[:1], " \t\r\n-*+>|`"):
		return 0
	case strings.Trim(underline, "=") == "":
		return 1
	case strings.Trim(underline, "-") == "":
		return 2
	}
	return 0
}

// sectionEnd returns the start of the first heading from offset on that has at most the given
// level, or the end of the text. Fenced code holds no headings.
func (style headingStyle) sectionEnd(text string, offset, level int) int {
	fence := ""
	for line := range strings.Lines(text[offset:]) {
		switch body := strings.TrimSpace(line); {
		case fence != "":
			if strings.HasPrefix(body, fence) && strings.Trim(body, fence[:1]) == "" {
				fence = ""
			}
		case style == hashHeadings && fenceOf(body) != "":
			fence = fenceOf(body)
		case 0 < style.level(text[offset:]) && style.level(text[offset:]) <= level:
			return offset
		}
		offset += len(line)
	}
	return offset
}

// fenceOf returns the backticks or tildes with which a line opens fenced code.
func fenceOf(body string) string {
	if !strings.HasPrefix(body, "```") && !strings.HasPrefix(body, "~~~") {
		return ""
	}
	label := strings.TrimLeft(body, body[:1])
	if strings.Contains(label, "`") {
		return "" // inline code
	}
	return body[:len(body)-len(label)]
}

// depth returns the indentation of the first line that is not blank.
func depth(text string) int {
	first := len(text) - len(strings.TrimLeft(text, " \t\r\n"))
	return width(text[edits.LineStart(text, first):first])
}

// maxHeadDistance keeps the cost of a patch from growing as its hunks times the size of the file.
const maxHeadDistance = 32 << 10

// enclosingLines yields, trimmed and innermost first, the lines that head the blocks and sections
// around the line at offset.
func (style headingStyle) enclosingLines(text string, offset int) iter.Seq[string] {
	return func(yield func(string) bool) {
		inner, level := depth(text[offset:]), 7
		if own := style.level(text[offset:]); own > 0 || style == noHeadings {
			level = own
		}
		for limit := max(0, offset-maxHeadDistance); offset > limit && (inner > 0 || level > 1); {
			start := edits.LineStart(text, offset-1)
			line := text[start:offset]
			body := strings.TrimSpace(line)
			switch offset = start; {
			case 0 < style.level(line) && style.level(line) < level:
				inner, level = 0, style.level(line)
			case body == "" || depth(line) >= inner || isAside(body):
				continue
			case !continuesHead(body):
				inner = depth(line)
			}
			if !yield(body) {
				return
			}
		}
	}
}

// continuesHead reports whether a line at the depth of a block's head is still part of that head.
func continuesHead(body string) bool { return body[0] == '{' || body[0] == ')' }

// isAside reports whether a line is a comment or a directive, whose indentation says nothing.
func isAside(body string) bool {
	isSelector := strings.HasSuffix(body, "{")
	return (body[0] == '#' || strings.HasPrefix(body, "//")) && !isSelector
}

// blockByLayout returns a line with the section that it heads or the deeper lines that follow it.
// It needs no lexer, so it serves any line of any file.
func (style headingStyle) blockByLayout(text string, line span) span {
	head, block := text[line.start:line.end], line
	if level := style.level(text[line.start:]); level > 0 {
		return span{line.start, style.sectionEnd(text, line.end, level)}
	}
	outer, opener := depth(head), strings.TrimSpace(head)
	for next := range strings.Lines(text[line.end:]) {
		line.end += len(next)
		body := strings.TrimSpace(next)
		if body == "" || isAside(body) && style.level(next) == 0 {
			continue
		}
		level := depth(next)
		isItem := level == outer && strings.HasSuffix(opener, ":") && strings.HasPrefix(body, "- ")
		isLabel := level == outer && strings.HasSuffix(opener, "{") && strings.HasSuffix(body, ":")
		switch {
		case level == outer && body[0] == '}' && block.end > block.start+len(head):
			return span{block.start, line.end}
		case level > outer || level == outer && continuesHead(body) || isItem || isLabel:
			block.end = line.end
		default:
			return block
		}
	}
	return block
}
