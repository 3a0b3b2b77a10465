package buffers_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"go.lsp.dev/protocol"

	"emend/buffers"
	"emend/edits"
)

const document = "file:///a"

func dialects() (all []buffers.Dialect) {
	for _, encoding := range []protocol.PositionEncodingKind{"utf-8", "utf-16", "utf-32"} {
		all = append(all, buffers.Dialect{Encoding: encoding}, buffers.Dialect{Encoding: encoding, OnlyLF: true})
	}
	return all
}

// positionOf is the model: it walks the text a character at a time.
func positionOf(dialect buffers.Dialect, text string, offset int) (position protocol.Position) {
	for i, r := range text[:offset] {
		if r == '\n' || r == '\r' && !dialect.OnlyLF && !strings.HasPrefix(text[i:], "\r\n") {
			position = protocol.Position{Line: position.Line + 1}
			continue
		}
		switch dialect.Encoding {
		case "utf-8":
			position.Character += uint32(utf8.RuneLen(r))
		case "utf-16":
			position.Character += uint32(len(utf16.Encode([]rune{r})))
		default:
			position.Character++
		}
	}
	return position
}

func someText(random *rand.Rand, pieces int) string {
	alphabet := []string{"a", "bc", " ", "é", "世", "😀", "\n", "\r\n", "\r"}
	var text strings.Builder
	for range pieces {
		text.WriteString(alphabet[random.IntN(len(alphabet))])
	}
	return text.String()
}

// boundary moves an offset back until it splits no character and no CRLF.
func boundary(text string, offset int) int {
	offset = min(offset, len(text))
	for offset > 0 && offset < len(text) && (!utf8.RuneStart(text[offset]) || text[offset-1:offset+1] == "\r\n") {
		offset--
	}
	return offset
}

func open(dialect buffers.Dialect, text string) *buffers.Store {
	store := buffers.NewStore(dialect)
	store.Open(buffers.Snapshot{URI: document, Path: "/a", Text: text})
	return store
}

func replace(fromLine, fromCharacter, toLine, toCharacter uint32, text string) []buffers.Change {
	return []buffers.Change{{Text: text, Range: &protocol.Range{
		Start: protocol.Position{Line: fromLine, Character: fromCharacter},
		End:   protocol.Position{Line: toLine, Character: toCharacter},
	}}}
}

func TestMirrorFollowsTheModelAcrossChunks(t *testing.T) {
	for seed, dialect := range dialects() {
		random := rand.New(rand.NewPCG(uint64(seed), 1))
		model := someText(random, 9000)
		store := open(dialect, model)
		for step := range 300 {
			reach := []int{3, 3, 40, 6000}[random.IntN(4)]
			start := boundary(model, random.IntN(len(model)+1))
			end := boundary(model, start+random.IntN(reach))
			text := someText(random, random.IntN(reach/2+2))
			span := protocol.Range{Start: positionOf(dialect, model, start), End: positionOf(dialect, model, end)}
			store.Change(document, int32(step), []buffers.Change{{Range: &span, Text: text}})
			model = model[:start] + text + model[end:]
			got, _ := store.Snapshot(document)
			if got.Lost != nil || got.Text != model || store.Size(document) != len(model) {
				t.Fatalf("%v, step %d: the mirror differs (%v)", dialect, step, got.Lost)
			}
			oneLine := strings.NewReplacer("\r", " ", "\n", " ").Replace(model)
			if want := positionOf(dialect, oneLine, len(oneLine)).Character; got.Length != int(want) {
				t.Fatalf("%v, step %d: the length is %d, not %d", dialect, step, got.Length, want)
			}
		}
	}
}

func TestTextEditsNameTheModelsPositions(t *testing.T) {
	for seed, dialect := range dialects() {
		random := rand.New(rand.NewPCG(uint64(seed), 2))
		for range 200 {
			text := someText(random, 60)
			offsets := make([]int, 8)
			for i := range offsets {
				offsets[i] = boundary(text, random.IntN(len(text)+1))
			}
			slices.Sort(offsets)
			var changes []edits.Edit
			for pair := range slices.Chunk(offsets, 2) {
				changes = append(changes, edits.Edit{Start: pair[0], End: pair[1]})
			}
			for i, got := range dialect.TextEdits(text, changes) {
				want := protocol.Range{
					Start: positionOf(dialect, text, changes[i].Start), End: positionOf(dialect, text, changes[i].End),
				}
				if got.Range != want {
					t.Fatalf("%v: %v of %q is %v, not %v", dialect, changes[i], text, got.Range, want)
				}
			}
		}
	}
}

func TestBadRangeLosesTheTextUntilItComesWhole(t *testing.T) {
	for name, bad := range map[string][]buffers.Change{
		"past the last line": replace(9, 0, 9, 0, "x"),
		"backwards":          replace(1, 0, 0, 0, "x"),
		"inside a character": replace(0, 1, 0, 1, "x"),
	} {
		store := open(buffers.Dialect{}, "😀\nb\n")
		store.Change(document, 1, bad)
		store.Change(document, 2, replace(0, 0, 0, 0, "fine"))
		if got, _ := store.Snapshot(document); got.Lost == nil {
			t.Errorf("%s: the text is trusted: %q", name, got.Text)
		}
		store.Restore(document, "whole")
		store.Restore(document, "no longer needed")
		if got, _ := store.Snapshot(document); got.Lost != nil || got.Text != "whole" {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestImpliedFinalNewlineIsCountedOnButNotShown(t *testing.T) {
	store := buffers.NewStore(buffers.Dialect{OnlyLF: true})
	store.ImpliedFinalNewline = true
	store.Open(buffers.Snapshot{URI: document, Text: "a\r\nb"})
	store.Change(document, 1, replace(2, 0, 2, 0, "c\r\n"))
	if got, _ := store.Snapshot(document); got.Text != "a\r\nb\r\nc" {
		t.Errorf("got %q", got.Text)
	}
}

func TestTheSavedTextIsThatOfTheLastSaveOrMerge(t *testing.T) {
	store := buffers.NewStore(buffers.Dialect{})
	store.Open(buffers.Snapshot{URI: document, Version: 1, Saved: new(""), New: true})
	want := func(when, saved string, isNew bool) {
		t.Helper()
		if got, _ := store.Snapshot(document); got.Saved == nil || *got.Saved != saved || got.New != isNew {
			t.Fatalf("%s: got %+v", when, got)
		}
	}
	store.Change(document, 2, replace(0, 0, 0, 0, "a"))
	want("after typing", "", true)
	store.DidSave(document, nil)
	store.Change(document, 3, replace(0, 1, 0, 1, "b"))
	want("after a save", "a", false)
	store.SetSaved(document, 3, "merged")
	want("after a merge", "merged", false)
	store.DidSave(document, nil)
	store.SetSaved(document, 3, "late")
	want("after a merge that a save overtook", "ab", false)
	store.Change(document, 4, replace(0, 2, 0, 2, "c"))
	store.DidSave(document, new("ab"))
	want("after typing during a save", "ab", false)
	store.SetSaved(document, 4, "merged")
	want("after a merge with that typing", "merged", false)

	store.Lose(document, errors.New("a frame was dropped"))
	store.DidSave(document, nil)
	if got, _ := store.Snapshot(document); got.Saved != nil {
		t.Errorf("a lost document was saved as %q", *got.Saved)
	}
}

func TestAFileIsOpenUntilItsLastDocumentCloses(t *testing.T) {
	store := open(buffers.Dialect{}, "a")
	store.Open(buffers.Snapshot{URI: "file:///link", Path: "/a", Version: 7})
	store.Close(document)
	version, _ := store.Version("file:///link")
	if uris := store.URIs("/a"); !slices.Equal(uris, []string{"file:///link"}) || version != 7 {
		t.Errorf("the file is open as %v, at version %d", uris, version)
	}
	if path, _ := store.Close("file:///link"); path != "/a" || len(store.Paths()) > 0 {
		t.Errorf("closed %q, and %v stay open", path, store.Paths())
	}
}

func TestWatchSeesATextThatTypingFollowsAtOnce(t *testing.T) {
	store := open(buffers.Dialect{}, "a\n")
	from, _ := store.Snapshot(document)
	watch, unchanged := store.Watch(from, "b\n")
	store.Change(document, 1, append(replace(0, 0, 0, 1, "b"), replace(0, 1, 0, 1, "typed")...))
	if !unchanged || !watch.Seen() || watch.Broken() {
		t.Errorf("unchanged %v, seen %v, broken %v", unchanged, watch.Seen(), watch.Broken())
	}
	store.LoseAll(errors.New("a frame was dropped"))
	if !watch.Broken() {
		t.Error("a lost document does not break its watch")
	}
}

func TestWatchNoticesAReopenedDocumentAtTheSameVersion(t *testing.T) {
	store := open(buffers.Dialect{}, "a\n")
	from, _ := store.Snapshot(document)
	store.Open(buffers.Snapshot{URI: document, Path: "/a", Text: "other\n"})
	if _, unchanged := store.Watch(from, "b\n"); unchanged {
		t.Error("the document counts as unchanged")
	}
}

func BenchmarkKeystroke(b *testing.B) {
	for _, lines := range []int{2_500, 250_000} {
		b.Run(fmt.Sprintf("%dkB", lines/25), func(b *testing.B) {
			store := open(buffers.Dialect{}, strings.Repeat(strings.Repeat("x", 39)+"\n", lines))
			change := replace(uint32(lines/2), 3, uint32(lines/2), 4, "y")
			for b.Loop() {
				store.Change(document, 1, change)
			}
		})
	}
}
