package e2e_test

// These tests see, keep and revert an agent's changes from Neovim.

import (
	"fmt"
	"strings"
	"testing"

	. "emend/e2e/harness"
)

// signs lists the sign of each change in the current buffer, with its first and last line.
const signs = `vim.iter(vim.api.nvim_buf_get_extmarks(0, vim.api.nvim_create_namespace('emend.changes'), 0, -1,
	{ details = true })):map(function(mark)
		return ('%s%d-%d'):format(mark[4].sign_text, mark[2] + 1, mark[4].end_row + 1)
	end):join(' ')`

const quickfixPlaces = `vim.iter(vim.fn.getqflist()):map(function(item)
	return vim.fn.fnamemodify(vim.fn.bufname(item.bufnr), ':.') .. ':' .. item.lnum
end):join(' ')`

func awaitValue(t *testing.T, n *Neovim, expression, want string) {
	t.Helper()
	Until(func() bool { return Eval[string](t, n, expression) == want })
	Equal(t, "Neovim's state", Eval[string](t, n, expression), want)
}

func awaitStatusline(t *testing.T, n *Neovim, want string) {
	t.Helper()
	awaitValue(t, n, "require('emend').statusline()", want)
}

// withChanges opens the file "a", which has a changed, an added and two removed lines. Then a
// second call changes the closed file "b".
func withChanges(t *testing.T, init string) (*Fixture, *Neovim) {
	t.Helper()
	f := New(t, "a", numbered(12), "b", "1\n")
	n := neovimOn(t, f, NeovimOptions{Plugin: true, Init: init}, "a")
	batch := Batch("a", "line 2 ", "second ", "line 5 ", "new\nnewer\nline 5 ",
		"line 8 of the file\n", "", "line 12 of the file\n", "")
	f.Call("multi_edit", With(batch, "explanation", "Tidy %{up}")).OK(t)
	f.Call("multi_edit", With(Batch("b", "1", "2"), "explanation", "Count on")).OK(t)
	awaitStatusline(t, n, "5 changes in 2 files")
	return f, n
}

func TestThirtyEditsAreListedAndOneIsReverted(t *testing.T) {
	t.Parallel()
	f := New(t, "old", "moved\n", "gone", "deleted\n")
	names := []string{"f0", "f1", "f2", "f3", "f4", "f5"}
	for _, name := range names {
		f.Write(name, numbered(60))
	}
	gitIn(t, f, "init", "-q")
	gitIn(t, f, "add", ".")
	gitIn(t, f, "commit", "-qm", "first")
	n, agent := neovimOn(t, f, usersSetups["auto save off"], "f2", "f1", "f0"), f.Agent(AgentOptions{})
	edited, places := numbered(60), []string{}
	for round := 1; round <= 5; round++ {
		old := fmt.Sprintf("line %d ", 10*round)
		edited = strings.Replace(edited, old, "agent's ", 1)
		for _, name := range names {
			agent.Call("multi_edit", Batch(name, old, "agent's ")).OK(t)
		}
		Must(t, n.Keys("ggOtyped<Esc>"))
	}
	agent.Call("apply_patch", envelope("*** Add File: made", "+new", "*** Delete File: gone",
		"*** Update File: old", "*** Move to: renamed")).OK(t)
	for _, name := range names {
		for line := 10; line <= 50; line += 10 {
			places = append(places, fmt.Sprint(name, ":", line))
		}
	}
	copy(places, []string{"f0:15", "f0:25", "f0:35", "f0:45", "f0:55"})
	places = append(places, "gone:1", "made:1", "renamed:1")

	ex(t, n, "Emend changes")
	awaitValue(t, n, quickfixPlaces, strings.Join(places, " "))
	Contains(t, "the list", onScreen(t, n), "deleted file", "new file", "moved from old", "+1 -1  agent's of the file")
	Must(t, n.Keys("3G:Emend revert<CR>"))
	remaining := strings.Replace(strings.Join(places, " "), "f0:35 ", "", 1)
	awaitValue(t, n, quickfixPlaces, remaining)
	reverted := strings.Replace(edited, "29 of the file\nagent's ", "29 of the file\nline 30 ", 1)
	n.WantText(t, "f0", strings.Repeat("typed\n", 5)+reverted)
	f.Want("f0", reverted)
	for _, name := range names[1:] {
		f.Want(name, edited)
	}

	_ = n.Input(":silent wall | qall<CR>") // a Neovim that quits may not answer
	_, err := n.Wait()
	Must(t, err)
	n = neovimOn(t, f, withPlugin, "f0")
	awaitValue(t, n, signs, "▌~15-15 ▌~25-25 ▌~45-45 ▌~55-55")
	ex(t, n, "Emend changes")
	awaitValue(t, n, quickfixPlaces, remaining)
	gitIn(t, f, "add", "made", "renamed")
	gitIn(t, f, "commit", "-qam", "second")
	ex(t, n, "cclose | doautocmd FocusGained")
	awaitStatusline(t, n, "")
	Equal(t, "what is left", Eval[string](t, n, signs+" .. "+quickfixPlaces), "")
}

func TestChangesAreMarkedAndFollowTyping(t *testing.T) {
	t.Parallel()
	_, n := withChanges(t, `vim.api.nvim_create_autocmd('User', { pattern = 'EmendChanges', callback = function(event)
		count = event.data
	end })`)
	awaitValue(t, n, signs, "▌~2-2 ▌+5-6 ▔▔10-10 ▁▁12-12")
	Equal(t, "the event", Eval[map[string]int](t, n, "count"), map[string]int{"files": 2, "changes": 5})
	Must(t, n.Keys("ggOmine<Esc>"))
	awaitValue(t, n, signs, "▌~3-3 ▌+6-7 ▔▔11-11 ▁▁13-13")

	const removed = `vim.inspect(vim.api.nvim_buf_get_extmarks(0, -1, 0, -1, { details = true, type = 'virt_lines' }))`
	Equal(t, "the removed lines", Eval[string](t, n, removed), "{}")
	ex(t, n, "Emend removed")
	Must(t, n.WaitFor(removed+" ~= '{}'"))
	Contains(t, "the removed lines", Eval[string](t, n, removed), "line 2 of", "line 8 of", "line 12 of", "Tidy %{up}")

	Must(t, n.Keys("uu"))
	awaitValue(t, n, signs, "")
	Must(t, n.Open("b"))
	awaitValue(t, n, signs, "▌~1-1")
}

func TestKeepAndRevertTakeEachScope(t *testing.T) {
	type scope struct {
		keys, left string
		restored   []string // what a revert brings back
	}
	scopes := map[string]scope{
		"hunk":           {"2G:Emend VERB<CR>", "4 changes in 2 files", []string{"line 2 "}},
		"removed lines":  {"10G<Plug>(emend-VERB)", "4 changes in 2 files", []string{"line 8 "}},
		"removed at end": {"G:Emend VERB hunk<CR>", "4 changes in 2 files", []string{"line 12 "}},
		"range":          {"ggV10G<Plug>(emend-VERB)", "2 changes in 2 files", []string{"line 2 ", "line 8 "}},
		"file":           {"<Plug>(emend-VERB-file)", "1 change in 1 file", []string{numbered(12)}},
		"named file":     {":Emend VERB file b<CR>", "4 changes in 1 file", []string{"b=1"}},
		"turn":           {":Emend VERB turn<CR>", "4 changes in 1 file", []string{"b=1"}},
		"all":            {"<Plug>(emend-VERB-all)", "", []string{numbered(12), "b=1"}},
	}
	each(t, scopes, func(t *testing.T, c scope) {
		for _, verb := range []string{"keep", "revert"} {
			f, n := withChanges(t, "")
			before := f.Tree()
			Must(t, n.Keys(strings.ReplaceAll(c.keys, "VERB", verb)))
			awaitStatusline(t, n, c.left)
			if verb == "keep" {
				awaitMessage(t, n, "emend: kept")
				Equal(t, "the files", f.Tree(), before)
			} else {
				awaitMessage(t, n, "emend: reverted")
				Contains(t, "the files", f.Read("a")+"b="+f.Read("b"), c.restored...)
			}
		}
	})
}

func TestRevertingOverTypingAsksFirst(t *testing.T) {
	t.Parallel()
	_, n := withChanges(t, "")
	Must(t, n.Keys("2GA mine<Esc>:Emend revert<CR>"))
	openReview(t, n)
	Contains(t, "the review", onScreen(t, n), "second of the file mine")
	Must(t, n.Keys(`\a`))
	awaitValue(t, n, "vim.fn.getline(2)", "line 2 of the file")
}

func TestAFileIsShownBesideItsBase(t *testing.T) {
	t.Parallel()
	_, n := withChanges(t, "")
	ex(t, n, "Emend diff")
	Must(t, n.WaitFor("vim.wo.diff"))
	n.WantText(t, "emend://base/a", numbered(12))
	Must(t, n.Keys("2G:Emend keep<CR>"))
	awaitValue(t, n, "vim.fn.getbufoneline('emend://base/a', 2)", "second of the file")
	ex(t, n, "Emend keep file")
	Must(t, n.WaitFor("vim.fn.winnr('$') == 1 and not vim.wo.diff"))

	ex(t, n, "Emend diff b")
	Must(t, n.WaitFor("vim.wo.diff"))
	n.WantText(t, "", "2\n")
	n.WantText(t, "emend://base/b", "1\n")
}

func TestADeletedFileIsShownAndBroughtBack(t *testing.T) {
	t.Parallel()
	f := New(t, "gone", "1\n")
	n := f.Neovim(withPlugin)
	n.Call("apply_patch", envelope("*** Delete File: gone")).OK(t)
	ex(t, n, "Emend changes")
	Must(t, n.WaitFor("vim.bo.buftype == 'quickfix'"))
	ex(t, n, "Emend diff")
	Must(t, n.WaitFor("vim.wo.diff"))
	n.WantText(t, "emend://base/gone", "1\n")
	ex(t, n, "Emend revert file")
	awaitFile(t, f, "gone", "1\n")
	awaitValue(t, n, "vim.fn.getbufoneline('gone', 1)", "1")
}

func TestUndoSaysWhatItWillTakeBackAndOffersEarlierChanges(t *testing.T) {
	t.Parallel()
	f, n := withChanges(t, "")
	choose := func(keys string) {
		ex(t, n, "Emend undo")
		awaitPrompt(t, n)
		Must(t, n.Keys(keys))
	}
	choose("<Esc>")
	Contains(t, "the choices", n.Stderr(), "1: b +1 -1, command line: Count on", "2: a +3 -3, command line: Tidy %{up}")
	choose("2<CR>")
	awaitFile(t, f, "a", numbered(12))
	awaitMessage(t, n, "undid the change to a")
	f.Want("b", "2\n")
	choose("1<CR>")
	awaitFile(t, f, "b", "1\n")
}

func TestNeovimsOwnUndoSaysThatClosedFilesStayChanged(t *testing.T) {
	t.Parallel()
	f := New(t, "open", "1\n", "closed", "1\n")
	n := neovimOn(t, f, withPlugin, "open")
	f.Call("multi_edit_files", files(Batch("open", "1", "2"), Batch("closed", "1", "2"))).OK(t)
	awaitStatusline(t, n, "2 changes in 2 files")
	Must(t, n.Keys("u"))
	awaitMessage(t, n, "closed")
}

func TestEmendCompletesItsArgumentsAndNamesBadOnes(t *testing.T) {
	t.Parallel()
	_, n := withChanges(t, "")
	for line, want := range map[string]string{
		"Emend re":           "recover reject removed restart revert review",
		"'<,'>Emend keep ":   "hunk file turn all",
		"Emend revert file ": "a b",
		"Emend diff b":       "b",
		"Emend status ":      "",
	} {
		Equal(t, line, Eval[string](t, n, "table.concat(vim.fn.getcompletion(..., 'cmdline'), ' ')", line), want)
	}
	for command, complaint := range map[string]string{
		"Emend revert everything": "none of hunk, file, turn, all",
		"1,2Emend revert all":     "not both",
		"new | Emend revert":      "put the cursor on a change",
	} {
		ex(t, n, command)
		awaitMessage(t, n, complaint)
		ex(t, n, "buffer a")
	}
	awaitStatusline(t, n, "5 changes in 2 files")
}
