package e2e_test

// This file has an agent edit a file while its user types and saves, another program writes it, and
// the server is killed. Each of them writes numbered words, which are then counted.

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	. "emend/e2e/harness"
	"emend/edits"
)

const (
	sessionFile      = "file.txt"
	sessionParts     = 8
	roundsPerSession = 125
)

var numberedWord = regexp.MustCompile(`<[a-z]+ \d+>`)

func wordsOf(text string) map[string]int {
	counts := map[string]int{}
	for _, word := range numberedWord.FindAllString(text, -1) {
		counts[word]++
	}
	return counts
}

type sessionCounts struct{ landed, onDisk, saves, prompts, outsideWrites, kills atomic.Int32 }

type session struct {
	t      *testing.T
	f      *Fixture
	editor *Editor
	buffer *Buffer
	agent  *Agent
	counts *sessionCounts

	mu       sync.Mutex // guards what follows, and makes each of the user's actions one step
	random   *rand.Rand
	serial   int
	mark     string // of the call that is running
	killed   bool
	log      []string
	inBuffer map[string]bool // the words that the buffer must hold
	onDisk   map[string]bool // and the file
	unsaved  map[string]bool // the keys that the file must not hold
}

func TestATypingUserWithSavesOutsideWritesAndKills(t *testing.T) {
	t.Parallel()
	rounds, counts := size(500, 10_000), new(sessionCounts)
	t.Run("seed", func(t *testing.T) {
		for seed := range rounds / roundsPerSession {
			t.Run(fmt.Sprint(seed), func(t *testing.T) {
				t.Parallel()
				s := newSession(t, uint64(seed), counts)
				for range roundsPerSession {
					s.round()
				}
			})
		}
	})
	t.Logf("of %d edits %d landed, %d of them on disk; %d saves, %d prompts, %d outside writes, %d kills", rounds,
		counts.landed.Load(), counts.onDisk.Load(), counts.saves.Load(), counts.prompts.Load(),
		counts.outsideWrites.Load(), counts.kills.Load())
	if !t.Failed() && int(counts.onDisk.Load()) < rounds/2 {
		t.Error("fewer than half of the edits reached the disk")
	}
}

func newSession(t *testing.T, seed uint64, counts *sessionCounts) *session {
	var text strings.Builder
	for part := range sessionParts {
		fmt.Fprintf(&text, "top %d\n;user %[1]d\nabove %[1]d\n;agent %[1]d\nbelow %[1]d\n;outside %[1]d\n", part)
	}
	s := &session{
		t: t, f: NewPlain(t, sessionFile, text.String()), counts: counts, random: rand.New(rand.NewPCG(seed, 15)),
		inBuffer: map[string]bool{}, onDisk: map[string]bool{}, unsaved: map[string]bool{},
	}
	s.editor, s.agent = s.f.Editor(EditorOptions{Plugin: true}), s.f.Agent(AgentOptions{})
	s.buffer = s.editor.Open(sessionFile)
	Must(t, s.editor.Settle())
	// The moments at which the server waits for the editor are those in the middle of a commit.
	for _, method := range []string{"workspace/applyEdit", "emend/merged", "emend/save"} {
		honest := s.editor.Handler(method)
		s.editor.On(method, func(request *Message) (any, error) {
			s.interfere()
			defer s.interfere()
			return honest(request)
		})
	}
	return s
}

func (s *session) note(format string, args ...any) {
	s.log = append(s.log, fmt.Sprintf(format, args...))
}

func (s *session) word(author string) string {
	s.serial++
	return fmt.Sprintf("<%s %d>", author, s.serial)
}

// anchor returns a line before which an author writes. One time in ten it is the agent's.
func (s *session) anchor(author string) string {
	if s.random.IntN(10) == 0 {
		author = "agent"
	}
	return fmt.Sprintf(";%s %d\n", author, s.random.IntN(sessionParts))
}

func (s *session) interfere() {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch roll := s.random.IntN(200); {
	case roll < 30:
		s.typeKey()
	case roll < 40:
		s.save()
	case roll < 44 && !s.killed:
		s.writeOutside()
	case roll < 46:
		s.kill()
	}
}

func (s *session) typeKey() {
	key, anchor := s.word("key"), s.anchor("user")
	s.note("the user types %s at %q", key, anchor)
	s.buffer.Edit(func(text string) edits.Edit {
		at := max(0, strings.Index(text, anchor))
		return edits.Edit{Start: at, End: at, New: key + []string{"", "\n"}[s.random.IntN(2)]}
	})
	s.inBuffer[key], s.unsaved[key] = true, true
}

// save cancels at the editor's prompt.
func (s *session) save() (saved bool) {
	text, saved, err := s.buffer.SaveUnlessAsked()
	s.note("the user saves: %t %v", saved, err)
	if saved && err == nil {
		s.counts.saves.Add(1)
		s.didSave(text)
	}
	return saved
}

func (s *session) didSave(text string) {
	for word := range wordsOf(text) {
		delete(s.unsaved, word)
		if word != s.mark { // which emend may yet take back, to plan again
			s.onDisk[word] = true
		}
	}
}

func (s *session) writeOutside() {
	word, anchor := s.word("outside"), s.anchor("outside")
	s.note("another program writes %s at %q", word, anchor)
	text, err := s.f.ReadFile(sessionFile)
	if err == nil && replaceFile(s.f, sessionFile, strings.Replace(text, anchor, word+"\n"+anchor, 1)) == nil {
		s.counts.outsideWrites.Add(1)
		s.onDisk[word] = true
	}
}

func (s *session) kill() {
	s.note("the server is killed")
	s.counts.kills.Add(1)
	s.killed = true
	s.editor.Kill()
}

func (s *session) round() {
	s.mu.Lock()
	mark, anchor := s.word("mark"), s.anchor("agent")
	s.mark = mark
	running := s.agent.Begin("multi_edit", Batch(sessionFile, anchor, mark+"\n"+anchor))
	s.note("the agent sends %s at %q", mark, anchor)
	s.mu.Unlock()

	var finished atomic.Bool
	var user sync.WaitGroup
	user.Go(func() { s.work(&finished) })
	result := running.Wait()
	finished.Store(true)
	user.Wait()
	Must(s.t, result.Err)
	if s.locked(func() bool { return s.killed }) {
		Must(s.t, s.editor.Restart())
		Must(s.t, s.editor.Settle())
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	s.note("%s", gist(result))
	s.expect(mark, result)
	s.verify()
	s.mark, s.killed = "", false
	s.betweenRounds()
}

func (s *session) locked(read func() bool) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return read()
}

// work has the user act once at some moment of a call, without waiting for the server to ask anything.
func (s *session) work(finished *atomic.Bool) {
	s.mu.Lock()
	turns, roll := s.random.IntN(20_000), s.random.IntN(100)
	s.mu.Unlock()
	for ; turns > 0 && !finished.Load(); turns-- {
		runtime.Gosched()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case roll < 40:
		s.typeKey()
	case roll < 55:
		s.save()
	case roll < 56:
		s.kill()
	}
}

// expect notes where a result says that its mark is.
func (s *session) expect(mark string, result *Result) {
	switch {
	case result.Success:
		s.counts.landed.Add(1)
		if result.AppliedTo == "buffer" {
			s.inBuffer[mark] = true
		}
		if result.Saved || result.OnDisk {
			s.counts.onDisk.Add(1)
			s.onDisk[mark] = true
		} else {
			s.require(result.Field("on_disk") == false, "the result does not say that the edit is not on disk")
		}
	case result.ErrorCode == "OUTCOME_UNKNOWN":
		s.require(s.killed, "the outcome is unknown although the server lived")
	default:
		s.require(s.killed || result.ErrorCode == "CONFLICT", "an unexpected refusal")
		s.require(!strings.Contains(s.buffer.Text()+s.f.Read(sessionFile), mark), "the refused %s has landed", mark)
	}
}

func (s *session) verify() {
	shown, saved := wordsOf(s.buffer.Text()), wordsOf(s.f.Read(sessionFile))
	for word := range s.inBuffer {
		s.require(shown[word] == 1, "the buffer has %s %d times", word, shown[word])
	}
	for word := range s.onDisk {
		s.require(saved[word] == 1, "the file has %s %d times", word, saved[word])
	}
	for key := range s.unsaved {
		s.require(saved[key] == 0, "the file has %s, which the user has not saved", key)
	}
}

func (s *session) betweenRounds() {
	switch roll := s.random.IntN(100); {
	case roll < 8:
		s.writeOutside()
	case roll < 30 && s.buffer.Dirty() && !s.save():
		// Asked by the editor, the user overwrites the file, and so gives up what only that holds.
		s.note("the user overwrites the file")
		s.counts.prompts.Add(1)
		Must(s.t, s.buffer.Save())
		clear(s.onDisk)
		s.didSave(s.f.Read(sessionFile))
	}
}

func (s *session) require(holds bool, format string, args ...any) {
	s.t.Helper()
	if !holds {
		recent := s.log[max(0, len(s.log)-20):]
		s.t.Fatalf("%s\nafter these steps:\n%s", fmt.Sprintf(format, args...), strings.Join(recent, "\n"))
	}
}
