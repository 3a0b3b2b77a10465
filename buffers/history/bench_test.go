package history

import "testing"

// BenchmarkAFullHistory times the reads that commands and hooks make, with as many entries as pruning leaves.
func BenchmarkAFullHistory(b *testing.B) {
	s := Open(b.TempDir())
	for range keptBytes / leastCost {
		add(b, s, Entry{Command: "multi_edit", Files: []File{{Path: "/a"}}})
	}
	latest, err := s.Latest()
	must(b, err)
	for name, read := range map[string]func(){
		"newest entry": func() {
			for range reopen(s).Entries() {
				break
			}
		},
		"nothing new": func() {
			for range s.Since(latest) {
				b.Fatal("there is an entry")
			}
		},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				read()
			}
		})
	}
}
