package mcp

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"go.lsp.dev/jsonrpc2"

	"emend/lsp/bridge"
	"emend/lsp/command"
	"emend/lsp/queue"
)

// pageBytes returns the most text that read_file may give. With the result's other fields, which
// repeat the path, it stays within the 30 kB that every host passes on whole.
func pageBytes(request *command.Request, roots []string) int {
	const resultBytes, fieldBytes = 30_000, 600
	if request.Command.Name != command.ReadFile {
		return resultBytes
	}
	pathBytes := len(strings.Join(request.Paths(), "")) + len(strings.Join(roots, ""))
	return resultBytes - fieldBytes - min(pathBytes, resultBytes/2)
}

// A Call is a tool call, as Server.Prepare sees it.
type Call struct {
	Caller    *command.Caller
	Client    string // the name that the host gives itself
	Request   *command.Request
	Arguments []byte         // as they were sent
	Meta      map[string]any // what the host added to the call
}

// A toolCall is one call of a tool. In the stateless protocol it may span several requests.
type toolCall struct {
	session *session
	params  *params // of its first request
	client  client
	ticket  *queue.Ticket
	cancel  context.CancelFunc
	rounds  *rounds // nil if the host can be asked directly

	mu            sync.Mutex
	progressToken jsontext.Value // of the request that awaits an answer
	progress      int
	reviewsIn     string // where its review waits, once it has one
}

func (s *session) callTool(ctx context.Context, id jsonrpc2.ID, p *params) (*toolResult, error) {
	isTool := func(c command.Command) bool { return c.Name == p.Name && c.Audience == command.Agents }
	if !slices.ContainsFunc(command.Table, isTool) {
		return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "there is no tool %.80q", p.Name)
	}
	call, err := s.resume(p)
	if err != nil {
		return toolResultOf(command.Refusal(err)), nil
	}
	var run func() *toolResult
	if call == nil {
		call, run = s.begin(p)
	} else {
		run = call.rounds.next
	}
	s.cancels.Store(id, call.cancel)
	defer s.cancels.Delete(id)
	call.setProgressToken(p.Meta.ProgressToken)
	defer call.setProgressToken(nil) // no progress may follow the result

	s.unanswered.Add(1)
	jsonrpc2.Async(ctx)
	defer context.AfterFunc(ctx, s.unanswered.Done) // which is once the answer has been written
	return run(), nil
}

// begin gives a new call its place in line, and returns the function that runs it to its first answer.
func (s *session) begin(p *params) (*toolCall, func() *toolResult) {
	call := &toolCall{session: s, params: p, client: s.client, ticket: s.order.Join("", []string{""})}
	ctx, cancel := context.WithCancel(s.life)
	call.cancel = cancel
	if !p.isStateless() {
		return call, func() *toolResult { return toolResultOf(call.run(ctx)) }
	}
	call.client, call.rounds = client{p.Meta.ClientInfo, p.Meta.Capabilities}, newRounds()
	return call, func() *toolResult {
		go func() { call.rounds.results <- toolResultOf(call.run(ctx)) }()
		return call.rounds.next()
	}
}

func (c *toolCall) run(ctx context.Context) *command.Result {
	s := c.session
	s.running.RLock()
	defer s.running.RUnlock()
	defer c.cancel()
	defer c.ticket.Leave()

	request, err := command.Parse(c.params.Name, c.params.Arguments, s.Limits)
	if err != nil {
		return command.Refusal(err)
	}
	caller := command.Caller{
		ID: fmt.Sprintf("%.40s#%s", cmp.Or(c.client.Name, "mcp"), s.id), Agent: AgentName(c.client.Name),
		Queued: c.ticket.Release,
	}
	if c.client.showsForms() {
		caller.Reviewer = c
	}
	if caller.Roots, err = c.roots(ctx); err == nil {
		err = c.ticket.Wait(ctx)
	}
	caller.PageBytes = pageBytes(request, caller.Roots)
	if err == nil && s.Prepare != nil {
		err = s.Prepare(&Call{&caller, c.client.Name, request, c.params.Arguments, c.params.Meta.Others})
	}
	if err != nil {
		return command.Refusal(err)
	}
	return s.Router.Run(ctx, bridge.Call{
		Caller: caller, Request: request, Arguments: c.params.Arguments,
		Waiting: func(editor string) { c.reviewWaits(ctx, editor) },
	})
}

// ask sends the host a request, and waits until ctx ends or the host hangs up.
func (c *toolCall) ask(ctx context.Context, method string, params object, answer any) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.session.input, cancel)()
	if c.rounds != nil {
		return c.askInRound(ctx, method, params, answer)
	}
	id, err := c.session.conn.Call(ctx, method, params, answer)
	if number, sent := id.Number(); sent && ctx.Err() != nil && method == methodElicit {
		// This takes the form off the user's screen.
		_ = c.session.conn.Notify(context.WithoutCancel(ctx), methodCancelled, object{"requestId": number})
	}
	return err
}

// AgentName returns the plain name of the host that calls itself client.
func AgentName(client string) string {
	for prefix, name := range map[string]string{
		"claude-code": "Claude Code", "codex": "Codex", "gemini-cli": "Gemini CLI", "opencode": "opencode",
	} {
		if strings.HasPrefix(strings.ToLower(client), prefix) {
			return name
		}
	}
	return fmt.Sprintf("%.40s", cmp.Or(client, "an MCP client"))
}
