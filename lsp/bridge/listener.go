package bridge

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"emend/lsp/command"
	"emend/lsp/policy"
)

const (
	// repairInterval is how soon a server is back in reach after its files were deleted.
	repairInterval = 10 * time.Second
	// spareRecords is how far a card's log may outgrow the open files before it is rewritten.
	spareRecords = 256
	acceptPause  = 50 * time.Millisecond
)

// A Host is the language server, as the socket sees it.
type Host interface {
	Run(ctx context.Context, caller command.Caller, request *command.Request) *command.Result
	// Unsaved returns which of these open files are dirty, or an error if the editor does not answer.
	Unsaved(ctx context.Context, paths []string) ([]string, error)
}

// A Listener makes one language server known and reachable to Routers.
type Listener struct {
	address address
	rules   *policy.Policy
	host    Host
	stop    context.CancelFunc
	running sync.WaitGroup

	mu       sync.Mutex
	card     card
	appended int               // records since the card was last written whole
	socket   *net.UnixListener // nil once closed
	lock     *flock.Flock
}

// Listen serves host on a new socket in emend's home until Close.
func Listen(rules *policy.Policy, host Host) (*Listener, error) {
	settings, err := encode(rules.Settings)
	if err != nil {
		return nil, err
	}
	// The random part tells apart servers in containers that share a home.
	name := fmt.Sprintf("%d-%s", os.Getpid(), rand.Text()[:6])
	ctx, stop := context.WithCancel(context.Background())
	l := &Listener{
		address: address(filepath.Join(socketFolder(rules.Home), name)),
		rules:   rules, host: host, stop: stop,
		card: card{settings: string(settings), open: map[string]int{}},
	}
	if err := l.bind(ctx); err != nil {
		stop()
		return nil, err
	}
	l.running.Go(func() { l.keep(ctx) })
	return l, nil
}

// bind creates the server's files, the socket last.
func (l *Listener) bind(ctx context.Context) error {
	folder := filepath.Dir(string(l.address))
	if err := errors.Join(os.MkdirAll(folder, 0o700), checkFolder(folder)); err != nil {
		return err
	}
	lock := flock.New(l.address.lock())
	err := errors.Join(lock.Lock(), l.card.write(l.address.card()))
	var socket *net.UnixListener
	if err == nil {
		socket, err = l.address.listen()
	}
	if err != nil {
		_ = lock.Close()
		l.address.remove()
		return fmt.Errorf("cannot listen for agents: %w", err)
	}
	l.socket, l.lock, l.appended = socket, lock, 0
	l.running.Go(func() { l.accept(ctx, socket) })
	return nil
}

func (l *Listener) unbind() error {
	err := errors.Join(l.socket.Close(), l.lock.Close())
	l.address.remove()
	return err
}

func (l *Listener) accept(ctx context.Context, socket *net.UnixListener) {
	for {
		conn, err := socket.Accept()
		switch {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil: // out of descriptors, for now
			time.Sleep(acceptPause)
		default:
			l.running.Go(func() { serve(ctx, conn, l.host, l.rules.Limits) })
		}
	}
}

// keep puts the server's files back if they are deleted, as by a user who clears emend's home:
// without them, agents would write behind this editor for as long as it runs.
func (l *Listener) keep(ctx context.Context) {
	ticker := time.NewTicker(repairInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			l.repair(ctx)
		}
	}
}

func (l *Listener) repair(ctx context.Context) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.socket == nil {
		return
	}
	if _, err := os.Lstat(l.address.socket()); err != nil {
		_ = l.unbind()
		_ = l.bind(ctx) // the next tick tries again
	} else if _, err := os.Lstat(l.address.card()); err != nil {
		l.publish()
	}
}

// Describe publishes the editor's name and its folders, which are canonical.
func (l *Listener) Describe(editor string, folders []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.card.editor, l.card.folders = editor, slices.Clone(folders)
	if l.socket != nil {
		l.publish()
	}
}

// Opened publishes that the editor has one more buffer of the file at a canonical path.
func (l *Listener) Opened(path string) { l.note(tagOpened, path) }

// Closed takes back one Opened.
func (l *Listener) Closed(path string) { l.note(tagClosed, path) }

func (l *Listener) note(tag byte, path string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.card.apply(tag, path)
	if l.socket == nil {
		return
	}
	l.appended++
	if l.appended > len(l.card.open)+spareRecords || appendRecord(l.address.card(), tag, path) != nil {
		l.publish()
	}
}

// publish writes the whole card. Failing that it leaves none, which stops every Router, whereas
// an outdated card would let them write behind the editor.
func (l *Listener) publish() {
	l.appended = 0
	if err := l.card.write(l.address.card()); err != nil {
		slog.Warn("cannot publish the open files", "cause", err)
		_ = os.Remove(l.address.card())
	}
}

// Close takes the server out of reach at once, cancels the calls in progress and waits for them.
func (l *Listener) Close() error {
	var err error
	l.mu.Lock()
	if l.socket != nil {
		err = l.unbind()
		l.socket = nil
	}
	l.mu.Unlock()
	l.stop()
	l.running.Wait()
	return err
}
