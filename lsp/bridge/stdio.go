package bridge

import (
	"bufio"
	"context"
	"io"
	"strconv"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"emend/edits"
)

// lastAnswersWait is how long requests that came before the end of the input have to finish.
const lastAnswersWait = time.Second

// stdio is MCP's stdio transport. Unlike the SDK's, it outlives a bad or oversized line, keeps
// tool calls in order, and carries their arguments and results past the SDK, whose repeated
// decoding would cost more than the edit.
type stdio struct {
	lines  lineReader
	unread []jsontext.Value // the rest of a batch
	batch  *batch
	last   <-chan struct{} // closed once the latest tool call is queued
	hungUp chan struct{}

	writing sync.Mutex
	out     *bufio.Writer

	mu         sync.Mutex
	byID       map[jsonrpc.ID]*exchange
	byTicket   map[string]*exchange
	tickets    int
	unanswered sync.WaitGroup
}

// An exchange is a request that is yet to be answered. Of a tool call, the SDK sees a ticket in
// place of the arguments, and a result without its text.
type exchange struct {
	stdio *stdio
	id    jsonrpc.ID
	batch *batch

	ticket    string
	arguments jsontext.Value
	after     <-chan struct{} // closed once the tool call before is queued
	queued    func()
	text      []byte
}

// A batch collects the answers to an array of messages, which protocol 2025-03-26 allows.
type batch struct {
	awaited int
	answers []outgoing
}

func newStdio(in io.Reader, out io.Writer, limit int64) *stdio {
	first := make(chan struct{})
	close(first)
	return &stdio{
		lines: lineReader{bufio.NewReaderSize(in, 64<<10), limit}, out: bufio.NewWriterSize(out, quotedAtOnce), last: first, hungUp: make(chan struct{}),
		byID: map[jsonrpc.ID]*exchange{}, byTicket: map[string]*exchange{},
	}
}

func (s *stdio) Connect(context.Context) (mcp.Connection, error) { return s, nil }
func (s *stdio) SessionID() string                               { return "" }
func (s *stdio) Close() error                                    { return nil }

func (s *stdio) Read(context.Context) (jsonrpc.Message, error) {
	for {
		line, fault, err := s.next()
		if err != nil {
			s.hangUp()
			return nil, err
		}
		var message jsonrpc.Message
		var arguments jsontext.Value
		if fault == nil {
			message, arguments, fault = decodeMessage(line)
		}
		request, _ := message.(*jsonrpc.Request)
		if request != nil && request.IsCall() {
			if fault = s.admit(request, arguments); fault == nil {
				return message, nil
			}
		}
		var answer outgoing
		if fault != nil {
			message, answer = fault.settle()
		}
		if err := s.emit(s.batch, answer); err != nil || message != nil {
			return message, err
		}
	}
}

// next returns the next message's bytes, from a batch or from the input.
func (s *stdio) next() ([]byte, *fault, error) {
	if len(s.unread) == 0 {
		s.batch = nil
		line, fault, err := s.lines.next()
		if s.unread = splitBatch(line); len(s.unread) == 0 {
			return line, fault, err
		}
		s.batch = &batch{awaited: len(s.unread)}
	}
	line := s.unread[0]
	s.unread = s.unread[1:]
	return line, nil, nil
}

// hangUp lets a script that closes the input after its last request still read the answers.
func (s *stdio) hangUp() {
	close(s.hungUp)
	answered := make(chan struct{})
	go func() {
		s.unanswered.Wait()
		close(answered)
	}()
	select {
	case <-answered:
	case <-time.After(lastAnswersWait):
	}
}

func (s *stdio) admit(request *jsonrpc.Request, arguments jsontext.Value) *fault {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byID[request.ID] != nil {
		cause := edits.Fail(edits.ValidationFailed, "a request with the id %.80v is still under way", request.ID.Raw())
		return newFault(nil, nil, jsonrpc.CodeInvalidRequest, cause)
	}
	e := &exchange{stdio: s, id: request.ID, batch: s.batch}
	if request.Method == methodCallTool {
		s.tickets++
		queued := make(chan struct{})
		e.ticket, e.arguments = strconv.Itoa(s.tickets), arguments
		e.after, e.queued, s.last = s.last, sync.OnceFunc(func() { close(queued) }), queued
		request.Params = withArguments(request.Params, e.ticket)
		s.byTicket[e.ticket] = e
	}
	s.byID[e.id] = e
	s.unanswered.Add(1)
	return nil
}

// claim returns the tool call that the SDK knows by a ticket.
func (s *stdio) claim(ticket []byte) *exchange {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.byTicket[string(ticket)]
}

// open reports whether the request is still unanswered.
func (e *exchange) open() bool { return e.stdio.claim([]byte(e.ticket)) != nil }

// finish keeps the reply's text for Write, and returns the rest of the result.
func (e *exchange) finish(reply Reply) *mcp.CallToolResult {
	e.text = reply.JSON
	return &mcp.CallToolResult{IsError: reply.Refusal != ""}
}

func (s *stdio) Write(_ context.Context, message jsonrpc.Message) error {
	e := new(exchange)
	if response, ok := message.(*jsonrpc.Response); ok {
		s.mu.Lock()
		if asked := s.byID[response.ID]; asked != nil {
			e = asked
			delete(s.byID, e.id)
			delete(s.byTicket, e.ticket)
			defer s.unanswered.Done()
		}
		s.mu.Unlock()
	}
	if e.queued != nil {
		// A call that the SDK turned away has not waited for its turn, and must not pass it on early.
		go func() {
			<-e.after
			e.queued()
		}()
	}
	line, err := encodeMessage(message, e.text)
	if err != nil {
		return err
	}
	return s.emit(e.batch, line)
}

// emit sends a message, if there is one. Within a batch it waits for the others.
func (s *stdio) emit(b *batch, message outgoing) error {
	if b == nil && message.head == nil {
		return nil
	}
	s.writing.Lock()
	defer s.writing.Unlock()
	if b == nil {
		message.write(s.out)
	} else {
		if message.head != nil {
			b.answers = append(b.answers, message)
		}
		if b.awaited--; b.awaited > 0 || len(b.answers) == 0 {
			return nil
		}
		for i, answer := range b.answers {
			_ = s.out.WriteByte("[,"[min(i, 1)])
			answer.write(s.out)
		}
		_ = s.out.WriteByte(']')
	}
	_ = s.out.WriteByte('\n')
	return s.out.Flush() // which reports any earlier error
}
