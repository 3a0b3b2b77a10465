package harness

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// Patience bounds every wait. It is long because only a failing test ever spends it.
const Patience = 60 * time.Second

// A Workspace is a project folder with an emend home and a user home of its own.
type Workspace struct {
	Binary  string
	Root    string   // the project: the current folder of every process
	Home    string   // $EMEND_HOME, which is also $HOME/.emend
	Scratch string   // $HOME: the parent of the two, for files outside the project
	Env     []string // the environment of processes yet to start; later entries win

	toolCalls atomic.Int64

	mu      sync.Mutex
	closers []func() error
}

// NewWorkspace makes an empty workspace for the binary. Its path is short, to fit a socket's.
func NewWorkspace(binary string) (*Workspace, error) {
	scratch, err := os.MkdirTemp("", "em")
	if err == nil {
		scratch, err = filepath.EvalSymlinks(scratch)
	}
	if err != nil {
		return nil, err
	}
	w := &Workspace{Binary: binary, Scratch: scratch, Root: filepath.Join(scratch, "project"),
		Home: filepath.Join(scratch, ".emend")}
	// These would lead to the settings of the user's own editors and agents.
	foreign := []string{"XDG_", "NVIM", "VIM", "CLAUDE", "CODEX", "GEMINI", "SANDBOX"}
	w.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return slices.ContainsFunc(foreign, func(prefix string) bool { return strings.HasPrefix(entry, prefix) })
	})
	w.Env = append(w.Env, "HOME="+scratch, "USERPROFILE="+scratch, "EMEND_HOME="+w.Home,
		"PATH="+filepath.Dir(binary)+string(os.PathListSeparator)+os.Getenv("PATH"),
		"GORACE=atexit_sleep_ms=0 log_path="+filepath.Join(scratch, "race"))
	return w, errors.Join(os.Mkdir(w.Root, 0o755), os.Mkdir(w.Home, 0o700))
}

// Close ends the processes that were started here and removes the files. It reports any panic
// or data race that they had.
func (w *Workspace) Close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	var faults []error
	for _, closer := range slices.Backward(w.closers) {
		faults = append(faults, closer())
	}
	w.closers = nil
	races, err := filepath.Glob(filepath.Join(w.Scratch, "race.*"))
	for _, path := range races {
		report, err := os.ReadFile(path)
		faults = append(faults, err, fmt.Errorf("data race:\n%s", report))
	}
	return errors.Join(append(faults, err, os.RemoveAll(w.Scratch))...)
}

func (w *Workspace) atClose(closer func() error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.closers = append(w.closers, closer)
}

// Path returns the absolute path of a file.
func (w *Workspace) Path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(w.Root, name)
}

// URI returns the file: URI of a file. An untitled: URI is returned as it is.
func (w *Workspace) URI(name string) string {
	if strings.HasPrefix(name, "untitled:") {
		return name
	}
	path := strings.TrimPrefix(filepath.ToSlash(w.Path(name)), "/")
	return (&url.URL{Scheme: "file", Path: "/" + path}).String()
}

// pathOf undoes URI, whatever the spelling of the escapes.
func pathOf(uri string) string {
	if parsed, err := url.Parse(uri); err == nil && parsed.Scheme == "file" {
		if path := strings.TrimPrefix(parsed.Path, "/"); filepath.VolumeName(path) != "" {
			return strings.ToUpper(path[:1]) + filepath.FromSlash(path[1:])
		}
		return filepath.FromSlash(parsed.Path)
	}
	return uri
}

// WriteFile puts text on disk, making folders as needed.
func (w *Workspace) WriteFile(name, text string) error {
	if err := os.MkdirAll(filepath.Dir(w.Path(name)), 0o755); err != nil {
		return err
	}
	return os.WriteFile(w.Path(name), []byte(text), 0o644)
}

// ReadFile returns the text on disk.
func (w *Workspace) ReadFile(name string) (string, error) {
	data, err := os.ReadFile(w.Path(name))
	return string(data), err
}

// Command returns `emend args...`, not yet started.
func (w *Workspace) Command(args ...string) *exec.Cmd { return w.Program(w.Binary, args...) }

// Program returns another program, not yet started, with the workspace's folder and environment.
func (w *Workspace) Program(path string, args ...string) *exec.Cmd {
	cmd := exec.Command(path, args...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = w.Root, slices.Clone(w.Env), time.Second
	return cmd
}

// Until polls until the condition holds, and reports false if it never does.
func Until(condition func() bool) bool {
	deadline := time.Now().Add(Patience)
	for pause := time.Millisecond; !condition(); pause = min(2*pause, 25*time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
		time.Sleep(pause)
	}
	return true
}
