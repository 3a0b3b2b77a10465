package e2e_test

import (
	"strings"
	"testing"
	"time"

	. "emend/e2e/harness"
)

func awaitReview(t *testing.T, n *Neovim) {
	t.Helper()
	Must(t, n.WaitFor("vim.api.nvim_buf_get_name(0):find('^emend://proposed')"))
}

// onScreen returns the bars and the lines of all the windows in the tab.
func onScreen(t *testing.T, n *Neovim) string {
	t.Helper()
	return Eval[string](t, n, `vim.iter(vim.api.nvim_tabpage_list_wins(0)):map(function(win)
		local bar = vim.api.nvim_eval_statusline(vim.wo[win].winbar, { winid = win, maxwidth = 200 }).str
		return bar .. '\n' .. table.concat(vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(win), 0, -1, true), '\n')
	end):join('\n')`)
}

const layout = "vim.inspect({ vim.fn.tabpagenr('$'), vim.fn.winlayout(), vim.fn.win_getid(), vim.wo.diff, #vim.api.nvim_list_bufs() })"

func TestEachWayOutOfAReview(t *testing.T) {
	type way struct{ keys, code, feedback string }
	each(t, map[string]way{
		"accept":            {":Emend accept<CR>", "", ""},
		"accept by key":     {`\a`, "", ""},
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
		call := f.Agent(AgentOptions{}).Begin("edit_file", With(single("a.go", "1", "2"), "explanation", "Two is %{better}"))
		awaitReview(t, n)
		Contains(t, "the review", onScreen(t, n), "Edit a.go", "Two is %{better}", `\a accept`, "var n = 1", "var n = 2")
		Equal(t, "a coloured diff", Eval[bool](t, n, "vim.wo.diff and (vim.bo.syntax == 'go' or vim.b.ts_highlight)"), true)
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

func TestAProposalCanBeEditedAndItsHunksDropped(t *testing.T) {
	t.Parallel()
	text := numbered(30)
	f := New(t, "a", text, "go.mod", "module a\n")
	n := neovimOn(t, f, withPlugin, "a")
	call := f.Agent(AgentOptions{}).Begin("multi_edit_files", files(Batch("a", "line 3 ", "dropped ", "line 25 ", "kept "), Batch("go.mod", "module a", "module b")))
	awaitReview(t, n)
	Contains(t, "the review", onScreen(t, n), "Change 2 files", "M a\nM go.mod", "Warning: go.mod can run code", "1 of 2 files")
	Must(t, n.Keys(`do]fAcd<Esc>\a`))
	Contains(t, "user_edits", call.Wait().OK(t).UserEdits, "-dropped of the file\n+line 3 of", "-module b\n+module bcd")
	Equal(t, "the files", f.Tree(), map[string]string{"a": strings.Replace(text, "line 25 ", "kept ", 1), "go.mod": "module bcd\n"})
}

func TestAReviewWaitsForTheUserToPause(t *testing.T) {
	t.Parallel()
	f := New(t, "a", "1\n")
	n := neovimOn(t, f, withPlugin, "a")
	Must(t, n.Keys("o"))
	call := f.Agent(AgentOptions{}).Begin("edit_file", single("a", "1", "2"))
	Must(t, n.WaitFor("require('emend.review').count() == 1"))
	time.Sleep(1200 * time.Millisecond) // a pause in Insert mode does not count
	Contains(t, "the screen", onScreen(t, n), "1 review waiting")
	Must(t, n.Keys(`\a typed<Esc>`))
	awaitReview(t, n)
	Must(t, n.Keys(`\a`))
	call.Wait().OK(t)
	n.WantText(t, "a", "2\n\\a typed\n")
}

func TestReviewsQueueAndACancelledOneCloses(t *testing.T) {
	t.Parallel()
	f := New(t, "a", "1\n", "b", "1\n")
	n, agent := neovimOn(t, f, withPlugin, "a"), f.Agent(AgentOptions{})
	first := agent.Begin("edit_file", single("a", "1", "first"))
	awaitReview(t, n)
	second := agent.Begin("edit_file", single("b", "1", "second"))
	Eventually(t, "the queue", func() bool { return strings.Contains(onScreen(t, n), "+1 waiting") })
	first.Cancel()
	Eventually(t, "the second review", func() bool { return strings.Contains(onScreen(t, n), "second") })
	ex(t, n, "Emend accept")
	second.Wait().OK(t)
	Equal(t, "the files", f.Tree(), map[string]string{"a": "1\n", "b": "second\n"})
	Equal(t, "tabs", Eval[int](t, n, "vim.fn.tabpagenr('$')"), 1)
}
