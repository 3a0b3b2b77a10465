package harness

import (
	_ "embed"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// NeovimOptions say how to start Neovim. The zero value has no plugin, and attaches `emend lsp`
// to each file as a user's few lines of configuration would.
type NeovimOptions struct {
	Plugin bool     // run `emend setup nvim` first, and leave the attaching to the plugin
	Init   string   // Lua, as the user's init.lua
	Args   []string // more of the command line
}

// A Neovim is a real, headless Neovim in the workspace's root. Its messages go to Stderr.
type Neovim struct {
	*Process
	peer   *Peer
	plugin bool
}

//go:embed neovim.lua
var neovimDriver string

const plainConfig = `
vim.api.nvim_create_autocmd({ 'BufReadPost', 'BufNewFile' }, {
  callback = function()
    vim.lsp.start({ name = 'emend', cmd = { vim.env.EMEND, 'lsp' }, root_dir = vim.fn.getcwd() })
  end,
})
`

// NeovimProgram returns the Neovim under test. $EMEND_TEST_NVIM names another version of it.
func NeovimProgram() (string, error) {
	if program := os.Getenv("EMEND_TEST_NVIM"); program != "" {
		return program, nil
	}
	return Tool("nvim")
}

// StartNeovim starts Neovim with a private configuration.
func (w *Workspace) StartNeovim(options NeovimOptions) (*Neovim, error) {
	program, err := NeovimProgram()
	if err != nil {
		return nil, err
	}
	config := plainConfig + options.Init
	if options.Plugin {
		config = options.Init
		if out := w.Run("setup", "nvim"); out.Code != 0 {
			return nil, fmt.Errorf("emend setup nvim: %s", out)
		}
	}
	err = errors.Join(w.WriteFile("../init.lua", config), w.WriteFile("../driver.lua", neovimDriver))
	if err != nil {
		return nil, err
	}
	args := []string{"--headless", "-n", "-i", "NONE", "-u", w.Path("../init.lua"), "--cmd", "luafile ../driver.lua"}
	cmd := w.Program(program, append(args, options.Args...)...)
	cmd.Env = append(cmd.Env, "EMEND="+w.Binary)
	peer, err := w.startPeer(cmd, lineFraming)
	if err != nil {
		return nil, err
	}
	n := &Neovim{peer.Process, peer, options.Plugin}
	return n, n.WaitFor("vim.v.vim_did_enter == 1")
}

// Lua runs a chunk, whose arguments are `...`, and decodes what it returns into result, unless
// that is nil. Values cross as JSON.
func (n *Neovim) Lua(result any, chunk string, args ...any) error {
	return n.peer.Request("lua", Args{"chunk": chunk, "args": args, "wanted": result != nil}, result)
}

// WaitFor returns once a Lua expression is true.
func (n *Neovim) WaitFor(expression string, args ...any) (err error) {
	var holds bool
	if !Until(func() bool {
		err = n.Lua(&holds, "return not not ("+expression+")", args...)
		return holds || err != nil
	}) {
		return fmt.Errorf("never true in Neovim: %s\n%s", expression, n.Stderr())
	}
	return err
}

// Input queues keys, written as in a mapping. It works while a command is pending too.
func (n *Neovim) Input(keys string) error {
	var whole bool
	if err := n.peer.Request("input", Args{"keys": keys}, &whole); err != nil || whole {
		return err
	}
	return errors.New("too many keys at once")
}

// Keys is Input, and then waits until Neovim has acted on the keys.
func (n *Neovim) Keys(keys string) error {
	if err := n.Input(keys); err != nil {
		return err
	}
	return n.Lua(nil, "")
}

// Mode returns the mode, and whether Neovim is held up waiting for a key.
func (n *Neovim) Mode() (mode string, blocking bool, err error) {
	var answer struct {
		Mode     string `json:"mode"`
		Blocking bool   `json:"blocking"`
	}
	err = n.peer.Request("mode", nil, &answer)
	return answer.Mode, answer.Blocking, err
}

// Open edits a file in the current window, and returns once the server knows of it.
func (n *Neovim) Open(name string) error {
	if err := n.Lua(nil, "vim.cmd.edit(vim.fn.fnameescape(...))", name); err != nil {
		return err
	}
	if err := n.WaitFor("... or vim.lsp.get_clients({ name = 'emend', bufnr = 0 })[1]", n.plugin); err != nil {
		return err
	}
	return n.Call("status", Args{}).Failure()
}

// Text returns what a save of the named buffer would write, in UTF-8; "" names the current one.
func (n *Neovim) Text(name string) (text string, err error) {
	err = n.Lua(&text, `
local buffer = ... == '' and vim.api.nvim_get_current_buf() or vim.fn.bufadd(...)
assert(vim.api.nvim_buf_is_loaded(buffer), 'the file is not open')
if vim.api.nvim_buf_call(buffer, vim.fn.wordcount).bytes == 0 then return '' end
local options = vim.bo[buffer]
local ending = ({ unix = '\n', dos = '\r\n', mac = '\r' })[options.fileformat]
local last = (options.eol or options.fixeol and not options.binary) and ending or ''
return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, true), ending) .. last`, name)
	return text, err
}

// Call runs a command from inside Neovim. The result's time is taken there.
func (n *Neovim) Call(name string, arguments any) *Result { return n.Begin(name, arguments)() }

// Begin sends a command, and returns the function that waits for its result.
func (n *Neovim) Begin(name string, arguments any) (wait func() *Result) {
	call := n.peer.Send("call", Args{"plugin": n.plugin, "name": name, "arguments": arguments})
	return func() *Result {
		var answer struct {
			Nanoseconds float64        `json:"nanoseconds"`
			Result      jsontext.Value `json:"result"`
		}
		raw, _, err := call.Wait()
		if err == nil {
			err = json.Unmarshal(raw, &answer)
		}
		if err != nil {
			return &Result{Err: err}
		}
		return ParseResult(answer.Result, time.Duration(answer.Nanoseconds))
	}
}
