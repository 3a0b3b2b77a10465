package e2e_test

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	. "emend/e2e/harness"
)

var withPlugin = NeovimOptions{Plugin: true}

// otherServer is a language server inside Neovim that reports each line with BAD in it.
const otherServer = `
changes = 0
vim.api.nvim_create_autocmd('BufReadPost', { pattern = '*.x', callback = function(event)
  vim.lsp.start({ name = 'other', cmd = function(dispatchers)
    return {
      request = function(method, _, reply)
        reply(nil, method == 'initialize' and { capabilities = { textDocumentSync = 2 } } or nil)
        return true, 1
      end,
      notify = function(method, params)
        if method == 'textDocument/didChange' then changes = changes + 1 end
        if not params or not params.textDocument then return true end
        vim.defer_fn(function()
          local found = {}
          for i, line in ipairs(vim.api.nvim_buf_get_lines(event.buf, 0, -1, true)) do
            local at = { line = i - 1, character = 0 }
            found[#found + 1] = line:find('BAD') and { range = { start = at, ['end'] = at }, message = line, severity = 1 } or nil
          end
          dispatchers.notification('textDocument/publishDiagnostics', { uri = params.textDocument.uri, diagnostics = found })
        end, 100)
        return true
      end,
      is_closing = function() return false end,
      terminate = function() end,
    }
  end })
end })
`

func TestOneServerRunsFromStartUpAndTakesEveryFileBuffer(t *testing.T) {
	t.Parallel()
	f := New(t, "no-filetype", "1\n", "a.x", "BAD old\nfine\n")
	n := f.Neovim(NeovimOptions{Plugin: true, Init: otherServer})
	Eventually(t, "the server", func() bool { return f.Call("status", Args{}).Field("editor") == "Neovim" })
	ex(t, n, "noautocmd help emend")
	ex(t, n, "close | terminal")
	for _, name := range []string{"no-filetype", "not-yet-written", "a.x"} {
		Must(t, n.Open(name))
	}
	Equal(t, "buffers", len(f.Call("status", Args{}).Field("buffers").([]any)), 3)
	Equal(t, "servers", Eval[int](t, n, "#vim.lsp.get_clients({ name = 'emend' })"), 1)

	Must(t, n.WaitFor("#vim.diagnostic.get(0) == 1"))
	result := f.Call("multi_edit", With(Batch("a.x", "BAD old\nfine", "top\nBAD old\nBAD new"), "include_diagnostics", true)).OK(t)
	Equal(t, "diagnostics", result.Diagnostics, []Diagnostic{{Line: 3, Severity: "error", Message: "BAD new"}})
	Equal(t, "the other server's debounce", Eval[bool](t, n, "changes > 0 and vim.lsp.get_clients({ name = 'other' })[1].flags.debounce_text_changes == nil"), true)

	ex(t, n, "checkhealth emend")
	Must(t, n.WaitFor("vim.fn.search('the server answers', 'nw') > 0"))
	Equal(t, "complaints", Eval[int](t, n, `vim.fn.search('ERROR\\|WARNING', 'nw')`), 0)
}

func TestTheEndOfAFileIsByteExact(t *testing.T) {
	t.Parallel()
	f := New(t)
	n, agent := f.Neovim(withPlugin), f.Agent(AgentOptions{})
	texts := []string{"", "\n", "a", "a\n", "a\n\n", "a\nb", "a\nb\n", "a\rb\n"}
	for i, before := range texts {
		for j, after := range texts {
			name := fmt.Sprint(i, "-", j)
			f.Write(name, before)
			Must(t, n.Open(name))
			Equal(t, "applied_to", agent.Call("replace_file_contents", rewrite(name, after)).OK(t).AppliedTo, "buffer")
			Equal(t, fmt.Sprintf("the file that was %q", before), f.Read(name), after)
			ex(t, n, "silent undo")
			Equal(t, fmt.Sprintf("the undo of %q", after), agent.Call("read_file", Args{"file_path": name}).OK(t).Content, before)
		}
	}
}

func TestAnEditIsAnUndoStepOfItsOwn(t *testing.T) {
	t.Parallel()
	n := neovimOn(t, New(t, "hidden", "0\n", "shown", "0\n"), withPlugin, "hidden", "shown")
	Must(t, n.Keys("obefore"))
	n.Call("multi_edit_files", files(Batch("shown", "0", "1"), Batch("hidden", "0", "1"))).OK(t)
	Equal(t, "highlights", Eval[int](t, n, "#vim.api.nvim_buf_get_extmarks(0, vim.api.nvim_create_namespace('emend.changed'), 0, -1, {})"), 1)
	n.Call("multi_edit", Batch("hidden", "1", "2")).OK(t)
	Must(t, n.Keys(" after<Esc>"))
	for _, want := range []string{"1\nbefore after\n", "1\nbefore\n", "0\nbefore\n"} {
		n.WantText(t, "", want)
		Must(t, n.Keys("u"))
	}
	Must(t, n.Keys(":buffer hidden<CR>u"))
	n.WantText(t, "", "1\n")
	Must(t, n.WaitFor("#vim.api.nvim_buf_get_extmarks(0, vim.api.nvim_create_namespace('emend.changed'), 0, -1, {}) == 0"))
}

func TestThePluginChecksEveryVersionFirst(t *testing.T) {
	t.Parallel()
	f := New(t, "a", "a\n", "b", "b\n")
	n := neovimOn(t, f, withPlugin, "a", "b")
	edit := n.Call("multi_edit_files", With(files(Batch("a", "a", "A"), Batch("b", "b", "B")), "dry_run", true)).OK(t).Field("workspace_edit")
	apply := func(deadline any) Applied {
		return Eval[Applied](t, n, "require('emend.apply').apply(...)", Args{"edit": edit, "deadline": deadline})
	}
	Equal(t, "a late edit", apply(1).Code, "EDITOR_REFUSED")
	Must(t, n.Keys("ityped <Esc>"))
	Equal(t, "a stale second file", apply(time.Now().Add(time.Hour).UnixMilli()).Code, "CONFLICT")
	n.WantText(t, "a", "a\n")
}

func TestBuffersThatCannotTakeAnEditAreRefused(t *testing.T) {
	t.Parallel()
	f := New(t, "latin", "caf\xe9\n", "locked", "1\n", "closed", "1\n", "open", "1\n")
	n := neovimOn(t, f, withPlugin, "latin", "open", "locked")
	ex(t, n, "setlocal readonly")
	before := f.Tree()
	f.Call("multi_edit", Batch("locked", "1", "2")).Refused(t, "PERMISSION_DENIED")
	f.Call("multi_edit_files", files(Batch("closed", "1", "2"), Batch("open", "1", "2"), Batch("latin", "café", "😀"))).Refused(t, "INVALID_ENCODING", "latin1")
	Equal(t, "the disk", f.Tree(), before)
	n.WantText(t, "open", "1\n")
	f.Call("multi_edit", Batch("latin", "café", "5 €")).Refused(t, "INVALID_ENCODING", "€")
	f.Call("multi_edit", Batch("latin", "café", "thé")).OK(t)
	f.Want("latin", "th\xe9\n")
}

func TestAMixedTransactionThatFailsLateRollsBack(t *testing.T) {
	t.Parallel()
	f := New(t, "open", "1\n", "first", "1\n", "second", "1\n")
	n := neovimOn(t, f, withPlugin, "open")
	Must(t, n.Keys("otyped<Esc>"))
	Must(t, n.Lua(nil, `vim.api.nvim_buf_attach(0, false, { on_lines = function() vim.fn.writefile({ 'by hand' }, 'second') return true end })`))
	f.Call("multi_edit_files", files(Batch("open", "1", "2"), Batch("first", "1", "2"), Batch("second", "1", "2"))).Refused(t, "CONFLICT")
	n.WantText(t, "", "1\ntyped\n")
	Equal(t, "the disk", f.Tree(), map[string]string{"open": "1\n", "first": "1\n", "second": "by hand\n"})
}

func TestTheMirrorFollowsWhatNeovimDoesToABuffer(t *testing.T) {
	t.Parallel()
	f := New(t, "dir/a", "one\ntwo\n")
	Must(t, os.Symlink("dir/a", f.Path("link")))
	n := neovimOn(t, f, withPlugin, "link")
	reads := func(name, source, want string) {
		t.Helper()
		result := f.Call("read_file", Args{"file_path": name}).OK(t)
		Equal(t, name, result.Source+" "+result.Content, source+" "+want)
	}
	ex(t, n, "set fileformat=dos noendofline")
	reads("dir/a", "buffer", "one\r\ntwo")
	ex(t, n, "edit! | write other")
	reads("dir/a", "buffer", "one\ntwo\n")
	reads("other", "disk", "one\ntwo\n")
	f.Write("dir/a", "newer on disk\n")
	f.Call("multi_edit", Batch("dir/a", "newer", "newest")).OK(t)
	n.WantText(t, "", "newest on disk\n")

	ex(t, n, "file renamed | call setline(1, 'typed')")
	reads("renamed", "buffer", "typed\n")
	reads("dir/a", "disk", "newest on disk\n")
	Must(t, n.Open("link"))
	ex(t, n, "buffer renamed | write")
	reads("dir/a", "buffer", "newest on disk\n")
}

func TestAHalfTypedCommandNeverLetsAnEditLandLate(t *testing.T) {
	t.Parallel()
	f := New(t, "a", "1 x\n")
	n := neovimOn(t, f, withPlugin, "a")
	Must(t, n.Input("f"))
	Eventually(t, "Neovim to wait for a key", func() bool { _, blocking, _ := n.Mode(); return blocking })
	f.Call("multi_edit", Batch("a", "1", "2")).Refused(t, "EDITOR_REFUSED", "prompt")
	Must(t, n.Keys("x"))
	Equal(t, "the text", f.Call("read_file", Args{"file_path": "a"}).OK(t).Content+f.Read("a"), "1 x\n1 x\n")
}

func TestSavingRunsTheFormatterInTheSameUndoStep(t *testing.T) {
	t.Parallel()
	f := New(t, "a", "one\n", "closed", "old\n")
	n := neovimOn(t, f, NeovimOptions{Plugin: true, Init: `vim.cmd([[autocmd BufWritePre a %s/.*/\U&/]])`}, "a")
	Equal(t, "final_content", f.Call("multi_edit", With(Batch("a", "one", "two"), "include_content", true)).OK(t).FinalContent, "TWO\n")
	f.Want("a", "TWO\n")
	Must(t, n.Keys("u"))
	n.WantText(t, "", "one\n")

	Equal(t, "applied_to", f.Call("replace_file_contents", rewrite("closed", "new\n")).OK(t).AppliedTo, "buffer")
	f.Want("closed", "new\n")
	ex(t, n, "Emend undo")
	Eventually(t, "the undo", func() bool { return f.Read("closed") == "old\n" })
	ex(t, n, "Emend status")
	Must(t, n.WaitFor("vim.fn.execute('messages'):find('Unsaved: a')"))
}

func TestWindowsFollowFileOperations(t *testing.T) {
	t.Parallel()
	f := New(t, "gone", "1\n", "old | name%", "2\n")
	n := neovimOn(t, f, withPlugin, "gone", "old | name%")
	f.Call("apply_patch", envelope("*** Delete File: gone", "*** Update File: old | name%", "*** Move to: new | q!", "-2", "+3")).OK(t)
	Equal(t, "the buffers", Eval[[]string](t, n, "vim.tbl_map(function(b) return b.name end, vim.fn.getbufinfo({ buflisted = 1 }))"), []string{f.Path("new | q!")})
	n.WantText(t, "", "3\n")
	f.Call("undo", Args{}).OK(t)
	Equal(t, "the disk", f.Tree(), map[string]string{"gone": "1\n", "old | name%": "2\n"})
}

func TestACrashedServerIsStartedAgain(t *testing.T) {
	t.Parallel()
	f := New(t, "a", "1\n")
	n := neovimOn(t, f, withPlugin, "a")
	Must(t, n.Keys("otyped<Esc>"))
	Must(t, n.Lua(nil, "vim.uv.kill(vim.api.nvim_get_proc_children(vim.fn.getpid())[1], 'sigkill')"))
	Eventually(t, "the buffer", func() bool { return f.Call("read_file", Args{"file_path": "a"}).Content == "1\ntyped\n" })
}

func TestAThousandEditsAgainstFastTyping(t *testing.T) {
	t.Parallel()
	f := NewPlain(t, "a", "above <0>\n\nbelow <0>\n")
	n, agent := neovimOn(t, f, withPlugin, "a"), f.Agent(AgentOptions{})
	Must(t, n.Keys("ji"))
	var typed strings.Builder
	var typing sync.WaitGroup
	done := make(chan struct{})
	typing.Go(func() {
		for i := 0; len(done) == 0; i++ {
			key := "abcdefghi\n"[i%10:][:1]
			if n.Input(key) != nil {
				return
			}
			typed.WriteString(key)
			select {
			case <-done:
				return
			case <-time.After(4 * time.Millisecond):
			}
		}
	})
	stop := sync.OnceFunc(func() { close(done); typing.Wait() })
	defer stop()
	for i := range 1000 {
		step := func(side string) []string {
			return []string{fmt.Sprintf("%s <%d>", side, i), fmt.Sprintf("%s <%d>", side, i+1)}
		}
		agent.Call("multi_edit", With(Batch("a", append(step("above"), step("below")...)...), "save", "never")).OK(t)
	}
	stop()
	Must(t, n.Keys("<Esc>"))
	t.Log(typed.Len(), "keys")
	n.WantText(t, "", "above <1000>\n"+typed.String()+"\nbelow <1000>\n")
}
