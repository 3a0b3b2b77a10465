package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	. "emend/e2e/harness"
)

// A route is one interface. Those of an editor work on open buffers, and the others on the disk.
type route struct {
	Caller
	folder string
	open   func(path string) (closeWithText func() string)
}

func (b *bench) onDisk(caller Caller) route {
	return route{caller, b.Root, func(path string) func() string {
		return func() string { return must(b.ReadFile(path)) }
	}}
}

func (b *bench) overLSP() route {
	editor := must(b.StartEditor(EditorOptions{}))
	return route{editor, b.Root, func(path string) func() string {
		buffer := editor.Open(path)
		return func() string {
			defer buffer.Close()
			return buffer.Text()
		}
	}}
}

func (b *bench) inNeovim() route {
	n := must(b.StartNeovim(NeovimOptions{Plugin: true}))
	return route{n, b.Root, func(path string) func() string {
		check(n.Lua(nil, "vim.cmd.edit(...)", path))
		return func() string {
			defer func() { check(n.Lua(nil, "vim.cmd('bwipeout! ' .. vim.fn.bufnr(...))", path)) }()
			return must(n.Text(path))
		}
	}}
}

// vscode drives editors/vscode/test/remote.ts.
type vscode struct{ *Peer }

func (v vscode) Call(name string, arguments any) *Result {
	var answer struct {
		Milliseconds float64        `json:"milliseconds"`
		Result       jsontext.Value `json:"result"`
	}
	check(v.Request("call", []any{name, arguments}, &answer))
	return ParseResult(answer.Result, time.Duration(answer.Milliseconds*float64(time.Millisecond)))
}

func (b *bench) inVSCode() route {
	folder := filepath.Join(must(Checkout()), "editors", "vscode")
	build := b.Program(must(Tool("npm")), "run", "package")
	remote := b.Program(must(Tool("node")), "--import", "tsx", "test/remote.ts")
	build.Dir, build.Env, remote.Dir = folder, nil, folder
	if out := Run(build, ""); out.Code != 0 {
		check(errors.New(out.String()))
	}
	v, r := vscode{must(b.StartMCP(remote))}, route{}
	check(v.Request("start", []any{}, &r.folder))
	r.Caller, r.open = v, func(path string) func() string {
		check(v.Request("open", []any{path}, nil))
		return func() (text string) {
			check(v.Request("close", []any{path}, &text))
			return text
		}
	}
	return r
}

// run times a job once. As an agent does, it has read the first file beforehand.
func (b *bench) run(r route, j job) time.Duration {
	folder := must(os.MkdirTemp(r.folder, "job"))
	defer func() { check(os.RemoveAll(folder)) }()
	var paths []string
	var closers []func() string
	for i := range j.files {
		paths = append(paths, filepath.Join(folder, fmt.Sprintf("file%d.txt", i)))
		check(b.WriteFile(paths[i], j.before))
		closers = append(closers, r.open(paths[i]))
	}
	// A rewrite after a partial read would need a review.
	if _, isPeer := r.Caller.(filesystem); !isPeer && j.command != "replace_file_contents" {
		check(r.Call("read_file", Args{"file_path": paths[0], "limit": 1}).Failure())
	}
	if j.command == "undo" {
		check(r.Call("multi_edit", Batch(paths[0], j.pairs...)).Failure())
	}
	result := r.Call(j.command, j.arguments(paths))
	for _, closeWithText := range closers {
		if closeWithText() != j.after || result.Err != nil || result.ErrorCode != j.refusal {
			check(fmt.Errorf("%s went wrong: %s", j.name, result))
		}
	}
	return result.Elapsed
}

func (b *bench) time(r route, j job) time.Duration {
	return median(func() time.Duration { return b.run(r, j) })
}
