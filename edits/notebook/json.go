package notebook

import (
	"cmp"
	"errors"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"emend/edits"
)

// A value is a JSON value with its place. text is that of a string.
type value struct {
	start, end int
	text       string
}

// read reads a string.
func (v *value) read(decoder *jsontext.Decoder) error {
	raw, err := decoder.ReadValue()
	if v.end = int(decoder.InputOffset()); err != nil {
		return err
	}
	v.start = v.end - len(raw)
	return json.Unmarshal(raw, &v.text, jsontext.AllowInvalidUTF8(true))
}

// A locatedSource is a cell's source with the places of its strings.
type locatedSource struct {
	whole value
	parts []value
}

func (s *locatedSource) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if decoder.PeekKind() != '[' {
		err := s.whole.read(decoder)
		s.parts = []value{s.whole}
		return err
	}
	if _, err := decoder.ReadToken(); err != nil {
		return err
	}
	s.whole.start = int(decoder.InputOffset()) - 1
	for decoder.PeekKind() != ']' {
		var part value
		if err := part.read(decoder); err != nil {
			return err
		}
		s.parts = append(s.parts, part)
	}
	_, err := decoder.ReadToken()
	s.whole.end = int(decoder.InputOffset())
	return err
}

// A place is where a JSON value of any kind lies.
type place struct{ start, end int }

func (p *place) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	raw, err := decoder.ReadValue()
	p.end = int(decoder.InputOffset())
	p.start = p.end - len(raw)
	return err
}

type document struct {
	hasCells          bool
	format, extension string
	cells             []cell
}

func decode(text string) (document, error) {
	var fields struct {
		Format jsontext.Value `json:"nbformat"`
		Cells  []struct {
			Kind    string        `json:"cell_type"`
			Source  locatedSource `json:"source"`
			Outputs place         `json:"outputs"`
		} `json:"cells"`
		Metadata struct {
			Language struct {
				Extension string `json:"file_extension"`
			} `json:"language_info"`
		} `json:"metadata"`
	}
	if err := json.UnmarshalRead(strings.NewReader(text), &fields, jsontext.AllowInvalidUTF8(true)); err != nil {
		return document{}, err
	}
	d := document{format: string(fields.Format), extension: fields.Metadata.Language.Extension}
	d.hasCells = fields.Cells != nil
	for _, c := range fields.Cells {
		if c.Source.whole.end == 0 {
			return document{}, errors.New("a cell has no source")
		}
		d.cells = append(d.cells, cell{kind: c.Kind, source: c.Source.whole, parts: c.Source.parts, outputs: c.Outputs})
	}
	return d, nil
}

// encode returns a cell's new source, laid out as its old one is. A line that it had keeps its spelling.
func (n *Notebook) encode(c cell, source string) string {
	if n.json[c.source.start] != '[' {
		return quote(source)
	}
	if source == "" {
		return "[]"
	}
	spelled := make(map[string]string, len(c.parts))
	for _, part := range c.parts {
		spelled[part.text] = n.json[part.start:part.end]
	}
	var lines []string
	for line := range strings.Lines(source) {
		lines = append(lines, cmp.Or(spelled[line], quote(line)))
	}
	opener, separator, closer := n.layoutOf(c)
	return opener + strings.Join(lines, separator) + closer
}

// layoutOf returns what stands before, between and after the strings of a source.
func (n *Notebook) layoutOf(c cell) (opener, separator, closer string) {
	if len(c.parts) > 0 {
		first, last := c.parts[0], c.parts[len(c.parts)-1]
		opener, closer = n.json[c.source.start:first.start], n.json[last.end:c.source.end]
		if len(c.parts) > 1 {
			return opener, n.json[first.end:c.parts[1].start], closer
		}
		return opener, "," + opener[1:], closer
	}
	line := n.json[edits.LineStart(n.json, c.source.start):]
	key := strings.TrimLeft(line, " \t")
	if !strings.HasPrefix(key, `"source"`) {
		return "[", ",", "]"
	}
	// The key is three levels deep: in the notebook, its cells, and this cell.
	indent, ending := line[:len(line)-len(key)], edits.LineEnding(n.json)
	inner := ending + indent + indent[:len(indent)/3]
	return "[" + inner, "," + inner, ending + indent + "]"
}

func quote(text string) string {
	quoted, _ := jsontext.AppendQuote(nil, text) // it fails only for invalid UTF-8, which it replaces
	return string(quoted)
}
