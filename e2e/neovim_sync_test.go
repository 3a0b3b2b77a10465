package e2e_test

// These tests check that the server's copy of a buffer, the buffer and its file never part ways.

import (
	"os"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	. "emend/e2e/harness"
)

// countSent counts the bytes of didChange text, and the texts that the server asks for again.
const countSent = `
sent, resent = 0, 0
local client, sync = require('emend.client'), require('emend.sync')
local notify, answer = client.notify, sync.sync
function client.notify(method, params)
  for _, change in ipairs(params and params.contentChanges or {}) do sent = sent + #change.text end
  notify(method, params)
end
function sync.sync(params)
  for _, asked in ipairs(params.documents) do resent = resent + (asked.resend and 1 or 0) end
  return answer(params)
end
`

var textChangingKeys = []string{
	"gg", "G", "3G", "$", "j", "k", "x", "dd", "2dd", "dG", "dgg", "ggdG", "J", "3J", "yyp", "yyP", "3yyGp", "ywP", "~",
	"oé😀<Esc>", "Onew<CR>two<Esc>", "A<CR><Esc>", "I<BS><BS><Esc>", "cc<Esc>", "Rab<CR>c<BS><BS><Esc>", "ra",
	"A<C-v><C-m>x<Esc>", "<C-v>jIz<Esc>", "Vjd", "vjd", ">j", "gqj", "u", "u", "uu", "<C-r>", "g-", ".", "ol<C-n><Esc>",
	`:%s/e/\r/e<CR>`, `:%s/e\n//e<CR>`, `:%s/\n//e<CR>`, `:%s/l/LL/g<Esc>`, ":g/1/d<CR>", ":g/^/m0<CR>", ":m$<CR>",
	":t.<CR>", ":sort<CR>", ":%!cat -s<CR>", ":r other<CR>", ":0r other<CR>", ":retab 3<CR>", ":%center<CR>",
	":set ff=dos<CR>", ":set ff=unix<CR>", ":set noeol<CR>", ":set eol<CR>", ":w<CR>", ":noautocmd w<CR>", ":e!<CR>",
	":call nvim_buf_set_text(0, 0, 0, -1, 0, ['p', 'q'])<CR>", ":call nvim_buf_set_lines(0, -2, -1, 0, [])<CR>",
	":call append('$', range(250))|g/^/s/$/!/<CR>", ":silent! g/[13579]!$/d<CR>",
}

func TestTheServersCopyNeverDrifts(t *testing.T) {
	t.Parallel()
	f := New(t, "other", "read\nin")
	n := f.Neovim(NeovimOptions{Plugin: true, Init: countSent + "vim.o.fixeol, vim.o.report = false, 9999"})
	texts := rapid.SampledFrom([]string{"", "a", numbered(6), numbered(6) + "bare", "a\r\nb\r\n"})
	betweenSyncs := rapid.SliceOfN(rapid.SampledFrom(textChangingKeys), 1, 4)
	const press = `pcall(vim.cmd, 'silent! call feedkeys(' .. vim.fn.string(vim.keycode(...)) .. ', "ntx")')`
	rapid.Check(t, func(rt *rapid.T) {
		f.Write("a", texts.Draw(rt, "text"))
		Must(rt, n.Lua(nil, "resent = 0 vim.cmd('silent! %bwipeout! | silent edit a')"))
		for _, keys := range rapid.SliceOfN(betweenSyncs, 1, 8).Draw(rt, "keys") {
			for _, key := range keys {
				Must(rt, n.Lua(nil, press, key))
			}
			// A reload would hide a wrong copy, so the buffer's text is taken first.
			want, err := n.Text("")
			Must(rt, err)
			ex(t, n, "set modified")
			Equal(rt, "the server's copy", n.Call("read_file", Args{"file_path": "a"}).OK(rt).Content, want)
			Equal(rt, "texts sent again", Eval[int](rt, n, "resent"), 0)
		}
	})
}

func TestOnlyTheChangedLinesOfALongBufferAreSent(t *testing.T) {
	t.Parallel()
	f := New(t, "a", numbered(20_000)+"no final newline")
	n := neovimOn(t, f, NeovimOptions{Plugin: true, Init: countSent + "vim.o.fixeol = false"}, "a")
	f.Call("multi_edit", Batch("a", "line 2 ", "second ", "final", "last")).OK(t)
	Must(t, n.Keys("ggAtyped<Esc>Gotyped<Esc>:silent write<CR>u"))
	Contains(t, "the read", n.Call("read_file", Args{"file_path": "a"}).OK(t).Content, "filetyped\nsecond")
	Equal(t, "a few lines were sent", Eval[bool](t, n, "sent > 0 and sent < 300"), true)
}

func TestBytesThatAreNoTextAreRefusedUntilTheyAreGone(t *testing.T) {
	t.Parallel()
	n := neovimOn(t, New(t, "a", "1\n2\n3\n"), withPlugin, "a")
	Must(t, n.Lua(nil, `vim.api.nvim_buf_set_lines(0, 1, 2, true, { 'a\0b' })`))
	n.Call("multi_edit", Batch("a", "1", "one")).Refused(t, "INVALID_ENCODING", "NUL")
	Must(t, n.Keys("2Gdd"))
	n.Call("multi_edit", Batch("a", "1", "one")).OK(t)
	n.WantText(t, "", "one\n3\n")
}

func TestAWriteWhileTheFileLoadsIsNotOverwritten(t *testing.T) {
	t.Parallel()
	f := New(t, "a", "old\n\nend\n")
	const write = `vim.cmd([[autocmd BufReadPost a ++once call writefile(['written meanwhile', '', 'end'], 'a')]])`
	neovimOn(t, f, NeovimOptions{Plugin: true, Init: write}, "a")
	f.Call("multi_edit", Batch("a", "end", "END")).OK(t)
	f.Want("a", "written meanwhile\n\nEND\n")
}

func TestAFileThatWasOnlyTouchedIsStillSaved(t *testing.T) {
	t.Parallel()
	f := New(t, "a", "1\n")
	neovimOn(t, f, withPlugin, "a")
	Must(t, os.Chtimes(f.Path("a"), time.Time{}, time.Now().Add(time.Hour)))
	Equal(t, "saved", f.Call("multi_edit", Batch("a", "1", "2")).OK(t).Saved, true)
	f.Want("a", "2\n")
}

func TestDeletingTheOnlyFileOnShowLeavesNoBuffer(t *testing.T) {
	t.Parallel()
	f := New(t, "a", "1\n")
	n := neovimOn(t, f, withPlugin, "a")
	ex(t, n, "vsplit")
	f.Call("apply_patch", envelope("*** Delete File: a")).OK(t)
	Equal(t, "its buffer exists", Eval[int](t, n, "vim.fn.bufexists('a')"), 0)
	Equal(t, "windows", Eval[int](t, n, "vim.fn.winnr('$')"), 2)
	f.Call("undo", Args{}).OK(t)
	f.Want("a", "1\n")
}

func TestAHiddenBufferOfAFileThatIsGoneCountsForNothing(t *testing.T) {
	t.Parallel()
	f := New(t, "removed", "1\n", "moved", "1\n", "shown", "")
	n := neovimOn(t, f, withPlugin, "removed", "moved", "shown")
	Must(t, os.Remove(f.Path("removed")))
	Must(t, os.Rename(f.Path("moved"), f.Path("renamed")))
	f.Call("multi_edit", Batch("moved", "1", "2")).Refused(t, "FILE_NOT_FOUND")
	f.Call("replace_file_contents", rewrite("removed", "1\n")).OK(t)
	Equal(t, "the disk", f.Tree(), map[string]string{"removed": "1\n", "renamed": "1\n", "shown": ""})
	f.Call("multi_edit", Batch("removed", "1", "2")).OK(t)
	n.WantText(t, "removed", "2\n")
	f.Want("removed", "2\n")
}

func TestABufferThatHasNoFileYetStaysOpen(t *testing.T) {
	t.Parallel()
	f := New(t)
	n := neovimOn(t, f, withPlugin, "new")
	Must(t, n.Keys("ityped<Esc>u"))
	for range 2 {
		Equal(t, "source", f.Call("read_file", Args{"file_path": "new"}).OK(t).Source, "buffer")
	}
}

var withSwapFiles = NeovimOptions{Plugin: true, Args: []string{"-c", "set updatecount=200"}}

// recovered returns the text that Neovim recovers of a file.
func recovered(t *testing.T, n *Neovim, name string) string {
	t.Helper()
	ex(t, n, "autocmd SwapExists * let v:swapchoice = 'r'")
	Must(t, n.Keys(":silent edit "+name+"<CR><CR>"))
	text, err := n.Text(name)
	Must(t, err)
	return text
}

func TestTypingCanBeRecoveredAfterAnEditHasMovedTheFilesLines(t *testing.T) {
	t.Parallel()
	f := New(t, "a", numbered(3000))
	crashed := neovimOn(t, f, withSwapFiles, "a")
	Must(t, crashed.Keys("Gounsaved<Esc>"))
	f.Call("multi_edit", Batch("a", "line 1 ", "new\nline 1 ")).OK(t)
	crashed.Kill()
	Equal(t, "the recovered text", recovered(t, f.Neovim(withSwapFiles), "a"), "new\n"+numbered(3000)+"unsaved\n")
}

func TestThousandsOfEditsToOneLongLine(t *testing.T) {
	t.Parallel()
	text := strings.Repeat("old and some other words, ", 20_000) + "\n"
	n := neovimOn(t, New(t, "a", text), withPlugin, "a")
	edit := Args{"old_string": "old", "new_string": "newer", "replace_all": true}
	result := n.Call("multi_edit", Args{"file_path": "a", "edits": []Args{edit}}).OK(t)
	Equal(t, "they were joined", len(result.AppliedEdit.DocumentChanges[0].Edits) < 200, true)
	n.WantText(t, "", strings.ReplaceAll(text, "old", "newer"))
	Must(t, n.Keys("u"))
	n.WantText(t, "", text)
}

func TestRecoveryIsStillOfferedAfterACrash(t *testing.T) {
	t.Parallel()
	f := New(t, "a", "1\n", "b", "1\n")
	crashed := neovimOn(t, f, withSwapFiles, "b", "a")
	Must(t, crashed.Keys("ounsaved<Esc>:silent preserve<CR>"))
	crashed.Kill()

	n := f.Neovim(withSwapFiles)
	n.Call("replace_file_contents", rewrite("a", "2\n")).Refused(t, "EDITOR_REFUSED", "swap file", "recover")
	f.Call("multi_edit", Batch("a", "1", "2")).Refused(t, "EDITOR_REFUSED", "swap file", "crash")
	f.Want("a", "1\n")
	n.Call("replace_file_contents", rewrite("b", "2\n")).OK(t)
	Equal(t, "the recovered text", recovered(t, n, "a"), "1\nunsaved\n")

	// Neovim leaves the swap file there, but once the file is saved it stands in nobody's way.
	ex(t, n, "silent write | bwipeout")
	swapFile := Eval[string](t, n, "vim.fn.glob(vim.o.directory .. '*a.swp')")
	Must(t, os.Chtimes(swapFile, time.Time{}, time.Now().Add(-time.Minute)))
	f.Call("multi_edit", Batch("a", "1", "2")).OK(t)
	n.Call("replace_file_contents", rewrite("a", "3\n")).OK(t)
	f.Want("a", "3\n")
}
