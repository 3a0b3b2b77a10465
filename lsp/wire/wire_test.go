package wire_test

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"

	"go.lsp.dev/jsonrpc2"
	"pgregory.net/rapid"

	"emend/lsp/wire"
)

const limit = 200_000

func echo(_ context.Context, request *jsonrpc2.Request) (any, error) {
	switch request.Method() {
	case "panic":
		panic("on purpose")
	case "fail":
		return nil, errors.New("on purpose")
	}
	return wire.Params[map[string]string](request)
}

func call(id any, method, text string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%v,"method":%q,"params":{"text":%q}}`, id, method, text)
}

func frame(body string) string { return fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(body), body) }

// exchanges give what each kind of connection answers to some messages, which they frame.
var exchanges = map[string]func(messages ...string) string{
	"lines": func(messages ...string) string {
		var out bytes.Buffer
		return finish(wire.NewLineConn(strings.NewReader(strings.Join(messages, "\r\n")), &out, limit, func() {}), &out)
	},
	"headers": func(messages ...string) string {
		input := ""
		for _, message := range messages {
			input += frame(message)
		}
		return exchangeRaw(input)
	},
}

type pipe struct {
	io.Reader
	io.Writer
}

func (pipe) Close() error { return nil }

func exchangeRaw(input string) string {
	var out bytes.Buffer
	conn := wire.NewConn(pipe{strings.NewReader(input), &out}, 1)
	conn.SetLimit(limit)
	return finish(conn, &out)
}

func finish(conn *wire.Conn, out *bytes.Buffer) string {
	conn.OnDropped(func(dropped wire.Dropped) jsonrpc2.RawMessage {
		if dropped.Method == "refuse" {
			return jsonrpc2.RawMessage(`"refused"`)
		}
		return nil
	})
	conn.Go(context.Background(), echo)
	<-conn.Ended()
	<-conn.Done()
	conn.Flush()
	return out.String()
}

func TestABadMessageIsAnsweredAndSurvived(t *testing.T) {
	const largeID = 1<<53 + 1
	large := strings.Repeat("x", 2*limit)
	for message, want := range map[string]string{
		call(largeID, "echo", "é"):   `"id":9007199254740993,"result":{"text":"é"}`,
		call(largeID, "echo", large): `"id":9007199254740993,"error":{"code":-32600,"message":"LIMIT_EXCEEDED`,
		call(`"a"`, "refuse", large): `"id":"a","result":"refused"`,
		call(2, "panic", ""):         `"id":2,"error":{"code":-32603`,

		`{"jsonrpc":"2.0","method":"echo","params":{"text":"` + large + `"},"id":3}`: `"id":3,"error"`,
		`{"jsonrpc":"2.0","id":4,"method":"echo","params":[1]}`:                      `"id":4,"error":{"code":-32602`,
		`{"jsonrpc":"2.0","id":5,"method":"echo","params":{`:                         `"id":5,"error":{"code":-32700`,
		`{"jsonrpc":"2.0","id":{},"method":"echo"}`:                                  `"id":null,"error"`,
		`{"jsonrpc":"2.0","method":"fail"}`:                                          "",
		strings.Repeat("[", 1000):                                                    `"id":null,"error"`,
	} {
		for kind, exchange := range exchanges {
			got := exchange(message, call(9, "echo", "alive"))
			if !strings.Contains(got, want) || !strings.Contains(got, "alive") {
				t.Errorf("%s: %.80s\nwas answered with %.300s", kind, message, got)
			}
		}
	}
}

func TestAnyGarbageIsSurvived(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		"{", "}", "[", "]", `"`, ":", ",", `\`, `"id"`, `"method"`, `"result"`, `"error"`, `"jsonrpc":"2.0"`,
		"1", "null", "\xff", " ", call(1, "echo", ""),
	})
	rapid.Check(t, func(t *rapid.T) {
		garbage := strings.Join(rapid.SliceOf(pieces).Draw(t, "garbage"), "")
		for kind, exchange := range exchanges {
			if got := exchange(garbage, call(9, "echo", "alive")); !strings.Contains(got, "alive") {
				t.Fatalf("%s: the answers are %s", kind, got)
			}
		}
	})
}

func TestAHeaderIsFoundAgainAfterGarbage(t *testing.T) {
	got := exchangeRaw("hello\r\nContent-Length: x\r\n\r\nrest" + frame(call(1, "echo", "alive")))
	if strings.Count(got, "valid Content-Length") != 1 || !strings.Contains(got, "alive") {
		t.Error(got)
	}
}

func TestALineMayHoldABatch(t *testing.T) {
	got := exchanges["lines"]("\uFEFF["+call(1, "echo", "a")+","+call(2, "echo", "b")+"]", "", " ")
	want := `[{"jsonrpc":"2.0","id":1,"result":{"text":"a"}},{"jsonrpc":"2.0","id":2,"result":{"text":"b"}}]` + "\n"
	if got != want {
		t.Error(got)
	}
}

func TestACallFailsWhenItsAnswerCannotBeRead(t *testing.T) {
	answer := `{"jsonrpc":"2.0","id":1,"result":"` + strings.Repeat("x", limit) + `"}`
	for input, connect := range map[string]func(net.Conn) *wire.Conn{
		answer + "\n": func(c net.Conn) *wire.Conn { return wire.NewLineConn(c, c, limit, func() {}) },
		frame(answer): func(c net.Conn) *wire.Conn { return wire.NewPlainConn(c, limit) },
	} {
		ours, theirs := net.Pipe()
		conn := connect(ours)
		conn.Go(t.Context(), echo)
		go func() {
			_, _ = bufio.NewReader(theirs).ReadString('}')
			_, _ = io.WriteString(theirs, input)
		}()
		if _, err := conn.Call(t.Context(), "ask", nil, nil); err == nil || !strings.Contains(err.Error(), "LIMIT") {
			t.Errorf("the call gave %v", err)
		}
		_ = theirs.Close()
	}
}

func TestAPeerThatStopsReadingBlocksNobody(t *testing.T) {
	ours, theirs := net.Pipe()
	defer theirs.Close()
	conn := wire.NewConn(ours, limit)
	conn.Go(t.Context(), echo)
	for range 3 {
		if err := conn.Notify(t.Context(), "note", map[string]string{"text": "unread"}); err != nil {
			t.Fatal(err)
		}
	}
}
