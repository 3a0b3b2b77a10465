package bridge

import (
	"sync"
	"time"

	"emend/lsp/command"
)

// bases remembers what each caller last saw of each file. The engines do too, but they come and go
// with their editors, and whole content without its base would overwrite later work.
type bases struct {
	mu       sync.Mutex
	turn     int
	byCaller map[string]map[string]command.Base
}

// nextTurn goes by the clock, since the command line's turns are taken by separate processes.
func (b *bases) nextTurn() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.turn = max(b.turn+1, int(time.Now().UnixMicro()))
	return b.turn
}

func (b *bases) of(caller string, paths []string) map[string]command.Base {
	b.mu.Lock()
	defer b.mu.Unlock()
	known := map[string]command.Base{}
	for _, path := range paths {
		if base, ok := b.byCaller[caller][path]; ok {
			known[path] = base
		}
	}
	return known
}

func (b *bases) learn(caller string, noted map[string]command.Base) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.byCaller[caller] == nil {
		b.byCaller[caller] = map[string]command.Base{}
	}
	for path, base := range noted {
		if base.Turn >= b.byCaller[caller][path].Turn {
			b.byCaller[caller][path] = base
		}
	}
}
