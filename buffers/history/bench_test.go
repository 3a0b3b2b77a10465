package history

import "testing"

// BenchmarkALongHistory times the reads that commands and hooks make, and pruning.
func BenchmarkALongHistory(b *testing.B) {
	s := Open(b.TempDir())
	for range 100_000 {
		add(b, s, Entry{Command: "multi_edit", Files: []File{{Path: "/a"}}})
	}
	last, err := s.End()
	must(b, err)
	for name, read := range map[string]func(){
		"newest entry": func() {
			for range reopen(s).Entries() {
				break
			}
		},
		"nothing new": func() {
			for range s.After(last) {
				b.Fatal("there is an entry")
			}
		},
		"all entries": func() {
			for _, err := range s.After(Cursor{}) {
				must(b, err)
			}
		},
		"pruning within one budget": func() { s.prune(projectBudget) },
		"pruning over one budget":   func() { s.prune(projectBudget / 4) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				read()
			}
		})
	}
}
