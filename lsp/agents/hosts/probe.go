package hosts

// This file tries each route that an agent takes, for `emend doctor`.

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"strings"

	"github.com/go-json-experiment/json"

	"emend/lsp/command"
)

// ProbeEvent is what `emend doctor` sends through an installed hook.
const ProbeEvent = "EmendProbe"

// ProbeHook runs the installed hook's command line in a folder, and returns the status that it sees.
func (h *Host) ProbeHook(ctx context.Context, binary, folder string) (*command.Result, error) {
	ctx, cancel := context.WithTimeout(ctx, hostTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, "sh", "-c", posixHook(binary, h.Name))
	if runtime.GOOS == "windows" {
		cmd = exec.CommandContext(ctx, binary, "hook", h.Name)
	}
	cmd.Dir, cmd.Stdin = folder, strings.NewReader(Encode(object{"hook_event_name": ProbeEvent, "cwd": folder}))
	output, err := cmd.Output()
	if err != nil {
		return nil, err
	}
	return parseStatus(output)
}

// ProbeServer starts the MCP server in a folder, and returns what its status tool says.
func ProbeServer(ctx context.Context, binary, folder string) (*command.Result, error) {
	ctx, cancel := context.WithTimeout(ctx, hostTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, binary, "mcp")
	cmd.Dir = folder
	input, inputErr := cmd.StdinPipe()
	output, outputErr := cmd.StdoutPipe()
	if err := errors.Join(inputErr, outputErr, cmd.Start()); err != nil {
		return nil, err
	}
	defer func() { _, _ = input.Close(), cmd.Wait() }()

	var answer struct {
		Result struct {
			Content []struct {
				Text string `json:"text"`
			} `json:"content"`
		} `json:"result"`
	}
	lines := bufio.NewReader(output)
	for _, request := range []string{
		`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},` +
			`"clientInfo":{"name":"emend doctor","version":"1"}}}`,
		`{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"status","arguments":{}}}`,
	} {
		_, sendErr := fmt.Fprintln(input, request)
		line, readErr := lines.ReadBytes('\n')
		if errors.Join(sendErr, readErr, json.Unmarshal(line, &answer)) != nil {
			return nil, errors.New("it does not answer")
		}
	}
	if len(answer.Result.Content) == 0 {
		return nil, errors.New("it has no status tool")
	}
	return parseStatus([]byte(answer.Result.Content[0].Text))
}

func parseStatus(output []byte) (*command.Result, error) {
	status := new(command.Result)
	if json.Unmarshal(output, status) != nil {
		return nil, errors.New("it does not answer")
	}
	if !status.Success {
		return nil, errors.New(status.Message)
	}
	return status, nil
}
