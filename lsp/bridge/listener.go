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
	"sync"
	"time"

	"github.com/gofrs/flock"

	"emend/lsp/command"
	"emend/lsp/pipeline"
	"emend/lsp/policy"
)

const (
	// repairInterval is how soon a server is back in reach after its files were deleted.
	repairInterval = 10 * time.Second
	// spareRecords is how far a registration's log may outgrow the open files before it is rewritten.
	spareRecords = 256
	acceptPause  = 50 * time.Millisecond
)

// A Host is the language server, as the socket sees it.
type Host interface {
	Run(ctx context.Context, caller command.Caller, request *command.Request) *command.Result
	// Unsaved returns which of these open files are dirty, or an error if the editor does not answer.
	Unsaved(ctx context.Context, paths []string) ([]string, error)
	// Reviewer shows a review in this editor, for a call that may run in another process. If it
	// answers command.ErrNoReviewer, the next editor is asked.
	command.Reviewer
}

// A Listener makes one language server known and reachable to Routers. Until it has started, and
// if it cannot, its methods publish nothing.
type Listener struct {
	address address
	rules   *policy.Policy
	host    Host
	life    context.Context
	stop    context.CancelFunc
	running sync.WaitGroup

	mu           sync.Mutex
	registration registration
	appended     int               // records since the registration was last written whole
	socket       *net.UnixListener // nil before Start and after Close
	lock         *flock.Flock
}

// NewListener returns a listener for host. It touches nothing yet.
func NewListener(rules *policy.Policy, host Host) *Listener {
	// The random part tells apart servers in containers that share a home.
	name := fmt.Sprintf("%d-%s", os.Getpid(), rand.Text()[:6])
	l := &Listener{address: address(filepath.Join(SocketFolder(rules.Home), name)), rules: rules, host: host}
	l.life, l.stop = context.WithCancel(context.Background())
	l.registration = registration{
		Description: Description{Focused: time.Now()}, settings: encode(rules.Settings), open: map[string]int{},
	}
	return l
}

// Peers returns the other editors, for this server's engine.
func (l *Listener) Peers() pipeline.Peers {
	return &directory{folder: SocketFolder(l.rules.Home), self: l.address}
}

// Start serves the host on a new socket in emend's home until Close.
func (l *Listener) Start() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.bind(); err != nil {
		return err
	}
	l.running.Go(l.keepRegistered)
	return nil
}

// bind creates the server's files, the socket last.
func (l *Listener) bind() error {
	folder := filepath.Dir(string(l.address))
	if err := errors.Join(os.MkdirAll(folder, 0o700), checkFolder(folder)); err != nil {
		return err
	}
	lock := flock.New(l.address.lock())
	err := errors.Join(lock.Lock(), l.registration.write(l.address.registration()))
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
	l.running.Go(func() { l.accept(socket) })
	return nil
}

func (l *Listener) unbind() error {
	err := errors.Join(l.socket.Close(), l.lock.Close())
	l.address.remove()
	return err
}

func (l *Listener) accept(socket *net.UnixListener) {
	for {
		conn, err := socket.Accept()
		switch {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil: // out of descriptors, for now
			time.Sleep(acceptPause)
		default:
			l.running.Go(func() { serve(l.life, conn, l.host, l.rules.Limits) })
		}
	}
}

// keepRegistered puts the server's files back if they are deleted, as by a user who clears emend's home:
// without them, agents would write behind this editor for as long as it runs.
func (l *Listener) keepRegistered() {
	ticker := time.NewTicker(repairInterval)
	defer ticker.Stop()
	for {
		select {
		case <-l.life.Done():
			return
		case <-ticker.C:
			l.repair()
		}
	}
}

func (l *Listener) repair() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.socket == nil {
		return
	}
	if _, err := os.Lstat(l.address.socket()); err != nil {
		_ = l.unbind()
		_ = l.bind() // the next tick tries again
	} else if _, err := os.Lstat(l.address.registration()); err != nil {
		l.publish()
	}
}

// Describe publishes a change to the editor's description. It costs one short write.
func (l *Listener) Describe(change func(*Description)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	change(&l.registration.Description)
	l.append(tagDescription, encode(l.registration.Description))
}

// Opened publishes that the editor has one more buffer of the file at a canonical path.
func (l *Listener) Opened(path string) { l.count(tagOpened, path) }

// Closed takes back one Opened.
func (l *Listener) Closed(path string) { l.count(tagClosed, path) }

func (l *Listener) count(tag byte, path string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.registration.count(tag, path)
	l.append(tag, path)
}

func (l *Listener) append(tag byte, value string) {
	if l.socket == nil {
		return
	}
	l.appended++
	isTooLong := l.appended > len(l.registration.open)+spareRecords
	if isTooLong || appendRecord(l.address.registration(), tag, value) != nil {
		l.publish()
	}
}

// publish writes the whole registration. Failing that it leaves none, which stops every Router,
// whereas an outdated one would let them write behind the editor.
func (l *Listener) publish() {
	l.appended = 0
	if err := l.registration.write(l.address.registration()); err != nil {
		slog.Warn("cannot publish the open files", "cause", err)
		_ = os.Remove(l.address.registration())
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
