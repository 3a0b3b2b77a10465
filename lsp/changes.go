package lsp

// This file keeps the editor's list of changes up to date.

import (
	"bytes"
	"context"
	"log/slog"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"emend/edits"
	"emend/lsp/command"
	"emend/lsp/policy"
)

const (
	// callDelay gathers the calls that an agent sends in a row.
	callDelay = 50 * time.Millisecond
	// typingDelay is longer than the time between two keys ("typing among 500 changes" in the benchmark).
	typingDelay = 400 * time.Millisecond
	// maxDelay bounds how long steady work puts an update off.
	maxDelay = 2 * time.Second
	// A poll notices commits and the work of other processes. One that has many files to look at
	// comes less often, so that an idle server uses about a thousandth of a processor.
	minPollInterval = time.Second
	maxPollInterval = 10 * time.Second
	pollRestFactor  = 1000
)

// A debouncer fires once its triggers pause, or have gone on for maxDelay.
type debouncer struct {
	timer *time.Timer

	mu    sync.Mutex
	first time.Time // of the triggers since it last fired
}

func newDebouncer() *debouncer { return &debouncer{timer: time.NewTimer(callDelay), first: time.Now()} }

func (d *debouncer) after(delay time.Duration) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if pending := d.timer.Stop(); !pending {
		d.first = time.Now()
	}
	d.timer.Reset(min(delay, maxDelay-time.Since(d.first)))
}

// A feed is the state of the list that the editor has.
type feed struct {
	start   sync.Once
	update  *debouncer
	focused chan struct{}                   // asks for a poll at once
	listed  atomic.Pointer[map[string]bool] // the paths in it
}

// didFocus looks for what the user may have done elsewhere, such as a commit.
func (f *feed) didFocus() {
	select {
	case f.focused <- struct{}{}:
	default:
	}
}

// touched notes that a document was typed in, saved, opened or closed.
func (f *feed) touched(path string) {
	if or(f.listed.Load())[path] {
		f.update.after(typingDelay)
	}
}

// A listedFile is one file of emend/changes.
type listedFile struct {
	command.ChangedFile
	URI     string `json:"uri"`
	Label   string `json:"label"`
	Version *int32 `json:"version,omitzero"`
}

type changeList struct {
	Files []listedFile `json:"files"`
}

// startFeed waits for initialized, before which the LSP allows the server no requests.
func (s *server) startFeed() {
	s.feed.start.Do(func() { s.background.Go(func() { s.runFeed(s.alive) }) })
}

// runFeed sends the list whenever it differs, until ctx ends.
func (s *server) runFeed(ctx context.Context) {
	var poll <-chan time.Time
	var sent jsonrpc2.RawMessage = encode(changeList{})
	listedAt := "" // the stamp of the list that the editor has, unless that may be outdated
	for {
		select {
		case <-ctx.Done():
			return
		case <-poll:
		case <-s.feed.focused:
		case <-s.feed.update.timer.C:
			listedAt = ""
			s.reportUndos(ctx)
		}
		if !s.editor.can(canShowChanges) && !s.editor.refreshesLenses {
			continue
		}
		began := time.Now()
		stamp, damage := s.engine.ChangesStamp(ctx, s.callerFor(byUser))
		if damage != "" {
			s.editor.Tell(damage, true)
		}
		poll = time.After(min(max(pollRestFactor*time.Since(began), minPollInterval), maxPollInterval))
		if stamp == listedAt || s.editor.presence.isSuspended() {
			continue
		}
		switch result := s.query(ctx, command.Changes, nil); {
		case result.ErrorCode == edits.EditorRefused: // it is at a prompt, so the next poll tries again
			stamp = ""
		case !result.Success:
			slog.Warn("the changes could not be listed", "cause", result.Message)
		default:
			if list := encode(s.listOf(result.Changes.Files)); !bytes.Equal(list, sent) {
				sent = list
				s.publish(ctx, list)
			}
		}
		listedAt = stamp
	}
}

func (s *server) publish(ctx context.Context, list jsonrpc2.RawMessage) {
	if s.editor.can(canShowChanges) {
		s.editor.notify("emend/changes", list)
	}
	if s.editor.refreshesLenses {
		// An editor that misses this asks for its lenses again at the next key.
		_ = s.editor.ask(ctx, answerWait, protocol.MethodWorkspaceCodeLensRefresh, nil, nil)
	}
}

func (s *server) listOf(files []command.ChangedFile) (list changeList) {
	listed := map[string]bool{}
	for _, file := range files {
		row := listedFile{
			ChangedFile: file, URI: string(uri.File(file.FilePath)), Label: s.label(file.FilePath),
			Version: file.BufferVersion,
		}
		for _, open := range s.editor.store.URIs(file.FilePath) {
			row.URI = open // in the editor's own spelling
		}
		list.Files, listed[file.FilePath] = append(list.Files, row), true
	}
	s.feed.listed.Store(&listed)
	return list
}

// label names a file for the user: by its path in its folder, after that folder's name if there are several.
func (s *server) label(path string) string {
	roots := s.roots()
	for _, root := range roots {
		if policy.Within(path, root) {
			if len(roots) > 1 {
				root = filepath.Dir(root)
			}
			if relative, err := filepath.Rel(root, path); err == nil {
				return filepath.ToSlash(relative)
			}
		}
	}
	return path
}
