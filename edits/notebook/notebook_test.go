package notebook_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"pgregory.net/rapid"

	"emend/edits"
	"emend/edits/diff"
	"emend/edits/notebook"
)

const text = `{
 "cells": [
  {
   "cell_type": "markdown",
   "source": "# Title"
  },
  {
   "cell_type": "code",
   "outputs": [{"text": ["b = 1\n"], "source": "x"}],
   "source": [
    "a = \"\u00e9\"\n",
    "b = 1"
   ]
  },
  {
   "cell_type": "code",
   "source": []
  }
 ],
 "metadata": {"language_info": {"file_extension": ".jl"}},
 "nbformat": 4
}
`

const view = "--- cell 1 (markdown) ---\n# Title\n--- cell 2 (code) ---\na = \"é\"\nb = 1\n--- cell 3 (code) ---\n"

func edited(text, old, replacement string) (string, error) {
	n := notebook.Parse("n.ipynb", text)
	changes, err := n.Carry(diff.Lines(n.View, strings.Replace(n.View, old, replacement, 1)))
	return edits.Apply(text, changes), err
}

func TestTheViewHasSourcesOnly(t *testing.T) {
	if n := notebook.Parse("n.IPYNB", text); n.View != view || n.Extension != ".jl" {
		t.Errorf("got %q, %q", n.View, n.Extension)
	}
}

func TestOtherFilesAreNoNotebooks(t *testing.T) {
	for _, other := range []string{
		strings.Replace(text, `"nbformat": 4`, `"nbformat": 3`, 1),
		strings.Replace(text, `"nbformat"`, `"other"`, 1),
		strings.Replace(text, `"source": []`, `"input": []`, 1),
		strings.Replace(text, `"source": []`, `"source": [1]`, 1),
		text[:len(text)/2],
	} {
		if notebook.Parse("n.ipynb", other) != nil {
			t.Errorf("parsed %s", other)
		}
	}
	if notebook.Parse("n.json", text) != nil {
		t.Error("parsed a .json file")
	}
}

func TestEverythingElseKeepsItsBytes(t *testing.T) {
	for _, c := range []struct{ old, new, oldJSON, newJSON string }{
		{"b = 1", "b = 1\nprint(\"<b>\")", `    "b = 1"`, "    \"b = 1\\n\",\n    \"print(\\\"<b>\\\")\""},
		{"\nb = 1", "", "\"a = \\\"\\u00e9\\\"\\n\",\n    \"b = 1\"", `"a = \"é\""`},
		{"Title", "Title\n\ntext", `"# Title"`, `"# Title\n\ntext"`},
		{"3 (code) ---\n", "3 (code) ---\nx\ny\n", `"source": []`, "\"source\": [\n    \"x\\n\",\n    \"y\"\n   ]"},
	} {
		for _, ending := range []string{"\n", "\r\n"} {
			got, err := edited(edits.WithLineEnding(text, ending), c.old, c.new)
			if want := edits.WithLineEnding(strings.Replace(text, c.oldJSON, c.newJSON, 1), ending); got != want {
				t.Errorf("%q: %v\n%s", c.new, err, got)
			}
		}
	}
}

func TestMarkersCannotBeEdited(t *testing.T) {
	for old, replacement := range map[string]string{
		"2 (code)":                           "2 (markdown)",
		"Title\n--- cell 2 (code) ---\na = ": "",
		"b = 1\n":                            "b = 1\n--- cell 9 (code) ---\nc\n",
		"--- cell 1":                         "x\n--- cell 1",
	} {
		if _, err := edited(text, old, replacement); err == nil || !strings.Contains(err.Error(), "marker") {
			t.Errorf("%q: %v", old, err)
		}
	}
}

func TestAnEditedNotebookShowsTheEditedView(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		lines := rapid.SliceOfN(rapid.SampledFrom([]string{"a\n", "\"\\\n", "é\t\r\n", "b"}), 0, 4)
		cell := func(label string) map[string]any {
			return map[string]any{"cell_type": "code", "source": lines.Draw(t, label)}
		}
		data, _ := json.Marshal(map[string]any{"nbformat": 4, "cells": []any{cell("first"), cell("second")}})
		n := notebook.Parse("n.ipynb", string(data))
		source := strings.Join(lines.Draw(t, "new"), "") + "z\n"
		const marker = "--- cell 1 (code) ---\n"
		first, _, _ := strings.Cut(n.View, "--- cell 2")
		want := marker + source + n.View[len(first):]
		changes, err := n.Carry([]edits.Edit{{Start: len(marker), End: len(first), New: source}})
		if got := notebook.Parse("n.ipynb", edits.Apply(string(data), changes)); err != nil || got.View != want {
			t.Fatalf("got %+v, %v; want %q", got, err, want)
		}
	})
}

func TestCheck(t *testing.T) {
	for text, want := range map[string]string{
		`{"nbformat": 4, "cells": []}`:                      "<nil>",
		`{"nbformat": 3, "worksheets": []}`:                 "<nil>",
		`{"cells": []}`:                                     "it has no nbformat",
		`{"nbformat": 4}`:                                   "it has no cells",
		`{"nbformat": 4, "cells": [{"source": ""}]}`:        "a cell has no cell_type",
		`{"nbformat": 4, "cells": [{"cell_type": "code"}]}`: "a cell has no source",
	} {
		if got := fmt.Sprint(notebook.Check(text)); got != want {
			t.Errorf("%s: %s", text, got)
		}
	}
}

func TestEachCellHasItsLanguage(t *testing.T) {
	view := notebook.Parse("n.ipynb", text).View
	for word, want := range map[string]string{"Title": "cell.md # Title\n", "b = 1": "cell.py a = \"é\"\nb = 1\n"} {
		start, end, path, ok := notebook.CellAt("n.ipynb.py", view, strings.Index(view, word))
		if got := path + " " + view[start:end]; !ok || got != want {
			t.Errorf("%s: %q", word, got)
		}
	}
	if _, _, _, ok := notebook.CellAt("n.py", view, 0); ok {
		t.Error("a plain file has cells")
	}
}
