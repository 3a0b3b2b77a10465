package lsp

// This file knows whether the user can see this editor, which decides where a review goes.

import (
	"context"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
)

// typingFocusInterval is how often typing counts as focus, for an editor that cannot tell of its focus.
const typingFocusInterval = 2 * time.Second

// A presence is safe for concurrent use.
type presence struct {
	changed func() // called after each change

	mu        sync.Mutex
	focused   time.Time
	running   context.Context // ends when the editor is suspended
	suspend   context.CancelFunc
	noReviews bool // it has answered a review with "no such method"
}

func newPresence(changed func()) *presence {
	p := &presence{changed: changed, focused: time.Now()}
	p.running, p.suspend = context.WithCancel(context.Background())
	return p
}

func (p *presence) update(change func()) {
	p.mu.Lock()
	change()
	p.mu.Unlock()
	p.changed()
}

func (p *presence) didFocus() {
	p.update(func() {
		if p.focused = time.Now(); p.running.Err() != nil {
			p.running, p.suspend = context.WithCancel(context.Background())
		}
	})
}

func (p *presence) didType() {
	if time.Since(p.lastFocus()) > typingFocusInterval {
		p.didFocus()
	}
}

func (p *presence) didBlur(raw []byte) error {
	var params struct {
		Suspended bool `json:"suspended"`
	}
	err := json.Unmarshal(raw, &params)
	if params.Suspended {
		p.update(func() { p.suspend() })
	}
	return err
}

func (p *presence) refuseReviews() { p.update(func() { p.noReviews = true }) }

func (p *presence) lastFocus() time.Time {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.focused
}

// awake returns a context that ends when the editor is suspended, or has ended if it is.
func (p *presence) awake() context.Context {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.running
}

func (p *presence) isSuspended() bool { return p.awake().Err() != nil }

func (p *presence) refusesReviews() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.noReviews
}
