package patch

// This file reads SEARCH/REPLACE blocks.

import (
	"path"
	"strings"

	"emend/edits/match"
)

// isMarker takes five to nine of a sign, since models miscount them.
func isMarker(line, sign, word string) bool {
	rest := strings.TrimLeft(line, sign)
	count := len(line) - len(rest)
	return 5 <= count && count <= 9 && strings.TrimSpace(rest) == word
}

func isSearch(line string) bool  { return isMarker(line, "<", "SEARCH") }
func isReplace(line string) bool { return isMarker(line, ">", "REPLACE") }

func isStrayMarker(line string) bool {
	return isReplace(line) || isMarker(line, "=", "") || strings.HasPrefix(line, "<<<<<")
}

func parseBlocks(r *reader) (files []File, err error) {
	var name string
	for fenced, proseAllowed := false, true; ; {
		var above *reader // the last line of text, which names the file
		for ; r.more() && !isSearch(r.line()); r.take() {
			switch line := r.line(); {
			case line == "":
			case isFence(line):
				if fenced, proseAllowed = !fenced, true; fenced && fenceName(line) != "" {
					above = new(*r)
				}
			case isStrayMarker(line) || startsEnvelope(line) || r.atFileHeader():
				return nil, r.fail("stands outside any block")
			case above != nil && !proseAllowed:
				return nil, above.fail("stands outside any block")
			default:
				above, proseAllowed = new(*r), proseAllowed && (!fenced || len(files) == 0)
			}
		}
		if !r.more() {
			if above != nil && !proseAllowed {
				return nil, above.fail("stands outside any block")
			}
			return files, nil
		}
		if above != nil {
			name = nameIn(above.line())
		}
		if name == "" {
			return nil, r.fail("has no file name on the line above it")
		}
		block, err := r.readBlock()
		if err != nil {
			return nil, err
		}
		// A sentence that is taken for the name of a file to edit is simply not found.
		mayBeSentence := above != nil && strings.Contains(name, " ") && !strings.Contains(above.line(), "`"+name+"`")
		if block.Old == "" && mayBeSentence {
			return nil, above.fail("may be a sentence or the name of a new file; put the name in backticks")
		}
		files, proseAllowed = withBlock(files, name, block), false
		if last := &files[len(files)-1]; above != nil && last.Padding == "" {
			last.Padding = paddingOf(above.raw(), name)
		}
		count := r.countEdit
		if len(files) > r.used.Files {
			count = r.countFile
		}
		if err := count(); err != nil {
			return nil, err
		}
	}
}

// nameIn returns the path on a line, without its Markdown, or "" for a sentence.
func nameIn(line string) string {
	if isFence(line) {
		return fenceName(line)
	}
	if quoted := strings.Split(line, "`"); len(quoted) == 3 && path.Ext(quoted[1]) != "" {
		return quoted[1]
	}
	name := strings.TrimPrefix(strings.TrimSpace(strings.TrimLeft(line, "#")), "File: ")
	name = strings.Trim(strings.TrimSuffix(name, ":"), "`* ")
	extension := path.Ext(name)
	if strings.Contains(name, " ") && (len(extension) < 2 || strings.Contains(extension, " ")) {
		return ""
	}
	return name
}

// fenceName returns the path that may follow the language on a fence, or stand in its place.
func fenceName(line string) string {
	label := strings.TrimLeft(line, "`~ ")
	if cut := strings.IndexAny(label, ": "); cut >= 0 {
		return strings.Trim(label[cut+1:], `" `)
	}
	if strings.ContainsAny(label, "./") {
		return label
	}
	return ""
}

func (r *reader) readBlock() (block match.Spec, err error) {
	opening := *r
	signs := strings.Count(r.take(), "<")
	from, divided := r.rest, false
	for !isReplace(r.line()) {
		switch line := r.line(); {
		case !r.more() || isSearch(line):
			return block, opening.fail("starts a block that has no >>>>>>> REPLACE")
		case line != "=======" && line != strings.Repeat("=", signs):
			r.take()
		case divided:
			return block, r.fail("is a second ======= in one block, so it is unclear which one divides it").
				Hint("Make this change with multi_edit.")
		default:
			block.Old, divided = from[:len(from)-len(r.rest)], true
			r.take()
			from = r.rest
		}
	}
	if !divided {
		return block, opening.fail("starts a block that has no =======")
	}
	block.New, block.Lines = from[:len(from)-len(r.rest)], true
	r.take()
	return block, nil
}

// withBlock takes a block that searches for nothing as a new file.
func withBlock(files []File, name string, block match.Spec) []File {
	if block.Old == "" {
		return append(files, File{Kind: Add, Path: name, Content: block.New})
	}
	if last := len(files) - 1; last < 0 || files[last].Path != name || files[last].Kind == Add {
		files = append(files, File{Path: name})
	}
	last := &files[len(files)-1]
	last.blocks = append(last.blocks, block)
	return files
}
