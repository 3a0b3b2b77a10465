package lsp

// This file waits for the editor's other servers to check an edit, and fetches what they found.

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"

	"emend/lsp/command"
	"emend/lsp/pipeline"
)

const (
	// diagnosticsWait covers TypeScript, which takes up to 3.6 s.
	diagnosticsWait = 4 * time.Second
	// diagnosticsQuiet is the silence that ends the wait. Servers publish in rounds, syntax before types.
	diagnosticsQuiet = 400 * time.Millisecond
)

// A diagnosticsLog records when each document last got diagnostics.
type diagnosticsLog struct {
	waiters atomic.Int32

	mu     sync.Mutex
	latest map[string]publication // by URI
	next   chan struct{}          // closed at the next publication
}

type publication struct {
	time    time.Time
	version int32 // of the document then
}

func newDiagnosticsLog() *diagnosticsLog {
	return &diagnosticsLog{latest: map[string]publication{}, next: make(chan struct{})}
}

func (e *editor) didChangeDiagnostics(raw []byte) error {
	var params struct {
		URIs []string `json:"uris"`
	}
	err := json.Unmarshal(raw, &params)
	log := e.diagnostics
	log.mu.Lock()
	defer log.mu.Unlock()
	for _, uri := range params.URIs {
		if version, open := e.store.Version(uri); open {
			log.latest[uri] = publication{time.Now(), version}
		}
	}
	close(log.next)
	log.next = make(chan struct{})
	return err
}

func (log *diagnosticsLog) forget(uri string) {
	log.mu.Lock()
	defer log.mu.Unlock()
	delete(log.latest, uri)
}

// await returns once each document has had diagnostics at its given version or later, and no more
// have come for a while. A checker that has nothing new may say nothing, so the wait is bounded.
func (log *diagnosticsLog) await(ctx context.Context, versions map[string]int32) {
	ctx, cancel := context.WithTimeout(ctx, diagnosticsWait)
	defer cancel()
	for {
		quiet, next := log.events(versions)
		select {
		case <-next:
		case <-quiet:
			return
		case <-ctx.Done():
			return
		}
	}
}

// events returns what await waits for. The quiet never comes while a document lacks its diagnostics.
func (log *diagnosticsLog) events(versions map[string]int32) (quiet <-chan time.Time, next <-chan struct{}) {
	log.mu.Lock()
	defer log.mu.Unlock()
	var remaining time.Duration
	for uri, version := range versions {
		latest, found := log.latest[uri]
		if !found || latest.version < version {
			return nil, log.next
		}
		remaining = max(remaining, diagnosticsQuiet-time.Since(latest.time))
	}
	return time.After(remaining), log.next
}

func (e *editor) Diagnostics(
	ctx context.Context, buffers []*pipeline.Buffer, wait bool,
) ([][]command.Diagnostic, error) {
	lists, err := e.askDiagnostics(ctx, buffers, true)
	if err != nil || !wait {
		return lists, err
	}
	checked := map[string]int32{}
	for i, buffer := range buffers {
		if version, open := e.store.Version(buffer.URI); open && lists[i] != nil {
			checked[buffer.URI] = version
		}
	}
	e.diagnostics.waiters.Add(1)
	e.diagnostics.await(ctx, checked)
	othersWait := e.diagnostics.waiters.Add(-1) > 0
	return e.askDiagnostics(ctx, buffers, othersWait)
}

func (e *editor) askDiagnostics(
	ctx context.Context, buffers []*pipeline.Buffer, watch bool,
) ([][]command.Diagnostic, error) {
	params := struct {
		URIs  []string `json:"uris"`
		Watch bool     `json:"watch"`
	}{Watch: watch}
	for _, buffer := range buffers {
		params.URIs = append(params.URIs, buffer.URI)
	}
	var answer documents[struct {
		URI         string               `json:"uri"`
		Checked     bool                 `json:"checked"`
		Diagnostics []command.Diagnostic `json:"diagnostics"`
	}]
	if err := e.ask(ctx, answerWait, "emend/diagnostics", &params, &answer); err != nil {
		return nil, err
	}
	byURI := map[string][]command.Diagnostic{}
	for _, document := range answer.Documents {
		if document.Checked {
			byURI[document.URI] = append([]command.Diagnostic{}, document.Diagnostics...) // never nil
		}
	}
	lists := make([][]command.Diagnostic, len(buffers))
	for i, buffer := range buffers {
		lists[i] = byURI[buffer.URI]
	}
	return lists, nil
}
