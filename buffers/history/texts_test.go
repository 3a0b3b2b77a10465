package history

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"emend/edits"
)

// prose returns about 30 kB that no other name's text resembles.
func prose(name string) string {
	var text strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&text, "%d: %s is a line\n", i, VersionOf(fmt.Sprint(name, i)))
	}
	return text.String()
}

func put(t *testing.T, s *Store, text string) string {
	t.Helper()
	version, err := s.PutText(text)
	must(t, err)
	return version
}

func holds(s *Store, text string) bool {
	found, err := reopen(s).Text(VersionOf(text))
	return err == nil && found == text
}

func TestEveryTextThatWasPutComesBack(t *testing.T) {
	home := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		s, text := Open(home), prose("a")[:rapid.SampledFrom([]int{0, 100, 9000}).Draw(t, "size")]
		for range rapid.IntRange(1, 5).Draw(t, "steps") {
			start := rapid.IntRange(0, len(text)).Draw(t, "start")
			change := []edits.Edit{{
				Start: start, End: rapid.IntRange(start, len(text)).Draw(t, "end"),
				New: rapid.SampledFrom([]string{"", "x\n", "\xff", deltaMark + VersionOf("") + "\n"}).Draw(t, "new"),
			}}
			from, err := VersionOf(text), error(nil)
			if text = edits.Apply(text, change); rapid.Bool().Draw(t, "as an edit") {
				err = s.PutEdited(VersionOf(text), from, change, text)
			} else {
				_, err = s.PutText(text)
			}
			if err != nil || !holds(s, text) {
				t.Fatalf("the text does not come back: %v", err)
			}
		}
	})
}

func TestEditingPiecesIsEditingTheirText(t *testing.T) {
	word := rapid.StringMatching("[a-z]{0,4}")
	rapid.Check(t, func(t *rapid.T) {
		pieces := rapid.SliceOfN(word, 0, 6).Draw(t, "pieces")
		text := strings.Join(pieces, "")
		cuts := slices.Sorted(slices.Values(rapid.SliceOfN(rapid.IntRange(0, len(text)), 0, 8).Draw(t, "cuts")))
		var changes []edits.Edit
		for ; len(cuts) > 1; cuts = cuts[2:] {
			changes = append(changes, edits.Edit{Start: cuts[0], End: cuts[1], New: word.Draw(t, "new")})
		}
		if got, want := strings.Join(applyToPieces(pieces, changes), ""), edits.Apply(text, changes); got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func TestChainsOfDeltasAreBounded(t *testing.T) {
	s, text := Open(t.TempDir()), prose("a")
	whole := 0
	for i := range 2*longestChain + 3 {
		from := VersionOf(text)
		change := []edits.Edit{{New: fmt.Sprint(i)}}
		text = edits.Apply(text, change)
		if i%10 == 0 {
			s = reopen(s)
		}
		must(t, s.PutEdited(VersionOf(text), from, change, text))
		if s.baseOf(VersionOf(text)) == "" {
			whole++
		}
		equal(t, "the text is held", holds(s, text), true)
	}
	equal(t, "whole texts", whole, 3)
}

func TestADamagedTextIsReportedAndMendedByPuttingIt(t *testing.T) {
	s, text := Open(t.TempDir()), prose("a")
	base, edited := put(t, s, text), put(t, s, text+"more\n")
	equal(t, "the base", s.baseOf(edited), base)
	must(t, os.WriteFile(s.Path(textsFolder, base), []byte(text[1:]), 0o600))
	s = reopen(s)
	for _, version := range []string{base, edited} {
		_, err := s.Text(version)
		equal(t, "damaged", errors.Is(err, ErrDamaged), true)
	}
	put(t, s, text+"more\n")
	put(t, s, text)
	equal(t, "held", []bool{holds(s, text), holds(s, text+"more\n")}, []bool{true, true})
}

func TestATextIsPutAgainAfterTheFolderWasDeleted(t *testing.T) {
	s, text := Open(t.TempDir()), prose("a")
	put(t, s, text)
	must(t, os.RemoveAll(s.root))
	put(t, s, text+"more\n")
	equal(t, "held", holds(s, text+"more\n"), true)
}

func TestABackupServesAsAText(t *testing.T) {
	s, text := Open(t.TempDir()), prose("a")
	must(t, s.Prepare())
	backup := s.BackupPath("id", File{})
	must(t, os.WriteFile(backup, []byte(text), 0o600))
	s.ShareBackup(backup, VersionOf(text), text)
	must(t, reopen(s).PutEdited(VersionOf("x"+text), VersionOf(text), []edits.Edit{{New: "x"}}, "x"+text))
	must(t, os.Remove(backup))
	equal(t, "a delta that is held", []any{s.baseOf(VersionOf("x" + text)), holds(s, "x"+text)},
		[]any{VersionOf(text), true})
}

const day = 24 * time.Hour

func age(t *testing.T, path string, by time.Duration) {
	t.Helper()
	must(t, os.Chtimes(path, time.Time{}, time.Now().Add(-by)))
}

func TestPruningKeepsTheTextsThatAreNeeded(t *testing.T) {
	s := Open(t.TempDir())
	texts := map[string]string{"kept delta": prose("kept base") + "x", "new delta": prose("new base") + "x"}
	for _, name := range []string{"kept base", "kept delta", "new base", "new delta", "unused", "renewed", "expired"} {
		if texts[name] == "" {
			texts[name] = prose(name)
		}
		put(t, s, texts[name])
	}
	for name, text := range texts {
		if name != "new delta" {
			age(t, s.Path(textsFolder, VersionOf(text)), 40*day)
		}
	}
	put(t, s, texts["renewed"])
	must(t, s.Put("changes", "living", 1, VersionOf(texts["kept delta"])))
	must(t, s.Put("changes", "expired", 1, VersionOf(texts["expired"])))
	age(t, s.recordPath("changes", "expired"), 40*day)
	must(t, os.WriteFile(s.Path(draftsFolder, "abandoned"), nil, 0o600))
	age(t, s.Path(draftsFolder, "abandoned"), day)

	// The first write of a day prunes.
	age(t, s.Path(formatFile), 2*day)
	add(t, reopen(s), Entry{})
	for name, text := range texts {
		equal(t, name+" is held", holds(s, text), name != "unused" && name != "expired")
	}
	equal(t, "records and drafts",
		[]int{len(s.items(recordsFolder, "changes")), len(s.items(draftsFolder))}, []int{1, 0})
}
