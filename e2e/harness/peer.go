package harness

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// A Message is any JSON-RPC message from the server.
type Message struct {
	ID     jsontext.Value `json:"id"`
	Method string         `json:"method"`
	Params jsontext.Value `json:"params"`
	Result jsontext.Value `json:"result"`
	Error  *RPCError      `json:"error"`

	arrived time.Time
}

// Decode reads the message's parameters.
func (m *Message) Decode(params any) error { return json.Unmarshal(m.Params, params) }

// mustDecode panics on parameters of the wrong shape, which no test expects.
func (m *Message) mustDecode(params any) {
	if err := m.Decode(params); err != nil {
		panic(err)
	}
}

// An RPCError is a JSON-RPC error, received or to be sent.
type RPCError struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

func (e *RPCError) Error() string { return fmt.Sprintf("JSON-RPC error %d: %s", e.Code, e.Message) }

var (
	// ErrSilence leaves the request unanswered, if a Handler returns it.
	ErrSilence = errors.New("no answer")
	// ErrNoSuchMethod is the answer of a client that lacks a feature.
	ErrNoSuchMethod = &RPCError{-32601, "method not found"}
)

// A Handler answers the server. Each message gets its own goroutine, so a handler may block.
type Handler func(*Message) (any, error)

// A Peer is a JSON-RPC server in a child process. It is safe for concurrent use. A failure to
// send shows in the next reply that is awaited.
type Peer struct {
	*Process
	framing framing
	writing sync.Mutex
	done    chan struct{}
	hangUp  error // why done was closed

	answering sync.WaitGroup

	mu       sync.Mutex
	lastID   int
	pending  map[string]*Pending
	handlers map[string]Handler
	received []*Message
}

func (w *Workspace) startPeer(cmd *exec.Cmd, framing framing) (*Peer, error) {
	process, err := w.start(cmd)
	if err != nil {
		return nil, err
	}
	return newPeer(process, framing), nil
}

func newPeer(process *Process, framing framing) *Peer {
	p := &Peer{
		Process: process, framing: framing, done: make(chan struct{}),
		pending: map[string]*Pending{}, handlers: map[string]Handler{},
	}
	go func() {
		p.hangUp = p.listen()
		close(p.done)
	}()
	return p
}

// Done is closed when the server has hung up. A handler that stalls should wait on it.
func (p *Peer) Done() <-chan struct{} { return p.done }

// On sets the handler of a method.
func (p *Peer) On(method string, handler Handler) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.handlers[method] = handler
}

// Handler returns the present handler of a method, for a new one to wrap or to put back.
func (p *Peer) Handler(method string) Handler {
	p.mu.Lock()
	defer p.mu.Unlock()
	if handler := p.handlers[method]; handler != nil {
		return handler
	}
	return Answer(nil, ErrNoSuchMethod)
}

// Answer returns a handler that always gives the same answer and does nothing.
func Answer(result any, err error) Handler {
	return func(*Message) (any, error) { return result, err }
}

// Received returns the server's requests and notifications of one method so far. The method ""
// gives the responses that belong to no request, such as those to raw frames.
func (p *Peer) Received(method string) []*Message {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(p.received), func(m *Message) bool { return m.Method != method })
}

// SendRaw writes bytes as they are, without framing.
func (p *Peer) SendRaw(data string) {
	p.writing.Lock()
	defer p.writing.Unlock()
	_, _ = io.WriteString(p.input, data) // a dead server shows as a hang-up
}

// Notify sends a notification.
func (p *Peer) Notify(method string, params any) {
	p.SendRaw(p.frame(Args{"method": method}, params))
}

// Request sends a request and decodes its result into result, unless that is nil.
func (p *Peer) Request(method string, params, result any) error {
	raw, _, err := p.Send(method, params).Wait()
	if err != nil || result == nil {
		return err
	}
	return json.Unmarshal(raw, result)
}

// Send sends a request without waiting for its reply.
func (p *Peer) Send(method string, params any) *Pending {
	p.mu.Lock()
	p.lastID++
	call := &Pending{ID: p.lastID, peer: p, method: method, reply: make(chan *Message, 1)}
	p.pending[strconv.Itoa(call.ID)] = call
	p.mu.Unlock()
	frame := p.frame(Args{"id": call.ID, "method": method}, params)
	call.sent = time.Now()
	p.SendRaw(frame)
	return call
}

func (p *Peer) frame(message Args, params any) string {
	message["jsonrpc"] = "2.0"
	if params != nil {
		message["params"] = params
	}
	return p.framing.wrap(encode(message))
}

// encode panics on a value that is not JSON, which is a mistake in the test.
func encode(value any) string {
	data, err := json.Marshal(value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		panic(err)
	}
	return string(data)
}

func (p *Peer) listen() error {
	stream := bufio.NewReaderSize(p.output, 64<<10)
	for {
		body, err := p.framing.read(stream)
		if err != nil {
			return err
		}
		message := &Message{arrived: time.Now()}
		if err := json.Unmarshal(body, message); err != nil {
			return fmt.Errorf("%w in %.200q", err, body)
		}
		p.mu.Lock()
		if call := p.pending[string(message.ID)]; call != nil && message.Method == "" {
			delete(p.pending, string(message.ID))
			call.reply <- message
		} else {
			p.received = append(p.received, message)
		}
		p.mu.Unlock()
		if message.Method != "" {
			p.answering.Go(func() { p.answer(message) })
		}
	}
}

func (p *Peer) answer(request *Message) {
	result, err := p.Handler(request.Method)(request)
	if request.ID == nil || errors.Is(err, ErrSilence) {
		return
	}
	response := Args{"id": request.ID}
	if coded, ok := errors.AsType[*RPCError](err); ok {
		response["error"] = coded
	} else if err != nil {
		response["error"] = RPCError{-32603, err.Error()}
	} else {
		response["result"] = result
	}
	p.SendRaw(p.frame(response, nil))
}

// A Pending is a request whose reply is yet to be taken.
type Pending struct {
	ID     int
	peer   *Peer
	method string
	sent   time.Time
	reply  chan *Message
}

// Wait returns the result and the time that it took. The server's own error is an *RPCError.
func (c *Pending) Wait() (jsontext.Value, time.Duration, error) {
	var reply *Message
	select {
	case reply = <-c.reply:
	case <-c.peer.done:
		if len(c.reply) == 0 {
			return nil, 0, fmt.Errorf("%s: the server hung up: %w\n%.4000s", c.method, c.peer.hangUp, c.peer.Stderr())
		}
		reply = <-c.reply
	case <-time.After(Patience):
		return nil, 0, fmt.Errorf("%s: no reply in %v", c.method, Patience)
	}
	if reply.Error != nil {
		return nil, 0, reply.Error
	}
	return reply.Result, reply.arrived.Sub(c.sent), nil
}

// A Running is a command that has been sent.
type Running struct {
	Wait   func() *Result
	Cancel func()
}
