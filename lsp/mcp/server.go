// Package mcp offers emend's commands to an agent's host as MCP tools, over standard input and output.
//
// It speaks the protocol on package wire and not through the MCP SDK, whose session ends at a bad
// line, runs calls out of order, rounds large ids, and costs more than a small edit does. The tests
// hold it to the SDKs' own clients.
package mcp

import (
	"context"
	"crypto/rand"
	"io"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"
	"go.lsp.dev/jsonrpc2"

	"emend/lsp/bridge"
	"emend/lsp/command"
	"emend/lsp/policy"
	"emend/lsp/queue"
	"emend/lsp/wire"
)

// A Server serves one host.
type Server struct {
	Router  *bridge.Router
	Limits  policy.Limits
	Roots   []string // if empty, the host is asked at each call
	Version string

	// Prepare, if set, sees each tool call before it runs, and may change its Caller. An error refuses it.
	Prepare func(*Call) error
}

// A session is a Server at work.
type session struct {
	*Server
	conn   *wire.Conn
	id     string          // tells this agent from another of the same host
	life   context.Context // ends when the server stops
	input  context.Context // ends when the host can answer nothing more
	client client          // as initialize described it

	order      queue.Queue    // keeps calls in the order sent while they ask for the roots
	running    sync.RWMutex   // read-locked by each call
	unanswered sync.WaitGroup // tool calls
	cancels    sync.Map       // a request's id → context.CancelFunc
	paused     sync.Map       // a request state → *toolCall
	roots      rootsRecord
}

// Serve speaks MCP until the input ends or ctx is done. It returns once no call is under way.
func (s *Server) Serve(ctx context.Context, in io.Reader, out io.Writer) {
	life, stop := context.WithCancel(ctx)
	input, hangUp := context.WithCancel(life)
	ss := &session{Server: s, id: rand.Text()[:6], life: life, input: input}
	// A script may close the input after its last request, and still reads the answers.
	ss.conn = wire.NewLineConn(in, out, s.Limits.MessageBytes, func() {
		hangUp()
		ss.unanswered.Wait()
	})
	ss.conn.OnDropped(refuseDropped)
	ss.conn.Go(life, ss.handle)
	<-ss.conn.Ended() // a read of standard input cannot be interrupted, so it may be left behind
	stop()
	ss.running.Lock() // for good: no call may start now
}

// refuseDropped answers an unreadable tool call with a refusal, since hosts show those to the model.
func refuseDropped(dropped wire.Dropped) jsonrpc2.RawMessage {
	if dropped.Method != methodCallTool {
		return nil
	}
	answer, _ := json.Marshal(toolResultOf(command.Refusal(dropped.Cause))) // without it, the answer is an error
	return answer
}

func (s *session) handle(ctx context.Context, request *jsonrpc2.Request) (any, error) {
	p, err := wire.Params[params](request)
	if err != nil {
		return nil, err
	}
	if !request.IsCall() {
		if cancel, ok := s.cancels.Load(wire.ParseID(p.RequestID)); ok && request.Method() == methodCancelled {
			cancel.(context.CancelFunc)()
		}
		return nil, nil
	}
	if p.isStateless() && p.Meta.ProtocolVersion != statelessVersion {
		return nil, unsupportedVersion(p.Meta.ProtocolVersion)
	}
	switch request.Method() {
	case "initialize":
		return s.initialize(&p), nil
	case "server/discover":
		return s.complete(&p, object{
			"supportedVersions": versions, "capabilities": capabilities, "instructions": command.Instructions,
		}), nil
	case "tools/list":
		return s.complete(&p, object{"tools": tools()}), nil
	case methodCallTool:
		return s.callTool(ctx, request.ID(), &p)
	case "ping":
		return object{}, nil
	}
	return jsonrpc2.MethodNotFoundHandler(ctx, request)
}

func (s *session) initialize(p *params) object {
	s.client = client{p.ClientInfo, p.Capabilities}
	version := p.ProtocolVersion
	if withSessions := versions[1:]; !slices.Contains(withSessions, version) {
		version = withSessions[0]
	}
	return object{
		"protocolVersion": version, "serverInfo": s.info(),
		"capabilities": capabilities, "instructions": command.Instructions,
	}
}

func (s *session) info() object { return object{"name": "emend", "version": s.Version} }

// complete adds what the stateless protocol wants in a result that a host may cache.
func (s *session) complete(p *params, result object) object {
	if p.isStateless() {
		result["resultType"], result["ttlMs"], result["cacheScope"] = "complete", 0, "public"
		result["_meta"] = object{"io.modelcontextprotocol/serverInfo": s.info()}
	}
	return result
}
