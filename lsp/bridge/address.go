// Package bridge lets callers outside the editor reach its buffers. Each `emend lsp` has a
// Listener. A Router sends each call to the right one, or runs it in its own process when no
// editor has a part in it. Package mcp and the command line sit on top of the Router.
package bridge

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"emend/edits"
)

const (
	socketSuffix = ".sock"

	// maxSocketPath is the shortest limit among the systems, that of macOS.
	maxSocketPath = 103
	dialWait      = time.Second
)

// An address is the common stem of one server's three files in the socket folder.
type address string

func (a address) socket() string { return string(a) + socketSuffix }

// registration is where the server publishes its editor's description and open files.
func (a address) registration() string { return string(a) + ".registration" }

// lock is held for as long as the server lives.
func (a address) lock() string { return string(a) + ".lock" }

// SocketFolder is where editors are found. It depends on nothing but emend's home, since agent
// hosts drop most of the environment.
func SocketFolder(home string) string { return filepath.Join(home, "editors") }

// checkFolder refuses a socket folder that another user could listen in or connect to.
func checkFolder(folder string) error {
	info, err := os.Lstat(folder)
	if err != nil {
		return err
	}
	problem := privacyProblem(info)
	if !info.IsDir() {
		problem = "is a link or a file"
	}
	if problem == "" {
		return nil
	}
	return edits.Fail(edits.PermissionDenied, "the socket folder %s %s, so editors cannot be reached safely",
		folder, problem).
		Hint("Ask the user to remove " + folder + " (emend makes it anew, with mode 0700) and restart the editor.")
}

func (a address) listen() (*net.UnixListener, error) {
	return viaShortPath(a.socket(), func(path string) (*net.UnixListener, error) {
		listener, err := net.ListenUnix("unix", &net.UnixAddr{Net: "unix", Name: path})
		if err == nil {
			listener.SetUnlinkOnClose(false) // path may be a temporary link
		}
		return listener, err
	})
}

func (a address) dial() (net.Conn, error) {
	return viaShortPath(a.socket(), func(path string) (net.Conn, error) {
		return net.DialTimeout("unix", path, dialWait)
	})
}

// viaShortPath calls use with a name for the socket that fits in a socket address: its own, or
// one through a private link that lasts as long as the call.
func viaShortPath[T any](socket string, use func(path string) (T, error)) (none T, err error) {
	if len(socket) <= maxSocketPath {
		return use(socket)
	}
	parent := os.TempDir()
	if len(parent) > maxSocketPath/2 {
		parent = "/tmp"
	}
	private, err := os.MkdirTemp(parent, "emend")
	if err == nil {
		defer func() { _ = os.RemoveAll(private) }()
		err = os.Symlink(filepath.Dir(socket), filepath.Join(private, "s"))
	}
	if err != nil {
		return none, fmt.Errorf("%s is too long for a socket, and no shorter link to it can be made: %w", socket, err)
	}
	return use(filepath.Join(private, "s", filepath.Base(socket)))
}

// removeIfDead clears away what a dead server left, and reports whether it was dead. A refused
// connection alone does not prove that: a frozen server's backlog fills up, a sandbox may forbid
// sockets, and a shared home may hold another machine's.
func (a address) removeIfDead() bool {
	lock := flock.New(a.lock(), flock.SetFlag(os.O_RDONLY))
	defer func() { _ = lock.Close() }()
	if free, err := lock.TryRLock(); !free && !errors.Is(err, fs.ErrNotExist) {
		return false
	}
	if conn, err := a.dial(); err == nil {
		_ = conn.Close()
		return false
	}
	a.remove()
	return true
}

// remove takes the socket away first, because the socket is what makes the others count.
func (a address) remove() {
	for _, path := range []string{a.socket(), a.registration(), a.lock()} {
		_ = os.Remove(path) // another process may be removing them too
	}
}
