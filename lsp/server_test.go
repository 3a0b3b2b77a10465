package lsp_test

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/uri"
	"go.uber.org/goleak"

	"emend/lsp"
	"emend/lsp/bridge"
	"emend/lsp/command"
	"emend/lsp/policy"
	"emend/lsp/wire"
)

func must[V any](value V, err error) V {
	if err != nil {
		panic(err)
	}
	return value
}

// This one test runs the server in its own process, where goroutines can be counted.
func TestCommandsLeaveNoGoroutines(t *testing.T) {
	defer goleak.VerifyNone(t)
	home, root := t.TempDir(), must(filepath.EvalSymlinks(t.TempDir()))
	t.Setenv("EMEND_HOME", home)
	if err := os.WriteFile(filepath.Join(root, "a"), []byte("<0>"), 0o644); err != nil {
		t.Fatal(err)
	}
	ours, theirs := net.Pipe()
	ended := make(chan error)
	go func() { ended <- lsp.Serve(context.Background(), theirs, "test") }()
	editor := wire.NewConn(ours, 1<<20)
	editor.Go(t.Context(), jsonrpc2.MethodNotFoundHandler)
	request := func(method, params string, args ...any) {
		raw := jsonrpc2.RawMessage(fmt.Sprintf(params, args...))
		must(editor.Call(t.Context(), method, raw, new(jsonrpc2.RawMessage)))
	}
	request("initialize", `{"capabilities":{},"processId":null,"rootUri":%q}`, uri.File(root))

	router, caller := bridge.NewRouter(must(policy.Load(home, nil))), command.Caller{Roots: []string{root}}
	before := runtime.NumGoroutine()
	for i := range 200 {
		request("workspace/executeCommand", `{"command":"emend.read_file","arguments":[{"file_path":"a"}]}`)
		arguments := fmt.Appendf(nil, `{"file_path":"a","edits":[{"old_string":"<%d>","new_string":"<%d>"}]}`, i, i+1)
		if result := router.Call(t.Context(), caller, "multi_edit", arguments); !result.Success {
			t.Fatal(result.Message)
		}
	}
	if grown := runtime.NumGoroutine() - before; grown > 20 {
		t.Errorf("%d more goroutines", grown)
	}
	if err := editor.Close(); err != nil {
		t.Fatal(err)
	}
	if err := <-ended; err != nil {
		t.Fatal(err)
	}
}
