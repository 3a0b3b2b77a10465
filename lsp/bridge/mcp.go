package bridge

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"emend/lsp/command"
)

// progressInterval is well inside the timeouts that hosts reset on progress.
const progressInterval = 5 * time.Second

// An MCPServer offers the commands as tools to one agent host.
type MCPServer struct {
	Router  *Router
	Roots   []string
	Version string

	id      string // tells this agent from another of the same host
	stdio   *stdio
	life    context.Context
	running sync.RWMutex // read-locked by each call
	paused  sync.Map     // request state → *toolCall
}

// Serve speaks MCP until the input ends or ctx is done. It returns once no call is under way.
func (s *MCPServer) Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	life, stop := context.WithCancel(ctx)
	s.id, s.life, s.stdio = rand.Text()[:6], life, newStdio(in, out, s.Router.rules.Limits.MessageBytes)
	defer func() {
		stop()
		s.running.Lock() // for good: no call may start now
	}()

	server := mcp.NewServer(&mcp.Implementation{Name: "emend", Version: s.Version}, &mcp.ServerOptions{
		Instructions: command.Instructions,
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
	})
	server.AddReceivingMiddleware(guard)
	for _, c := range command.For(command.Agents) {
		server.AddTool(tool(c), s.callTool)
	}
	session, err := server.Connect(ctx, s.stdio, nil)
	if err != nil {
		return err
	}
	ended := make(chan error, 1)
	go func() { ended <- session.Wait() }()
	select {
	case err = <-ended:
	case <-ctx.Done(): // a read of standard input cannot be interrupted, so it is left behind
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// tool claims no idempotence for a write, and claims that it may destroy, as any edit does.
func tool(c command.Command) *mcp.Tool {
	return &mcp.Tool{
		Name: c.Name, Title: c.Title, Description: c.Description, InputSchema: c.Schema(),
		Annotations: &mcp.ToolAnnotations{
			ReadOnlyHint: c.ReadOnly, IdempotentHint: c.ReadOnly, DestructiveHint: new(!c.ReadOnly), OpenWorldHint: new(false),
		},
	}
}

// guard makes up for two habits of the SDK. It lets a panic end the process. And it judges a
// client by the version that it asked for in initialize rather than the one agreed, which
// leaves a client that asks for a later one with no way to be elicited.
func guard(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (result mcp.Result, err error) {
		defer func() {
			if fault := recover(); fault != nil {
				slog.Error("panic", "method", method, "fault", fault, "stack", string(debug.Stack()))
				result, err = nil, &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: fmt.Sprintf("internal error: %v", fault)}
			}
		}()
		if params, ok := request.GetParams().(*mcp.InitializeParams); ok && params != nil && params.ProtocolVersion >= roundTripVersion {
			params.ProtocolVersion = slices.Max(slices.DeleteFunc(mcp.SupportedProtocolVersions(), func(version string) bool {
				return version >= roundTripVersion
			}))
		}
		return next(ctx, method, request)
	}
}

func (s *MCPServer) callTool(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	exchange := s.stdio.claim(request.Params.Arguments)
	<-exchange.after
	if usesRoundTrips(request) && canElicit(request) {
		return s.callInRounds(ctx, request, exchange), nil
	}
	var reviewer command.Reviewer
	if canElicit(request) {
		reviewer = elicitor(request.Session.Elicit)
	}
	return exchange.finish(s.run(ctx, request, exchange, reviewer)), nil
}

func (s *MCPServer) run(ctx context.Context, request *mcp.CallToolRequest, exchange *exchange, reviewer command.Reviewer) Reply {
	s.running.RLock()
	defer s.running.RUnlock()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.life, cancel)()

	host := "mcp"
	if info := request.ClientInfo(); info != nil && info.Name != "" {
		host = info.Name
	}
	var waiting sync.WaitGroup
	caller := command.Caller{
		ID: fmt.Sprintf("%.40s#%s", host, s.id), Roots: s.Roots, Reviewer: reviewer, Queued: exchange.queued,
		Waiting: func() { waiting.Go(func() { s.attendReview(ctx, cancel, request, exchange) }) },
	}
	reply := s.Router.Call(ctx, caller, request.Params.Name, exchange.arguments)
	cancel()
	waiting.Wait() // no progress may follow the result
	return reply
}

// attendReview reports progress while a review is open, and closes it as soon as the host hangs up.
func (s *MCPServer) attendReview(ctx context.Context, cancel func(), request *mcp.CallToolRequest, exchange *exchange) {
	ticker := time.NewTicker(progressInterval)
	defer ticker.Stop()
	for progress := 1.0; ; progress++ {
		if token := request.Params.GetProgressToken(); token != nil && exchange.open() {
			// If this cannot be sent, the session is over and ctx says so.
			_ = request.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{
				ProgressToken: token, Progress: progress, Message: "Waiting for the user to review the change",
			})
		}
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		case <-s.stdio.hungUp:
			cancel()
			return
		}
	}
}
