package harness

import (
	"cmp"
	"io"
	"maps"
	"os"
	"path/filepath"
	"sync"
	"time"
)

// EditorOptions say what kind of editor to be. The zero value is a plain LSP client with UTF-16
// positions that checks versions, reports each change at once and accepts every review.
type EditorOptions struct {
	Name     string        // clientInfo.name
	Encoding Encoding      // the one position encoding offered
	Plugin   bool          // speak emend's own protocol too
	Declares Args          // replaces members of the plugin's capabilities, such as "can"
	Debounce time.Duration // hold didChange back this long
	Settings any           // initializationOptions
	Folders  []string      // nil: the root; empty: none

	Format   func(text string) string       // runs when the plugin saves
	Diagnose func(text string) []Diagnostic // answers the plugin's emend/diagnostics

	Initialize func(params Args) // the last word on the initialize request
}

// An Editor is a small LSP client that keeps buffers as a real editor does. Replace any of its
// answers with On to make it refuse, stall or lie.
type Editor struct {
	*Peer
	Capabilities Args // the server's

	workspace *Workspace
	options   EditorOptions

	mu       sync.Mutex         // guards what follows and every Buffer
	buffers  map[string]*Buffer // by path
	reviewer func(Review) Verdict
	reviews  []Review

	watchesDiagnostics bool
}

// StartLSP starts `emend lsp` and says nothing to it yet.
func (w *Workspace) StartLSP(args ...string) (*Peer, error) {
	return w.startPeer(w.Command(append([]string{"lsp"}, args...)...), headerFraming)
}

// StartEditor starts `emend lsp` and initializes it.
func (w *Workspace) StartEditor(options EditorOptions) (*Editor, error) {
	peer, err := w.StartLSP()
	if err != nil {
		return nil, err
	}
	return w.initialize(peer, options)
}

// ConnectEditor is StartEditor for a server that runs in the caller's own process. The editor's
// Process can only hang up.
func (w *Workspace) ConnectEditor(server io.ReadWriteCloser, options EditorOptions) (*Editor, error) {
	return w.initialize(newPeer(&Process{input: server, output: server}, headerFraming), options)
}

func (w *Workspace) initialize(peer *Peer, options EditorOptions) (*Editor, error) {
	options.Encoding = cmp.Or(options.Encoding, UTF16)
	e := &Editor{Peer: peer, workspace: w, options: options, buffers: map[string]*Buffer{}}
	e.AnswerReviews(Verdict{Choice: Accept})
	e.On("workspace/applyEdit", e.applyEdit)
	e.On("window/showMessageRequest", e.showMessageRequest)
	e.On("window/showDocument", Answer(Args{"success": true}, nil))
	e.On("workspace/diagnostic/refresh", func(*Message) (any, error) { e.Flush(); return nil, nil })
	if options.Plugin {
		e.installPlugin()
	}
	return e, e.handshake()
}

func (e *Editor) handshake() error {
	var answer struct {
		Capabilities Args `json:"capabilities"`
	}
	if err := e.Request("initialize", e.initializeParams(), &answer); err != nil {
		return err
	}
	e.Capabilities = answer.Capabilities
	e.Notify("initialized", Args{})
	return nil
}

// Restart kills the server, starts another, and tells it of the open buffers. Nothing else may use
// the editor meanwhile.
func (e *Editor) Restart() error {
	e.Kill()
	<-e.Done()
	e.answering.Wait()
	peer, err := e.workspace.StartLSP()
	if err != nil {
		return err
	}
	for method, handler := range e.handlers {
		peer.On(method, handler)
	}
	e.Flush()
	e.mu.Lock()
	defer e.mu.Unlock()
	e.Peer = peer
	err = e.handshake()
	for _, buffer := range e.buffers {
		buffer.didOpen()
	}
	return err
}

func (e *Editor) initializeParams() Args {
	names := e.options.Folders
	if names == nil {
		names = []string{"."}
	}
	folders := make([]Args, len(names))
	for i, name := range names {
		folders[i] = Args{"uri": e.workspace.URI(name), "name": filepath.Base(e.workspace.Path(name))}
	}
	capabilities := Args{
		"general": Args{"positionEncodings": []Encoding{e.options.Encoding}},
		"window":  Args{"showMessage": Args{}},
		"workspace": Args{
			"applyEdit": true, "workspaceFolders": true, "workspaceEdit": Args{"documentChanges": true},
			"diagnostics": Args{"refreshSupport": e.options.Debounce > 0},
		},
	}
	if e.options.Plugin {
		declared := Args{"version": 2, "can": abilities}
		maps.Copy(declared, e.options.Declares)
		capabilities["experimental"] = Args{"emend": declared}
	}
	params := Args{
		"processId": os.Getpid(), "clientInfo": Args{"name": cmp.Or(e.options.Name, "harness")}, "rootUri": nil,
		"workspaceFolders": folders, "capabilities": capabilities, "initializationOptions": e.options.Settings,
	}
	if e.options.Initialize != nil {
		e.options.Initialize(params)
	}
	return params
}

// Call runs a command through executeCommand. It does not flush held-back typing first.
func (e *Editor) Call(name string, arguments any) *Result { return e.Begin(name, arguments).Wait() }

// CallAs is Call under a caller's name, which keeps its undo and its bases apart from others'.
func (e *Editor) CallAs(caller, name string, arguments any) *Result {
	return e.Begin(name, arguments, Args{"caller": caller}).Wait()
}

// Begin sends a command without waiting for its result.
func (e *Editor) Begin(name string, arguments ...any) Running {
	call := e.Send("workspace/executeCommand", Args{"command": "emend." + name, "arguments": arguments})
	return Running{
		Cancel: func() { e.Notify("$/cancelRequest", Args{"id": call.ID}) },
		Wait: func() *Result {
			raw, elapsed, err := call.Wait()
			if err != nil {
				return &Result{Err: err}
			}
			return ParseResult(raw, elapsed)
		},
	}
}

// Settle returns once the server has taken in all that was sent. Call it between opening a
// buffer and reaching for it by another route.
func (e *Editor) Settle() error {
	e.Flush()
	return e.Call("status", Args{}).Failure()
}

// Flush sends every didChange that is held back.
func (e *Editor) Flush() {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, buffer := range e.buffers {
		buffer.flush()
	}
}

// Messages returns what window/showMessage has told the user so far.
func (e *Editor) Messages() (messages []string) {
	for _, message := range e.Received("window/showMessage") {
		var params struct {
			Message string `json:"message"`
		}
		message.mustDecode(&params)
		messages = append(messages, params.Message)
	}
	return messages
}

// Quit shuts the server down in good order, and returns its exit code.
func (e *Editor) Quit() (int, error) {
	if err := e.Request("shutdown", nil, nil); err != nil {
		return 0, err
	}
	e.Notify("exit", nil)
	return e.Wait()
}
