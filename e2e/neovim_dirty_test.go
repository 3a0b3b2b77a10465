package e2e_test

// These tests check that the disk is the buffer without the user's unsaved typing.

import (
	"fmt"
	"os"
	"strings"
	"testing"

	. "emend/e2e/harness"
)

const (
	beforeEdit = "top\n\nthe é target\n\nbottom\n"
	afterEdit  = "top\n\nthe é result\n\nbottom\n"
)

var theEdit = Batch("a", "target", "result")

// neovimWithTyping starts Neovim with an unsaved line at the top of the file "a".
func neovimWithTyping(t *testing.T, f *Fixture, init string) *Neovim {
	t.Helper()
	n := neovimOn(t, f, NeovimOptions{Plugin: true, Init: init}, "a")
	Must(t, n.Keys("ggOtyped<Esc>"))
	return n
}

func wantDirty(t *testing.T, n *Neovim, text string) {
	t.Helper()
	n.WantText(t, "", text)
	Equal(t, "modified", Eval[bool](t, n, "vim.bo.modified"), true)
}

// saveUnasked checks the time of the file, as regaining the focus does, and saves. A question
// would get the answer no.
func saveUnasked(t *testing.T, n *Neovim, command string) {
	t.Helper()
	ex(t, n, "autocmd FileChangedShell * let g:warned = v:fcs_reason")
	ex(t, n, "checktime")
	Equal(t, "the warning", Eval[string](t, n, "vim.g.warned or ''"), "")
	Must(t, n.Keys(":silent "+command+"<CR><Esc>"))
	Equal(t, "modified after the save", Eval[bool](t, n, "vim.bo.modified"), false)
}

func wantSaveToAsk(t *testing.T, n *Neovim) {
	t.Helper()
	Must(t, n.Input(":write<CR>"))
	Eventually(t, "the question", func() bool { return strings.Contains(n.Stderr(), "changed since reading") })
	Must(t, n.Input("n"))
}

func TestARenameOverEightFilesCompilesAtOnce(t *testing.T) {
	t.Parallel()
	const main = "package main\n\nfunc oldName() {}\n\nfunc main() {}\n"
	f := New(t, "go.mod", "module m\n\ngo 1.21\n", "main.go", main)
	batches := []Args{Batch("main.go", "oldName", "newName")}
	for i := range 7 {
		name := fmt.Sprintf("use%d.go", i)
		f.Write(name, "package main\n\nfunc init() { oldName() }\n")
		batches = append(batches, Batch(name, "oldName", "newName"))
	}
	n := neovimOn(t, f, withPlugin, "use0.go", "main.go")
	const typing = "func halfTyped(\n"
	Must(t, n.Keys("Gofunc halfTyped(<Esc>"))
	result := f.Agent(AgentOptions{}).Call("multi_edit_files", files(batches...)).OK(t)
	Equal(t, "saved", result.FileResults[0].Saved, false)
	Contains(t, "the result", result.String(), `"on_disk":true`)

	build := f.Program("go", "build", "-buildvcs=false", "-o", os.DevNull, ".")
	build.Env = os.Environ() // for the build cache
	if out := Run(build, ""); out.Code != 0 {
		t.Fatalf("go build: %s", out)
	}
	renamed := strings.Replace(main, "oldName", "newName", 1)
	f.Want("main.go", renamed)
	wantDirty(t, n, renamed+typing)
	Must(t, n.Keys("u"))
	wantDirty(t, n, main+typing)
	Must(t, n.Keys("<C-r>"))
	saveUnasked(t, n, "write")
	f.Want("main.go", renamed+typing)
}

func TestAnEditReachesTheFileOfADirtyBufferInAnyEncoding(t *testing.T) {
	each(t, map[string]func(string) string{
		"plain":           func(text string) string { return text },
		"CRLF":            strings.NewReplacer("\n", "\r\n").Replace,
		"byte order mark": func(text string) string { return "\ufeff" + text },
		"UTF-16":          func(text string) string { return utf16(text, false) },
	}, func(t *testing.T, encode func(string) string) {
		f := New(t, "a", encode(beforeEdit))
		n := neovimWithTyping(t, f, "")
		Equal(t, "on_disk", f.Call("multi_edit", theEdit).OK(t).Field("on_disk"), true)
		f.Want("a", encode(afterEdit))
		f.Call("undo", Args{}).OK(t)
		f.Want("a", encode(beforeEdit))
		Equal(t, "the lines", Eval[[]string](t, n, "{ vim.fn.getline(1), vim.fn.getline(4) }"),
			[]string{"typed", "the é target"})
		f.Call("multi_edit", theEdit).OK(t)
		saveUnasked(t, n, "write")
		f.Want("a", encode("typed\n"+afterEdit))
	})
}

func TestDroppingTheTypingKeepsTheEdit(t *testing.T) {
	t.Parallel()
	f := New(t, "a", beforeEdit)
	n := neovimWithTyping(t, f, "")
	f.Call("multi_edit", theEdit).OK(t)
	ex(t, n, "silent edit!")
	n.WantText(t, "", afterEdit)
	Equal(t, "saved", f.Call("multi_edit", Batch("a", "top", "TOP")).OK(t).Saved, true)
}

func TestUndoingToTheLoadedTextLeavesTheBufferDirty(t *testing.T) {
	t.Parallel()
	f := New(t, "a", beforeEdit)
	n := neovimWithTyping(t, f, "")
	f.Call("multi_edit", theEdit).OK(t)
	Must(t, n.Keys("uu"))
	Equal(t, "the read", f.Call("read_file", Args{"file_path": "a"}).OK(t).Content, beforeEdit)
	wantDirty(t, n, beforeEdit)
	saveUnasked(t, n, "update")
	f.Want("a", beforeEdit)
}

func TestTheNextSaveAsksNothingHoweverItIsMade(t *testing.T) {
	const formatter = `vim.cmd([[autocmd BufWritePre a keeppatterns %s/^bottom/BOTTOM/e]])`
	formatted := strings.Replace(afterEdit, "bottom", "BOTTOM", 1)
	type way struct{ init, command, want string }
	each(t, map[string]way{
		"format on save":        {formatter, "write", formatted},
		"auto save":             {`vim.cmd('autocmd CursorHold * ++nested update')`, "doautocmd CursorHold", afterEdit},
		"auto save, not nested": {`vim.cmd('autocmd FocusLost * wall')`, "doautocmd FocusLost", afterEdit},
		"without autocommands":  {formatter, "noautocmd write", afterEdit},
		"after a write has failed": {
			`vim.cmd([[autocmd BufWritePre a ++once throw 'no']])`,
			"exe 'try|write|catch|endtry'|silent write", afterEdit,
		},
	}, func(t *testing.T, c way) {
		f := New(t, "a", beforeEdit)
		n := neovimWithTyping(t, f, c.init)
		f.Call("multi_edit", theEdit).OK(t)
		f.Want("a", afterEdit)
		saveUnasked(t, n, c.command)
		f.Want("a", "typed\n"+c.want)

		Must(t, n.Keys("ggAagain<Esc>"))
		f.Call("multi_edit", Batch("a", "result", "more")).OK(t)
		f.Want("a", "typed\n"+strings.Replace(c.want, "result", "more", 1))
	})
}

func TestTypingIsNeverSavedWhereAutocommandsAreUnusual(t *testing.T) {
	each(t, map[string]string{
		"ignored":          "vim.o.eventignore = 'BufWriteCmd'",
		"another's writer": `vim.cmd([[autocmd BufWriteCmd * call writefile(getline(1, '$'), expand('%'))]])`,
	}, func(t *testing.T, init string) {
		f := New(t, "a", beforeEdit)
		n := neovimWithTyping(t, f, init)
		f.Call("multi_edit", theEdit).OK(t)
		wantDirty(t, n, "typed\n"+afterEdit)
		f.Want("a", afterEdit)
	})
}

func TestAMovedDirtyBufferKeepsItsTypingAndItsUndo(t *testing.T) {
	t.Parallel()
	f := New(t, "a.x", beforeEdit)
	n := neovimOn(t, f, NeovimOptions{Plugin: true, Init: otherServer}, "a.x")
	Must(t, n.Keys("ggOtyped<Esc>Gma"))
	agent := f.Agent(AgentOptions{})
	accepted := func(name string, arguments Args) {
		call := agent.Begin(name, arguments)
		openReview(t, n)
		ex(t, n, "Emend accept")
		call.Wait().OK(t)
	}
	accepted("apply_patch", envelope("*** Update File: a.x", "*** Move to: dir/b.x", "-the é target", "+the é result"))
	Equal(t, "the disk", f.Tree(), map[string]string{"dir/b.x": afterEdit})
	Equal(t, "the buffer's name", Eval[string](t, n, "vim.fn.expand('%:.')"), "dir/b.x")
	Equal(t, "the mark", Eval[int](t, n, `vim.fn.line("'a")`), 6)
	Equal(t, "the other server's document", Eval[string](t, n, "opened"), f.URI("dir/b.x"))
	wantDirty(t, n, "typed\n"+afterEdit)
	Must(t, n.Keys("u"))
	wantDirty(t, n, "typed\n"+beforeEdit)
	Must(t, n.Keys("<C-r>"))

	accepted("undo", Args{})
	Equal(t, "the disk after the undo", f.Tree(), map[string]string{"a.x": beforeEdit})
	wantDirty(t, n, "typed\n"+beforeEdit)
	saveUnasked(t, n, "write")
	Equal(t, "the disk after the save", f.Tree(), map[string]string{"a.x": "typed\n" + beforeEdit})
}

func TestAFailedDiskWriteLeavesTheBufferToo(t *testing.T) {
	each(t, map[string]string{
		"no room": `require('emend').setup({ cmd = { 'sh', '-c', 'ulimit -f 16; exec emend lsp' } })`,
		// Once the buffer has the edit, the new file that was to take the old one's place is gone.
		"at the last moment": `vim.api.nvim_create_autocmd('InsertLeave', { callback = function()
			vim.api.nvim_buf_attach(0, false, { on_lines = function()
				for name in vim.fs.dir('.') do if name ~= 'a' then os.remove(name) end end
			end })
		end })`,
	}, func(t *testing.T, init string) {
		text := beforeEdit + numbered(2000)
		f := New(t, "a", text)
		n := neovimWithTyping(t, f, init)
		f.Call("multi_edit", theEdit).Refused(t, "WRITE_FAILED")
		wantDirty(t, n, "typed\n"+text)
		Equal(t, "the disk", f.Tree(), map[string]string{"a": text})
	})
}

func TestAnOutsideWriteIsMergedIntoADirtyBuffer(t *testing.T) {
	t.Parallel()
	f := New(t, "a", beforeEdit)
	n := neovimWithTyping(t, f, "")
	Must(t, n.Keys("G3|ma5|"))
	outside := strings.Replace(beforeEdit, "target", "target\nfrom outside", 1)
	f.Write("a", outside)
	Equal(t, "the read", f.Call("read_file", Args{"file_path": "a"}).OK(t).Content, "typed\n"+outside)
	wantDirty(t, n, "typed\n"+outside)
	const places = `{ vim.fn.line('.'), vim.fn.col('.'), vim.fn.line("'a"), vim.fn.col("'a") }`
	Equal(t, "the cursor and the mark", Eval[[]int](t, n, places), []int{7, 5, 7, 3})
	Must(t, n.Keys("u"))
	wantDirty(t, n, "typed\n"+beforeEdit)
	Must(t, n.Keys("<C-r>"))
	saveUnasked(t, n, "write")
	f.Want("a", "typed\n"+outside)
}

func TestAnOutsideWriteToTheSameLinesKeepsNeovimsQuestion(t *testing.T) {
	t.Parallel()
	f := New(t, "a", beforeEdit)
	n := neovimOn(t, f, withPlugin, "a")
	Must(t, n.Keys("ggAmine<Esc>"))
	theirs := strings.Replace(beforeEdit, "top", "theirs", 1)
	f.Write("a", theirs)
	Contains(t, "the result", f.Call("read_file", Args{"file_path": "a"}).Message, "changed on disk")
	f.Call("multi_edit", theEdit).Refused(t, "CONFLICT", "changed on disk")
	awaitMessage(t, n, "on lines where you have unsaved changes")
	wantDirty(t, n, strings.Replace(beforeEdit, "top", "topmine", 1))
	wantSaveToAsk(t, n)
	f.Want("a", theirs)
}

func TestAWriteAfterTheMergeStillGetsNeovimsQuestion(t *testing.T) {
	t.Parallel()
	f := New(t, "a", beforeEdit)
	n := neovimWithTyping(t, f, "")
	f.Call("multi_edit", theEdit).OK(t)
	f.Write("a", "never merged\n")
	// The hash is that of other bytes, as when this write overtakes the server's message.
	Must(t, n.Lua(nil, "require('emend.merged').accept_file(vim.fn.bufnr(), vim.fn.sha256(...))", afterEdit))
	wantSaveToAsk(t, n)
	f.Want("a", "never merged\n")
}
