package block

import (
	"strings"

	"emend/edits"
	"emend/edits/lex"
)

// A Clip is whole lines that have been cut from a text, to be pasted at any depth.
type Clip struct {
	lines   []clipLine
	indent  string // of the block
	step    string // one level of indentation in its file
	isBlock bool
}

type clipLine struct {
	text string
	kind lex.Kind // of the region that the line starts inside
}

func (s *source) clip(start, end int, indent string) Clip {
	clip := Clip{indent: indent, step: s.step()}
	if s.name == "python" && !s.keepsStep(start, end, clip.step) {
		clip.step = "" // with only some of its spaces made tabs, Python would reject it
	}
	for text := range strings.Lines(s.text[start:end]) {
		clip.lines, start = append(clip.lines, clipLine{text, s.kindAt(start)}), start+len(text)
	}
	return clip
}

// keepsStep reports whether each body among some lines of Python is one step deeper than its head.
func (s *source) keepsStep(start, end int, step string) bool {
	for head := s.nextCode(start); head.start < end && head.code != ""; {
		last, err := s.closeBrackets(head, head)
		if err != nil {
			return true
		}
		next := s.nextCode(last.end)
		if strings.HasSuffix(last.code, ":") && next.start < end && next.indent != head.indent+step {
			return false
		}
		head = next
	}
	return true
}

// step returns what the first indented line of code adds to the line above it.
func (s *source) step() string {
	above := s.nextCode(0)
	for above.code != "" {
		next := s.nextCode(above.end)
		added, deeper := strings.CutPrefix(next.indent, above.indent)
		// A wrapped line may be indented by more than a level.
		wraps := endsWithAny(above.code, `,\`) || s.name == "python" && !strings.HasSuffix(above.code, ":")
		if deeper && added != "" && !wraps {
			return added
		}
		above = next
	}
	return ""
}

// indented returns the lines at another depth. Between tabs and spaces they also take another step
// of indentation. The lines of a string stay as they are, unless the language ignores their margin.
func (c Clip) indented(indent, step string) (string, error) {
	converts := c.step != "" && step != "" && (c.step[0] == '\t') != (step[0] == '\t')
	var out strings.Builder
	for _, l := range c.lines {
		rest, hasMargin := strings.CutPrefix(l.text, c.indent)
		switch {
		case l.kind == lex.String || l.kind == lex.TabIndented || isBlank(l.text) && indentOf(rest) == "":
			out.WriteString(l.text)
		case !hasMargin && l.kind == lex.Indented && indent != c.indent && !isBlank(l.text):
			return "", edits.Fail(edits.ValidationFailed, "the block holds a string that another depth would change").
				Hint("Send the text at its new depth in new_string.")
		case !hasMargin:
			out.WriteString(l.text)
		default:
			out.WriteString(indent)
			for converts && l.kind != lex.Indented && strings.HasPrefix(rest, c.step) {
				out.WriteString(step)
				rest = rest[len(c.step):]
			}
			out.WriteString(rest)
		}
	}
	return out.String(), nil
}

// atDepth returns the replacement for a block at the block's depth. An agent may send it at that
// depth, at another, or like an old_string that starts after the indentation of its first line.
func (s *source) atDepth(replacement, indent string) (string, error) {
	sent := newSource(s.path, replacement)
	first := sent.lineAt(len(replacement) - len(strings.TrimLeft(replacement, "\r\n")))
	if first.indent == "" && indent != "" && sent.lacksFirstIndentOnly(first, indent) {
		return replacement[:first.start] + indent + replacement[first.start:], nil
	}
	return sent.clip(0, len(replacement), first.indent).indented(indent, s.step())
}

func (s *source) lacksFirstIndentOnly(first line, indent string) bool {
	for l := s.nextCode(first.end); l.code != ""; l = s.nextCode(l.end) {
		if !strings.HasPrefix(l.indent, indent) {
			return false
		}
	}
	last, err := s.closeBrackets(first, first)
	if err != nil {
		return true
	}
	second := s.nextCode(last.end)
	opensItem := strings.HasPrefix(first.code, "- ") && !strings.HasPrefix(second.code, "- ")
	if strings.HasSuffix(last.code, ":") || opensItem {
		return len(second.indent) > len(indent)
	}
	return second.code != "" || last.start != first.start
}
