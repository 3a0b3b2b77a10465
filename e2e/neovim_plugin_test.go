package e2e_test

import (
	"fmt"
	"os"
	"path"
	"strings"
	"sync"
	"testing"
	"time"

	. "emend/e2e/harness"
)

var withPlugin = NeovimOptions{Plugin: true}

// otherServer is a language server inside Neovim that reports each line with BAD in it.
const otherServer = `
attached = {}
vim.api.nvim_create_autocmd('LspAttach', { callback = function(event)
  table.insert(attached, vim.fs.basename(event.file))
end })
vim.api.nvim_create_autocmd('BufReadPost', { pattern = '*.x', callback = function(event)
  vim.lsp.start({ name = 'other', cmd = function(dispatchers)
    return {
      request = function(method, _, reply)
        if method == 'shutdown' then dispatchers.on_exit(0, 0) end
        reply(nil, method == 'initialize' and { capabilities = { textDocumentSync = 2 } } or nil)
        return true, 1
      end,
      notify = function(method, params)
        if method == 'textDocument/didOpen' then opened = params.textDocument.uri end
        if not params or not params.textDocument then return true end
        vim.defer_fn(function()
          local found = {}
          for i, line in ipairs(vim.api.nvim_buf_get_lines(event.buf, 0, -1, true)) do
            local at = { line = i - 1, character = 0 }
            local problem = { range = { start = at, ['end'] = at }, message = line, severity = 1 }
            found[#found + 1] = line:find('BAD') and problem or nil
          end
          local report = { uri = params.textDocument.uri, diagnostics = found }
          dispatchers.notification('textDocument/publishDiagnostics', report)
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
	Eventually(t, "the server", func() bool { return f.Call("status", Args{}).Field("editor") != nil })
	ex(t, n, "noautocmd help emend")
	ex(t, n, "close | terminal")
	for _, name := range []string{"no-filetype", "not-yet-written", "a.x"} {
		Must(t, n.Open(name))
	}
	Equal(t, "buffers", len(f.Call("status", Args{}).Field("buffers").([]any)), 3)
	Equal(t, "the buffers that had LspAttach", Eval[[]string](t, n, "attached"), []string{"a.x"})

	Must(t, n.WaitFor("#vim.diagnostic.get(0) == 1"))
	diagnose := func(batch Args) *Result { return f.Call("multi_edit", With(batch, "include_diagnostics", true)).OK(t) }
	result := diagnose(Batch("a.x", "BAD old\nfine", "top\nBAD old\nBAD new"))
	Equal(t, "diagnostics", result.Diagnostics, []Diagnostic{{Line: 3, Severity: "error", Message: "BAD new"}})
	Equal(t, "no new diagnostics", diagnose(Batch("a.x", "top", "first")).Field("diagnostics"), any([]any{}))
	Equal(t, "those of an unchecked file", diagnose(Batch("no-filetype", "1", "2")).Field("diagnostics"), nil)

	ex(t, n, "call setline(1, 'typed')")
	Must(t, n.Lua(nil, `if vim.fn.exists(':lsp') == 2 then vim.cmd('lsp stop') end
		for _, client in ipairs(vim.lsp.get_clients()) do client:stop() end`))
	Must(t, n.WaitFor("#vim.lsp.get_clients() == 0"))
	Contains(t, "the read after :lsp stop", f.Call("read_file", Args{"file_path": "a.x"}).OK(t).Content, "typed")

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
			agent.Call("read_file", Args{"file_path": name}).OK(t)
			Equal(t, "applied_to", agent.Call("replace_file_contents", rewrite(name, after)).OK(t).AppliedTo, "buffer")
			Equal(t, fmt.Sprintf("the file that was %q", before), f.Read(name), after)
			ex(t, n, "silent undo")
			undone := f.Call("read_file", Args{"file_path": name}).OK(t).Content
			Equal(t, fmt.Sprintf("the undo of %q", after), undone, before)
		}
	}
}

func TestAnEditIsAnUndoStepOfItsOwn(t *testing.T) {
	t.Parallel()
	n := neovimOn(t, New(t, "hidden", "0\n", "shown", "0\n"), withPlugin, "hidden", "shown")
	Must(t, n.Keys("obefore"))
	n.Call("multi_edit_files", files(Batch("shown", "0", "1"), Batch("hidden", "0", "1"))).OK(t)
	n.Call("multi_edit", Batch("hidden", "1", "2")).OK(t)
	Must(t, n.Keys(" after<Esc>"))
	for _, want := range []string{"1\nbefore after\n", "1\nbefore\n", "0\nbefore\n"} {
		n.WantText(t, "", want)
		Must(t, n.Keys("u"))
	}
	Must(t, n.Keys(":buffer hidden<CR>u"))
	n.WantText(t, "", "1\n")
}

func TestAnEditIsHighlightedForAWhile(t *testing.T) {
	each(t, map[string]int{"3600000": 1, "1": 0}, func(t *testing.T, want int) {
		setup := fmt.Sprintf("require('emend').setup({ highlight_ms = %s })", path.Base(t.Name()))
		n := neovimOn(t, New(t, "a", "0\n"), NeovimOptions{Plugin: true, Init: setup}, "a")
		n.Call("multi_edit", Batch("a", "0", "1")).OK(t)
		const marks = "#vim.api.nvim_buf_get_extmarks(0, vim.api.nvim_create_namespace('emend.changed'), 0, -1, {})"
		Must(t, n.WaitFor(marks+" == ...", want))
	})
}

func TestThePluginChecksEveryVersionFirst(t *testing.T) {
	t.Parallel()
	f := New(t, "a", "a\n", "b", "b\n")
	n := neovimOn(t, f, withPlugin, "a", "b")
	both := files(Batch("a", "a", "A"), Batch("b", "b", "B"))
	edit := n.Call("multi_edit_files", With(both, "dry_run", true)).OK(t).Field("workspace_edit")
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
	f.Call("multi_edit_files", files(Batch("closed", "1", "2"), Batch("open", "1", "2"), Batch("latin", "café", "😀"))).
		Refused(t, "INVALID_ENCODING", "latin1")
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
	Must(t, n.Lua(nil, `vim.api.nvim_buf_attach(0, false, { on_lines = function()
		vim.fn.writefile({ 'by hand' }, 'second')
		return true
	end })`))
	f.Call("multi_edit_files", files(Batch("open", "1", "2"), Batch("first", "1", "2"), Batch("second", "1", "2"))).
		Refused(t, "CONFLICT")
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
	awaitPrompt(t, n)
	refusal := f.Call("multi_edit", Batch("a", "1", "2")).Refused(t, "EDITOR_REFUSED", "prompt")
	Equal(t, "retryable", refusal.Retryable, true)
	Must(t, n.Keys("x"))
	Equal(t, "the text", f.Call("read_file", Args{"file_path": "a"}).OK(t).Content+f.Read("a"), "1 x\n1 x\n")
}

func TestSavingRunsTheFormatterInTheSameUndoStep(t *testing.T) {
	t.Parallel()
	f := New(t, "a", "one\n\n\n\nfar\n", "closed", "old\n")
	n := neovimOn(t, f, NeovimOptions{Plugin: true, Init: `vim.cmd([[autocmd BufWritePre a %s/.*/\U&/]])`}, "a")
	result := f.Call("multi_edit", With(Batch("a", "one", "two"), "include_content", true)).OK(t)
	Equal(t, "final_content", result.FinalContent, "TWO\n\n\n\nFAR\n")
	Contains(t, "the message", result.Message, "format")
	f.Want("a", result.FinalContent)
	Must(t, n.Keys("u"))
	n.WantText(t, "", "one\n\n\n\nfar\n")

	Equal(t, "applied_to", f.Call("replace_file_contents", rewrite("closed", "new\n")).OK(t).AppliedTo, "buffer")
	f.Want("closed", "new\n")
	ex(t, n, "Emend! undo")
	awaitFile(t, f, "closed", "old\n")
	ex(t, n, "Emend status")
	Must(t, n.WaitFor("vim.fn.execute('messages'):find('Unsaved: a')"))
}

func TestWindowsFollowFileOperations(t *testing.T) {
	t.Parallel()
	f := New(t, "gone", "1\n", "old | name%", "2\n")
	n := neovimOn(t, f, withPlugin, "gone", "old | name%")
	ex(t, n, "split gone")
	f.Call("apply_patch", envelope("*** Delete File: gone",
		"*** Update File: old | name%", "*** Move to: new | q!", "-2", "+3")).OK(t)
	const listed = "vim.tbl_map(function(b) return b.name end, vim.fn.getbufinfo({ buflisted = 1 }))"
	Equal(t, "the buffers", Eval[[]string](t, n, listed), []string{f.Path("new | q!")})
	Equal(t, "the windows' buffers", Eval[[]int](t, n, "vim.fn.tabpagebuflist()"), []int{2, 2})
	n.WantText(t, "", "3\n")
	f.Call("undo", Args{}).OK(t)
	Equal(t, "the disk", f.Tree(), map[string]string{"gone": "1\n", "old | name%": "2\n"})
}

func TestAServerThatEndsIsStartedAgain(t *testing.T) {
	each(t, map[string]string{"killed": "sigkill", "asked to end": "sigterm"}, func(t *testing.T, signal string) {
		f := New(t, "a", "1\n")
		n := neovimOn(t, f, withPlugin, "a")
		Must(t, n.Keys("otyped<Esc>"))
		const server = "vim.api.nvim_get_proc_children(vim.fn.getpid())[1]"
		first := Eval[int](t, n, server)
		Must(t, n.Lua(nil, "vim.uv.kill(...)", first, signal))
		Must(t, n.WaitFor(server+" and "+server+" ~= ...", first))
		n.Call("status", Args{}).OK(t)
		f.Call("multi_edit", Batch("a", "1", "2")).OK(t)
		n.WantText(t, "", "2\ntyped\n")
	})
}

func TestBadSettingsAreShownAndNotTriedForEver(t *testing.T) {
	t.Parallel()
	n := New(t).Neovim(NeovimOptions{Plugin: true, Init: "require('emend').setup({ settings = { protect = 1 } })"})
	awaitMessage(t, n, "protect")
	n.Call("status", Args{}).Refused(t, "EDITOR_REFUSED", "protect", ":checkhealth emend")
	Must(t, n.Lua(nil, "require('emend').setup({})"))
	n.Call("status", Args{}).OK(t)
}

func TestAnEditWaitsForAFormatterThatRunsOnSave(t *testing.T) {
	t.Parallel()
	// As formatters do, this one waits for a program, and then replaces the whole text.
	const formatter = `vim.api.nvim_create_autocmd('BufWritePre', { once = true, callback = function()
		local lines, apply, asked = vim.fn.getline(1, '$'), require('emend.apply'), false
		local request = apply.request
		apply.request = function(...) asked = true return request(...) end
		vim.fn.writefile({}, '../formatting')
		vim.wait(60000, function() return asked end)
		vim.fn.setline(1, { lines[1]:upper(), lines[2], lines[3] })
	end })`
	f := New(t, "a", "one\n\ntwo\n")
	n := neovimOn(t, f, NeovimOptions{Plugin: true, Init: formatter}, "a")
	Must(t, n.Input(":silent write<CR>"))
	awaitFile(t, f, "../formatting", "")
	f.Call("multi_edit", Batch("a", "two", "three")).OK(t)
	n.WantText(t, "", "ONE\n\nthree\n")
	f.Want("a", "ONE\n\nthree\n")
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
		batch := Batch("a", append(step("above"), step("below")...)...)
		agent.Call("multi_edit", With(batch, "save", "never")).OK(t)
	}
	stop()
	Must(t, n.Keys("<Esc>"))
	t.Log(typed.Len(), "keys")
	n.WantText(t, "", "above <1000>\n"+typed.String()+"\nbelow <1000>\n")
}
