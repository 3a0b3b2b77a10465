package e2e_test

import (
	"fmt"
	"strings"
	"testing"

	. "emend/e2e/harness"
)

// usersOwn is a configuration as people have them. Space is both leaders, one mapping begins with
// the review's key for Accept, and another, in each file's buffer, with its key for Reject.
const usersOwn = `
vim.g.mapleader, vim.g.maplocalleader, actions = ' ', ' ', 0
vim.keymap.set('n', '<Space>', '<Nop>')
vim.keymap.set('n', '<Leader>ac', function() actions = actions + 1 end)
vim.keymap.set({ 'n', 'i', 'x' }, '<F2>', '<Plug>(emend-review)')
vim.cmd([[
  autocmd BufReadPost * nnoremap <buffer> <Leader>rn <Nop>
  autocmd BufWritePre * keeppatterns %s/\s\+$//e
]])
`

const autoSave = `vim.cmd('autocmd InsertLeave,TextChanged,BufLeave * ++nested silent! update')`

var usersSetups = map[string]NeovimOptions{
	"auto save off": {Plugin: true, Init: usersOwn},
	"auto save on":  {Plugin: true, Init: usersOwn + autoSave},
}

const layout = `vim.inspect({ vim.fn.tabpagenr('$'), vim.fn.winlayout(), vim.fn.win_getid(), vim.wo.diff,
	vim.fn.getcurpos(), vim.fn.mode(), vim.fn.bufexists('emend://review') })`

func awaitAnnouncement(t *testing.T, n *Neovim) {
	t.Helper()
	Must(t, n.WaitFor("require('emend').statusline():find('review waiting')"))
}

func openReview(t *testing.T, n *Neovim) {
	t.Helper()
	awaitAnnouncement(t, n)
	Must(t, n.Keys(":Emend review<CR>"))
	Contains(t, "the buffer's name", Eval[string](t, n, "vim.fn.bufname()"), "emend://proposed")
}

func TestEachWayOutOfAReview(t *testing.T) {
	type way struct{ keys, code, feedback string }
	each(t, map[string]way{
		"accept":            {":Emend accept<CR>", "", ""},
		"accept by key":     {`\a`, "", ""},
		"edit, then reload": {`x:edit!<CR>\a`, "", ""},
		"reject":            {":Emend reject<CR>", "USER_REJECTED", ""},
		"reject by key":     {`\r`, "USER_REJECTED", ""},
		"correct":           {`:Emend correct use "3" | q!<CR>`, "USER_CORRECTED", `use "3" | q!`},
		"correct by key":    {`\cuse 3<CR>`, "USER_CORRECTED", "use 3"},
		"close the tab":     {":tabclose<CR>", "USER_REJECTED", ""},
		"write, then close": {"x:w<CR>:q<CR>", "USER_REJECTED", ""},
	}, func(t *testing.T, c way) {
		f := New(t, "a.go", "var n = 1\n")
		n := neovimOn(t, f, withPlugin, "a.go")
		ex(t, n, "vsplit | split | wincmd j")
		before := Eval[string](t, n, layout)
		edit := With(single("a.go", "1", "2"), "explanation", "Two is %{better}")
		call := f.Agent(AgentOptions{}).Begin("edit_file", edit)
		openReview(t, n)
		Contains(t, "the review", onScreen(t, n), "Edit a.go", "Two is %{better}", `\a accept`, "n = 1", "n = 2")
		const coloured = "vim.wo.diff and (vim.bo.syntax == 'go' or vim.b.ts_highlight)"
		Equal(t, "a coloured diff", Eval[bool](t, n, coloured), true)
		Must(t, n.Input(c.keys))
		if result := call.Wait(); c.code == "" {
			result.OK(t)
			f.Want("a.go", "var n = 2\n")
		} else {
			Equal(t, "feedback", result.Refused(t, c.code).Feedback, c.feedback)
			n.WantText(t, "a.go", "var n = 1\n")
		}
		Must(t, n.WaitFor(layout+" == ...", before))
	})
}

func TestNoKeyThatWasMeantForSomethingElseAnswersAReview(t *testing.T) {
	each(t, usersSetups, func(t *testing.T, options NeovimOptions) {
		f := New(t, "a", "1\n", "notes", "\n")
		n := neovimOn(t, f, options, "a")
		ex(t, n, "vsplit notes")
		call := f.Agent(AgentOptions{}).Begin("edit_file", single("a", "1", "2"))
		awaitAnnouncement(t, n)
		Contains(t, "the note", onScreen(t, n), "Review waiting", "Edit a", "To open it: <F2>")
		Must(t, n.Keys("<Space>acityped<Esc>"))
		n.WantText(t, "", "typed\n")

		Must(t, n.Keys("<F2><Space>ac<Space>rn<Esc>"))
		Contains(t, "the review", onScreen(t, n), ":Emend accept  :Emend reject  <Space>c correct")
		Equal(t, "the user's mapping ran", Eval[int](t, n, "actions"), 2)
		Must(t, n.Keys("uA0<Esc>"))
		f.Want("a", "1\n")
		Must(t, n.Keys(":Emend accept<CR>"))
		call.Wait().OK(t)
		f.Want("a", "20\n")
	})
}

func TestAfterAReviewTheUserIsBackInTheirMode(t *testing.T) {
	type mode struct{ enter, hint, open string }
	each(t, map[string]mode{
		"Insert":            {"lli", "<F2>", "<F2>"},
		"Insert at the end": {"A", "<F2>", "<F2>"},
		"Visual":            {"vl", "<F2>", "<F2>"},
		"Terminal, by key":  {":tmap <lt>F3> <lt>Plug>(emend-review)<CR>:terminal cat<CR>i", "<F3>", "<F3>"},
		"Terminal":          {":terminal cat<CR>i", `<C-\><C-n>, then :Emend review`, `<C-\><C-n>:Emend review<CR>`},
	}, func(t *testing.T, c mode) {
		f := New(t, "a", "1\n", "notes", "some notes\n")
		n := neovimOn(t, f, usersSetups["auto save off"], "a")
		Must(t, n.Keys(":vsplit notes<CR>"+c.enter))
		before := Eval[string](t, n, layout)
		call := f.Agent(AgentOptions{}).Begin("edit_file", single("a", "1", "2"))
		awaitMessage(t, n, "To open it: "+c.hint)
		Equal(t, "the user's place", Eval[string](t, n, layout), before)
		Must(t, n.Keys(c.open))
		Must(t, n.WaitFor("vim.fn.mode() == 'n' and vim.wo.diff"))
		Must(t, n.Keys(":Emend accept<CR>"))
		call.Wait().OK(t)
		Equal(t, "the user's place afterwards", Eval[string](t, n, layout), before)
	})
}

func TestAReviewCanBeSetToOpenWhenTheUserPauses(t *testing.T) {
	t.Parallel()
	f := New(t, "a", "1\n")
	n := neovimOn(t, f, NeovimOptions{Plugin: true, Init: `require('emend').setup({ auto_open = true })
		vim.api.nvim_create_autocmd('User', { pattern = 'EmendReview', callback = function(e)
			event = e.data
		end })`}, "a")
	Must(t, n.Keys("o"))
	call := f.Agent(AgentOptions{}).Begin("edit_file", single("a", "1", "2"))
	Must(t, n.WaitFor("event and event.waiting == 1 and event.title == 'Edit a'"))
	Must(t, n.Keys(`\a typed<Esc>`))
	Must(t, n.WaitFor("vim.wo.diff"))
	Must(t, n.Keys(`\a`))
	call.Wait().OK(t)
	n.WantText(t, "a", "2\n\\a typed\n")
	Equal(t, "the last event", Eval[int](t, n, "event.waiting"), 0)
}

func TestALongReviewMarksItsFilesAndAsksAboutUnseenOnes(t *testing.T) {
	t.Parallel()
	text := numbered(30)
	f := New(t, "a", text, "b", "1\n", "c", "1\n", "d", "1\n", "go.mod", "module a\n")
	n := neovimOn(t, f, withPlugin, "a")
	call := f.Agent(AgentOptions{}).Begin("multi_edit_files", files(
		Batch("a", "line 3 ", "dropped ", "line 25 ", "kept "), Batch("b", "1", "2"), Batch("c", "1", "2"),
		Batch("d", "1", "2"), Batch("go.mod", "module a", "module b")))
	openReview(t, n)
	Contains(t, "the review", onScreen(t, n), "5 files", "seen    M a\n        M b", "Warning: go.mod", "1 of 5 files")
	Must(t, n.Keys(`do]f\d`))
	Contains(t, "the review", onScreen(t, n), "edited  M a\ndropped M b\n        M c", "Dropped: this file stays")

	Must(t, n.Input(`\a`))
	awaitPrompt(t, n)
	Must(t, n.Keys("1<CR>"))
	Contains(t, "the question", n.Stderr(), "You have not seen 3 of the 5 files")
	Contains(t, "the review", onScreen(t, n), "3 of 5 files", "seen    M c")
	Must(t, n.Input(`2]fAcd<Esc>\a2<CR>`))
	Contains(t, "user_edits", call.Wait().OK(t).UserEdits, "-dropped of the file\n+line 3 of", "+module bcd")
	Equal(t, "the files", f.Tree(), map[string]string{
		"a": strings.Replace(text, "line 25 ", "kept ", 1),
		"b": "1\n", "c": "2\n", "d": "2\n", "go.mod": "module bcd\n",
	})
}

func TestEditsToAProposalAreKeptWhenItIsNotApplied(t *testing.T) {
	type ending struct {
		keys, code string
		retryable  bool
	}
	each(t, map[string]ending{
		"rejected":     {":Emend reject<CR>", "USER_REJECTED", false},
		"wiped out":    {":bwipeout!<CR>", "USER_REJECTED", false},
		"in conflict":  {":call setbufline('a', 1, 'mine')|Emend accept<CR>", "CONFLICT", true},
		"restarted":    {":Emend restart<CR>", "CANCELLED", true},
		"Neovim quits": {":qall<CR>", "CANCELLED", true},
	}, func(t *testing.T, c ending) {
		f := New(t, "a", "1\n")
		n := neovimOn(t, f, usersSetups["auto save off"], "a")
		call := f.Agent(AgentOptions{}).Begin("edit_file", single("a", "1", "2"))
		openReview(t, n)
		Must(t, n.Keys("A and my words<Esc>"))
		_ = n.Input(c.keys) // a Neovim that quits may not answer
		Equal(t, "retryable", call.Wait().Refused(t, c.code).Retryable, c.retryable)
		f.Want("a", "1\n")
		if c.keys == ":qall<CR>" {
			_, err := n.Wait()
			Must(t, err)
			n = f.Neovim(withPlugin)
		} else {
			awaitMessage(t, n, ":Emend recover")
		}
		ex(t, n, "Emend recover")
		n.WantText(t, "", "2 and my words\n")
	})
}

func TestEditsToAProposalStayInABufferIfTheyCannotBeWritten(t *testing.T) {
	t.Parallel()
	f := New(t, "a", "1\n", "../.local/state/nvim/emend", "a file in the folder's place")
	n := neovimOn(t, f, withPlugin, "a")
	wait := n.Begin("edit_file", single("a", "1", "2"))
	openReview(t, n)
	Must(t, n.Keys(`A and my words<Esc>\r`))
	wait().Refused(t, "USER_REJECTED")
	awaitMessage(t, n, "are kept: :buffer")
	ex(t, n, "blast")
	n.WantText(t, "", "2 and my words\n")
}

func TestAnAcceptedNewFileIsOpened(t *testing.T) {
	t.Parallel()
	n := New(t).Neovim(withPlugin)
	wait := n.Begin("apply_patch", With(envelope("*** Add File: new", "+1"), "require_confirmation", true))
	openReview(t, n)
	Must(t, n.Keys(`\a`))
	wait().OK(t)
	Must(t, n.WaitFor("vim.fn.buflisted('new') == 1"))
}

func TestAWithdrawnReviewStaysUntilTheUserLeavesIt(t *testing.T) {
	t.Parallel()
	f := New(t, "a", "1\n", "b", "1\n")
	n, agent := neovimOn(t, f, withPlugin, "a"), f.Agent(AgentOptions{})
	first := agent.Begin("edit_file", single("a", "1", "first"))
	openReview(t, n)
	second := agent.Begin("edit_file", single("b", "1", "second"))
	first.Cancel()
	awaitMessage(t, n, "Withdrawn")
	awaitMessage(t, n, "Edit b")
	// The key that was meant for the first review does not answer the second.
	Must(t, n.Keys(`\a`))
	Equal(t, "tabs", Eval[int](t, n, "vim.fn.tabpagenr('$')"), 1)
	Must(t, n.Keys(":Emend accept<CR>"))
	Contains(t, "the second review", onScreen(t, n), "second")
	f.Want("b", "1\n")
	Must(t, n.Keys(`\a`))
	second.Wait().OK(t)
	Equal(t, "the files", f.Tree(), map[string]string{"a": "1\n", "b": "second\n"})
}

func TestASessionRestoresNoDeadReview(t *testing.T) {
	t.Parallel()
	f := New(t, "a", "1\n")
	n := neovimOn(t, f, withPlugin, "a")
	f.Agent(AgentOptions{}).Begin("edit_file", single("a", "1", "2"))
	openReview(t, n)
	ex(t, n, "mksession ../session.vim")
	restored := f.Neovim(NeovimOptions{Plugin: true, Args: []string{"-S", "../session.vim"}})
	Must(t, restored.WaitFor("vim.fn.tabpagenr('$') == 1"))
	Equal(t, "the windows", onScreen(t, restored), "\n1")
	Equal(t, "emend's buffers", strings.Contains(Eval[string](t, restored, "vim.fn.execute('ls!')"), "emend:"), false)
}

func TestAReviewGoesToTheNeovimThatTheUserIsIn(t *testing.T) {
	t.Parallel()
	f := New(t, "a", "0\n", ".git/COMMIT_EDITMSG", "\n")
	start := func(args ...string) *Neovim {
		n := f.Neovim(NeovimOptions{Plugin: true, Args: args})
		n.Call("status", Args{}).OK(t)
		return n
	}
	older, newer := start(), start()
	start(".git/COMMIT_EDITMSG")
	raise := func(n *Neovim, event string) {
		ex(t, n, "doautocmd "+event)
		n.Call("status", Args{}).OK(t)
	}
	edits := 0
	wantIn := func(n *Neovim, agent *Agent) {
		t.Helper()
		call := agent.Begin("edit_file", single("a", fmt.Sprint(edits), fmt.Sprint(edits+1)))
		edits++
		openReview(t, n)
		Must(t, n.Keys(`\a`))
		call.Wait().OK(t)
		ex(t, n, "%bwipeout")
	}
	outside := f.Agent(AgentOptions{})
	wantIn(newer, outside)
	raise(older, "FocusGained")
	wantIn(older, outside)
	raise(older, "VimSuspend")
	wantIn(newer, outside)

	raise(older, "VimResume")
	inTerminal := f.Command("mcp")
	inherited := Eval[string](t, newer, `vim.trim(vim.fn.system('env | grep EMEND_EDITOR'))`)
	inTerminal.Env = append(inTerminal.Env, inherited)
	wantIn(newer, f.Agent(AgentOptions{Command: inTerminal}))
}

func TestStatusGivesTheActiveFileAndSelection(t *testing.T) {
	t.Parallel()
	f := New(t, "a", "one\ntwo é\nthree\n")
	n := neovimOn(t, f, withPlugin, "a")
	want := func(line, endLine float64, selection any) {
		t.Helper()
		status := f.Call("status", Args{}).OK(t)
		Equal(t, "the active file", status.Field("active", "file_path"), any(f.Path("a")))
		got := []any{status.Field("active", "line"), status.Field("active", "selection")}
		Equal(t, "the line and the selection", got, []any{line, selection})
		if selection != nil {
			Equal(t, "end_line", status.Field("active", "end_line"), any(endLine))
		}
	}
	Must(t, n.Keys("j"))
	want(2, 2, nil)
	Must(t, n.Keys("$vk0l"))
	want(1, 2, "ne\ntwo é")
	Must(t, n.Keys("<Esc>jVj<Esc>:split | terminal cat<CR>i"))
	want(2, 3, "two é\nthree")
	Must(t, n.Keys(`<C-\><C-n><C-w>pgg<C-w>p`))
	want(1, 1, nil)
}
