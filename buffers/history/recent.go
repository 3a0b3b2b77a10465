package history

import (
	"slices"
	"strings"
	"sync"
)

const (
	recentCount = 64
	recentBytes = 32 << 20 // besides the newest text
)

// recentTexts holds the texts that this process has last stored or read. A buffer's next text is found to be a
// small change of one of them, without reading the disk.
type recentTexts struct {
	mu    sync.Mutex
	texts []storedText // the newest first
}

func (r *recentTexts) get(version string) (storedText, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	i := slices.IndexFunc(r.texts, func(stored storedText) bool { return stored.version == version })
	if i < 0 {
		return storedText{}, false
	}
	return r.texts[i], true
}

func (r *recentTexts) add(newest storedText) {
	r.mu.Lock()
	defer r.mu.Unlock()
	count, size := 0, 0
	older := slices.DeleteFunc(r.texts, func(stored storedText) bool {
		count, size = count+1, size+len(stored.text)
		return stored.version == newest.version || count >= recentCount || size > recentBytes
	})
	r.texts = slices.Insert(older, 0, newest)
}

// similar returns the newest text that has about the size of text and shares most of a few samples with it.
func (r *recentTexts) similar(text string) (storedText, bool) {
	const samples, sampleBytes, mostDrift = 4, 64, 16 << 10
	if len(text) <= smallText {
		return storedText{}, false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, stored := range r.texts {
		growth := max(len(text)-len(stored.text), len(stored.text)-len(text))
		if growth > len(text)/4 {
			continue
		}
		shared, reach := 0, growth+mostDrift
		for i := range samples {
			at := (2*i + 1) * len(text) / (2 * samples)
			nearby := stored.text[max(at-reach, 0):min(at+reach, len(stored.text))]
			if strings.Contains(nearby, text[at:at+sampleBytes]) {
				shared++
			}
		}
		if shared >= samples/2 {
			return stored, true
		}
	}
	return storedText{}, false
}
