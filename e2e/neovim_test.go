package e2e_test

// These tests run in real Neovim, both without and with the plugin.

import (
	"strings"
	"testing"

	. "emend/e2e/harness"
)

// acceptMessages answers a plain client's review, which would otherwise wait at a prompt.
const acceptMessages = `
vim.lsp.handlers['window/showMessageRequest'] = function(_, params) return params.actions[1] end
vim.lsp.handlers['window/showDocument'] = function() return { success = false } end
`

var neovims = map[string]NeovimOptions{"plain": {Init: acceptMessages}, "plugin": {Plugin: true}}

func neovimOn(t *testing.T, f *Fixture, options NeovimOptions, names ...string) *Neovim {
	t.Helper()
	n := f.Neovim(options)
	for _, name := range names {
		Must(t, n.Open(name))
	}
	return n
}

func ex(t *testing.T, n *Neovim, commands string) {
	t.Helper()
	Must(t, n.Lua(nil, "vim.cmd(...)", commands))
}

// awaitMessage waits until Neovim has shown a phrase, as a message or in a note.
func awaitMessage(t *testing.T, n *Neovim, phrase string) {
	t.Helper()
	var shown string
	if !Until(func() bool {
		shown = Eval[string](t, n, "vim.fn.execute('messages')") + onScreen(t, n)
		return strings.Contains(shown, phrase)
	}) {
		t.Fatalf("Neovim never showed %q, but:\n%s", phrase, shown)
	}
}

// onScreen returns the bars and the lines of all the windows in the tab.
func onScreen(t *testing.T, n *Neovim) string {
	t.Helper()
	return Eval[string](t, n, `vim.iter(vim.api.nvim_tabpage_list_wins(0)):map(function(win)
		local bar = vim.api.nvim_eval_statusline(vim.wo[win].winbar, { winid = win, maxwidth = 200 }).str
		return bar .. '\n' .. table.concat(vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(win), 0, -1, true), '\n')
	end):join('\n')`)
}

// awaitPrompt waits until Neovim asks something, or waits for the rest of a command.
func awaitPrompt(t *testing.T, n *Neovim) {
	t.Helper()
	Eventually(t, "Neovim to wait for a key", func() bool {
		mode, blocking, err := n.Mode()
		Must(t, err)
		return blocking || mode == "c" || mode[0] == 'r'
	})
}

func awaitFile(t *testing.T, f *Fixture, name, text string) {
	t.Helper()
	Until(func() bool { now, err := f.ReadFile(name); return err == nil && now == text })
	f.Want(name, text)
}

func gitIn(t *testing.T, f *Fixture, args ...string) {
	t.Helper()
	identity := []string{"-c", "user.name=test", "-c", "user.email=test@example.invalid"}
	if out := Run(f.Program("git", append(identity, args...)...), ""); out.Code != 0 {
		t.Fatalf("git %v: %s", args, out)
	}
}

func TestEachCommandKeepsTypingAndIsOneUndoStep(t *testing.T) {
	each(t, neovims, func(t *testing.T, options NeovimOptions) {
		for _, ending := range []string{"\n", "\r\n"} {
			saved := strings.ReplaceAll("one 😀\ntwo\nlast\n", "\n", ending)
			f := New(t, "a.txt", saved, "b.txt", "b\n")
			n := neovimOn(t, f, options, "a.txt")
			Must(t, n.Keys("ggIé typed <Esc>"))
			typed := "é typed " + saved
			want := strings.NewReplacer("😀", "😁", "last", "end"+ending+"more").Replace(typed)
			batch := Batch("a.txt", "😀\ntwo", "😁\ntwo", "last\n", "end\nmore\n")
			for name, arguments := range map[string]Args{
				"multi_edit": batch, "multi_edit_files": files(batch),
				"replace_file_contents": rewrite("a.txt", want),
				"edit_file":             single("a.txt", "😀\ntwo\nlast", "😁\ntwo\nend\nmore"),
				"apply_patch": envelope("*** Update File: a.txt",
					"-é typed one 😀", "+é typed one 😁", " two", "-last", "+end", "+more"),
			} {
				Equal(t, "the read", n.Call("read_file", Args{"file_path": "a.txt"}).OK(t).Content, typed)
				wait := n.Begin(name, arguments)
				// A caller without a name has seen nothing, so its rewrite of typing is reviewed.
				if (name == "edit_file" || name == "replace_file_contents") && options.Plugin {
					openReview(t, n)
					ex(t, n, "Emend accept")
				}
				wait().OK(t)
				n.WantText(t, "", want)
				Equal(t, "modified", Eval[bool](t, n, "vim.bo.modified"), true)
				Must(t, n.Keys("u"))
				n.WantText(t, "", typed)
			}
			n.Call("multi_edit", batch).OK(t)
			n.Call("undo", Args{}).OK(t)
			n.WantText(t, "", typed)
			f.Want("a.txt", saved)
		}
	})
}

func TestARewriteLeavesCursorMarksAndFolds(t *testing.T) {
	each(t, neovims, func(t *testing.T, options NeovimOptions) {
		text := numbered(400)
		n := neovimOn(t, New(t, "a.txt", text), options, "a.txt")
		Must(t, n.Keys("50G5|ma300Gmb350Gzf5j200G15|"))
		want := strings.NewReplacer("line 7 ", "seven ", "line 100 ", "x ",
			"line 200 of the file", "line 200 of the text", "line 300 ", "y ", "line 399 ", "z ").Replace(text)
		result := n.Call("replace_file_contents", rewrite("a.txt", want)).OK(t)
		Equal(t, "edits", len(result.AppliedEdit.DocumentChanges[0].Edits), 5)
		n.WantText(t, "", want)
		places := Eval[[]int](t, n, `{ vim.fn.line('.'), vim.fn.col('.'), vim.fn.line("'a"), vim.fn.col("'a"),
			vim.fn.line("'b"), vim.fn.foldclosed(352) }`)
		Equal(t, "the places", places, []int{200, 15, 50, 5, 300, 350})
		Must(t, n.Keys("u"))
		n.WantText(t, "", text)
	})
}

func TestAnEmptyFileAndTheLastLine(t *testing.T) {
	each(t, neovims, func(t *testing.T, options NeovimOptions) {
		f := New(t, "empty", "", "bare", "a\nb")
		n := neovimOn(t, f, options, "empty")
		for _, text := range []string{"one\n", "one\ntwo\n", "two\n"} {
			n.Call("replace_file_contents", rewrite("empty", text)).OK(t)
			n.WantText(t, "", text)
		}
		ex(t, n, "set hidden")
		Must(t, n.Open("bare"))
		for _, pair := range [][]string{{"b", "c"}, {"c", "c\nd"}, {"d", "e"}} {
			n.Call("multi_edit", Batch("bare", pair...)).OK(t)
		}
		Equal(t, "the lines", Eval[[]string](t, n, "vim.fn.getline(1, '$')"), []string{"a", "c", "e"})
	})
}

func TestAnEditFromOutsideSeesHeldBackTyping(t *testing.T) {
	each(t, neovims, func(t *testing.T, options NeovimOptions) {
		f := New(t, "a.txt", "target\n")
		n, agent := neovimOn(t, f, options, "a.txt"), f.Agent(AgentOptions{})
		Must(t, n.Keys("O"))
		for i := range 10 {
			Must(t, n.Keys("x<CR>"))
			agent.Call("multi_edit", Batch("a.txt", "target", "target!")).OK(t)
			n.WantText(t, "", strings.Repeat("x\n", i+1)+"\ntarget"+strings.Repeat("!", i+1)+"\n")
		}
	})
}
