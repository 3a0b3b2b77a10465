package e2e_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	. "emend/e2e/harness"
	"emend/edits"
)

// A user types numbered keys at the starts of random lines, those of the callers included, while
// eight callers put numbered marks at the ends of theirs. The editor reports each change late.
func TestATypingUserAgainstEightCallers(t *testing.T) {
	each(t, editorKinds, func(t *testing.T, options EditorOptions) {
		const callers, roundsPerFile = 8, 400
		options.Debounce = time.Millisecond
		f := NewPlain(t)
		editor := f.Editor(options)
		landed, rounds := 0, size(2000, 10_000)
		for file := range rounds / roundsPerFile {
			name := fmt.Sprint("file", file)
			var start strings.Builder
			for caller := range callers {
				fmt.Fprintf(&start, "\n\n;end of %d\n", caller)
			}
			buffer := editor.OpenText(name, start.String())
			f.Write(name+".log", start.String())
			turns, typed := make(chan struct{}, callers), 0
			var typing, calling sync.WaitGroup
			typing.Go(func() {
				random := rand.New(rand.NewPCG(uint64(file), 3))
				for range turns {
					for range random.IntN(5000) { // so that keys fall at every moment of a call
						runtime.Gosched()
					}
					buffer.Edit(func(text string) edits.Edit {
						at := edits.LineStart(text, random.IntN(len(text)))
						key := fmt.Sprintf("<key %d>", typed) + []string{"", "\n"}[random.IntN(2)]
						return edits.Edit{Start: at, End: at, New: key}
					})
					typed++
				}
			})
			var results sync.Map
			for caller := range callers {
				calling.Go(func() {
					for round := range roundsPerFile / callers {
						turns <- struct{}{}
						end, mark := fmt.Sprintf(";end of %d", caller), fmt.Sprintf("[mark %d.%d]", caller, round)
						call := files(Batch(name, end, mark+"\n"+end))
						if caller == 0 { // whose calls take in a closed file too
							call = files(Batch(name, end, mark+"\n"+end), Batch(name+".log", end, mark+end))
						}
						results.Store(mark, editor.CallAs(fmt.Sprint(caller), "multi_edit_files", call))
					}
				})
			}
			calling.Wait()
			close(turns)
			typing.Wait()
			text := buffer.Text()
			for key := range typed {
				Equal(t, fmt.Sprint("copies of key ", key), strings.Count(text, fmt.Sprintf("<key %d>", key)), 1)
			}
			for mark, value := range results.Range {
				result, want := value.(*Result), 0
				if result.Success {
					want, landed = 1, landed+1
				} else {
					result.Refused(t, "CONFLICT")
				}
				Equal(t, fmt.Sprint("copies of ", mark, " after ", result), strings.Count(text, mark.(string)), want)
				if strings.HasPrefix(mark.(string), "[mark 0.") {
					copies := strings.Count(f.Read(name+".log"), mark.(string))
					Equal(t, fmt.Sprint("copies on disk of ", mark), copies, want)
				}
			}
		}
		if t.Logf("%d of %d landed", landed, rounds); landed < rounds*9/10 {
			t.Error("that is under 90%")
		}
	})
}
