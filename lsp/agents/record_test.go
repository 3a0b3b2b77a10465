package agents

import (
	"strings"
	"testing"
	"time"

	"emend/buffers/disk"
	"emend/lsp/changes/authors"
	"emend/lsp/command"
)

const (
	five   = "1\n2\n3\n4\n5\n"
	onSide = "git checkout -qb side; sed -i s/1/side/ a; echo s >s; git add .; git commit -qm s; git checkout -q main"
)

// turn runs each command as a tool of one turn.
func (s *session) turn(lines ...string) answer {
	s.t.Helper()
	s.prompt()
	for _, line := range lines {
		s.run(line)
	}
	return s.send("Stop", nil)
}

func TestACommandIsListedAndRevertedToTheByte(t *testing.T) {
	const crlf = `echo '* text=auto' >.gitattributes; sed -i 's/$/\r/' a; git add -A 2>&1; git commit -qm crlf`
	const stripped = `git config filter.f.clean 'grep -v ^out'; git config filter.f.smudge cat
		echo 'a filter=f' >.gitattributes; echo out >>a; git add -A; git commit -qm filter`
	for name, c := range map[string]struct {
		before, command string
		want            []string
	}{
		"a clean file":       {"", "sed -i s/3/x/ a", []string{"a [3>x]"}},
		"an uncommitted one": {"sed -i s/5/user/ a", "sed -i s/3/x/ a", []string{"a [3>x]"}},
		"same size and time": {"echo u >u", "cp -p u ../u; echo v >u; touch -r ../u u", []string{"u [u>v]"}},
		"nothing":            {"sed -i s/5/user/ a; echo u >u", "touch a u; git add u; git rm -q --cached b", nil},
		"a generator": {
			"mkdir out", "mkdir -p out/gen/empty; echo g >'out/gen/a b'; : >é",
			[]string{"out/gen/a b created [>g]", "é created"},
		},
		"a deletion":              {"echo u >u", "rm b u", []string{"b deleted [b>]", "u deleted [u>]"}},
		"mv":                      {"", "mv b c", []string{"c from b"}},
		"git mv and an edit":      {"", "git mv a c; echo 6 >>c", []string{"c from a [>6]"}},
		"a folder's new name":     {"mkdir d; mv a b d", "mv d e", []string{"e/a from a", "e/b from b"}},
		"two names swapped":       {"", "mv a t; mv b a; mv t b", []string{"a [1 2 3 4 5>b]", "b [b>1 2 3 4 5]"}},
		"a file becomes a folder": {"", "mv b t; mkdir b; mv t b/init", []string{"b/init from b"}},
		"a folder becomes a file": {
			"mkdir d; mv b d", "rm -r d; echo x >d", []string{"d created [>x]", "d/b deleted [b>]"},
		},
		"a link becomes a folder": {
			"mkdir d; mv b d; ln -s d l", "rm l; mkdir l; echo x >l/b", []string{"l deleted [d>]", "l/b created [>x]"},
		},
		"a folder becomes a link": {
			"mkdir d; mv b d", "mv d e; ln -s e d", []string{"d created [>e]", "e/b from b"},
		},
		"discarding the user's work": {"sed -i s/5/user/ a", "git reset -q --hard", []string{"a [user>5]"}},
		"committing the user's work and dropping that": {
			"sed -i s/5/user/ a", "git commit -qam wip; git reset -q --hard HEAD~", []string{"a [user>5]"},
		},
		"committing the user's work to a branch that is deleted": {
			"sed -i s/5/user/ a; echo u >u",
			"git checkout -qb try; git add -A; git commit -qm wip; git checkout -q main; git branch -qD try",
			[]string{"a [user>5]", "u deleted [u>]"},
		},
		"a mode that git lacks": {"chmod 600 a", "chmod 640 a; chmod 400 b", []string{"a 100640", "b 100400"}},
		"a read-only file":      {"", "echo r >r; chmod 444 r", []string{"r created [>r]"}},
		"links": {
			"ln -s a old", "ln -s a new; rm b; ln -s a b; ln -sf b old",
			[]string{"b 120000 [b>a]", "new created [>a]", "old [a>b]"},
		},
		"encodings": {
			`printf '\357\273\277x\n' >a; printf 'caf\351\nx\n' >b`, `echo x >a; printf 'caf\303\251\nx\n' >b`,
			[]string{"a", "b [caf\xe9>café]"},
		},
		"a commit": {
			"sed -i s/5/user/ a", "sed -i s/3/x/ a; git commit -qam more", []string{"a [3>x] committed"},
		},
		"git revert": {
			"sed -i s/5/user/ a; git commit -qam u", "git revert --no-edit HEAD", []string{"a [user>5] committed"},
		},
		"converted line endings":  {crlf, "sed -i s/3/x/ a", []string{"a [3\r>x\r]"}},
		"a filter":                {stripped, "sed -i s/3/x/ a", []string{"a [3>x]"}},
		"an orphan branch":        {"", "git checkout -q --orphan fresh", nil},
		"a soft reset":            {onSide + "; git merge -q side", "git reset -q HEAD~", nil},
		"a nested repository":     {"git init -q app; echo m >app/m", "echo x >app/m", []string{"app/m [m>x]"}},
		"before the first commit": {"rm -rf .git; git init -q", "echo x >b", []string{"b [b>x]"}},
		"no git":                  {"rm -rf .git", "echo x >b; rm a", []string{"a deleted [1 2 3 4 5>]", "b [b>x]"}},
		"a submodule": {
			"git clone -q . ../sub; git -c protocol.file.allow=always submodule add -q \"$HOME/sub\" sub",
			"echo x >sub/b", []string{"sub/b [b>x]"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newRepository(t, "a", five, "b", "b\n")
			f.shell(c.before)
			before := f.tree()
			f.session(claude, "s").turn(c.command)
			after := f.tree()
			f.wantChanges(c.want...)
			reverted := f.user("revert", object{"turn": "last"})
			equal(t, "the files after the revert", f.tree(), before)
			f.wantChanges()
			if len(c.want) > 0 {
				f.user("undo", object{"transaction_id": reverted.TransactionID})
				delete(after, "/out/gen/empty")
				equal(t, "the files after undoing that", f.tree(), after)
				f.wantChanges(c.want...)
			}
		})
	}
}

func TestWhatGitBringsIsNoChange(t *testing.T) {
	const diverged = onSide + "; sed -i s/1/main/ a; git commit -qam m"
	const upper = `git config filter.f.clean 'tr A-Z a-z'; git config filter.f.smudge 'tr a-z A-Z'
		echo 'a filter=f' >.gitattributes; git add -A; git commit -qm filter; `
	for name, c := range map[string]struct {
		before   string
		commands []string
		want     []string
	}{
		"a checkout":                  {onSide, []string{"git checkout -q side"}, nil},
		"a checkout through a filter": {upper + onSide, []string{"git checkout -q side"}, nil},
		"a checkout and an edit": {
			onSide, []string{"git checkout -q side; sed -i s/5/x/ a"}, []string{"a [5>x]"},
		},
		"an edit of what that brought": {
			onSide, []string{"git checkout -q side; sed -i s/side/x/ a"}, []string{"a [side>x]"},
		},
		"a pull under the user's work": {
			onSide + "; sed -i s/5/user/ a", []string{"git merge -q --autostash side"}, nil,
		},
		"a rebase": {
			onSide + "; echo m >b; git commit -qam m", []string{"git rebase -q side"}, nil,
		},
		"a new worktree": {
			"", []string{"git worktree add -q w; sed -i s/3/x/ w/a"}, []string{"w/a [3>x]"},
		},
		"a squashed merge":        {onSide, []string{"git merge -q --squash side"}, nil},
		"a pick without a commit": {onSide, []string{"git cherry-pick -n side"}, nil},
		"a reset to another branch, over the agent's commit of the user's work": {
			onSide + "; sed -i s/5/user/ a", []string{"echo x >b; git commit -qam wip", "git reset -q --hard side"},
			[]string{"a [user>5]"},
		},
		"a clone": {"", []string{"git clone -q . c"}, nil},
		"a new repository": {
			"", []string{"git init -q r; cd r; echo n >n; git add n; git commit -qm n"},
			[]string{"r/n created [>n] committed"},
		},
		"a merge that is given up": {diverged, []string{"! git merge -q side", "git merge --abort"}, nil},
		"a stash, step by step": {
			onSide + "; sed -i s/5/user/ a", []string{"git stash -q", "git checkout -q side", "git stash pop -q"}, nil,
		},
		"a stash that is popped and thrown away": {
			"sed -i s/5/user/ a; git stash -q", []string{"git stash pop -q; git checkout -q ."}, []string{"a [user>5]"},
		},
		"a stash that is dropped": {"sed -i s/5/user/ a; git stash -q", []string{"git stash drop -q"}, nil},
		"a stash that is applied": {"sed -i s/5/user/ a; git stash -q", []string{"git stash apply -q"}, nil},
		"work that was stashed": {
			"", []string{"sed -i s/3/x/ a; echo n >n; git stash -qu", "git stash pop -q"},
			[]string{"a [3>x]", "n created [>n]"},
		},
		"work on a branch that was left": {
			"", []string{"git checkout -qb fix; sed -i s/3/x/ a; git commit -qam x; git checkout -q main",
				"git merge -q fix"},
			[]string{"a [3>x] committed"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newRepository(t, "a", five, "b", "b\n")
			f.shell(c.before)
			f.session(claude, "s").turn(c.commands...)
			f.wantChanges(c.want...)
		})
	}
}

func TestAChangeOutlastsWhatTheUserDoes(t *testing.T) {
	f := newRepository(t, "a", five, "b", "b\n")
	f.session(claude, "s").turn("sed -i s/3/x/ a")
	f.shell("git stash -q; git checkout -qb fix; sed -i s/3/fix/ a; git commit -qam fix")
	f.wantChanges()
	f.shell("git checkout -q main; git stash pop -q; mv a c; echo mine >>c")
	f.wantChanges("c [3>x]")
	f.shell("echo more >>b; git commit -qm other b")
	f.wantChanges("c [3>x]")
	f.shell("git add -A; git commit -qm all")
	f.wantChanges()
}

func TestSecretsStayOutAndAreNamed(t *testing.T) {
	const secret = "hunter2hunter2"
	f := newRepository(t, "a", five, ".gitignore", "*.log\n", "secrets.yaml", "tracked\n")
	f.shell("for f in .env credentials.json x.log private.txt; do echo $f " + secret + " >$f; done")
	must(t, authors.NewRecorder(disk.Open(f.rules.Home), f.rules).ShareProtection([]string{"private.*"}))
	s := f.session(claude, "s")
	s.send("UserPromptSubmit", object{"prompt": "Log in with password=" + secret})
	s.run("cp .env copy; echo 1 | tee -a credentials.json x.log private.txt secrets.yaml; TOKEN=" + secret + " touch a")
	end := s.begin("Write", object{"file_path": f.path(".env"), "content": "new"})
	f.write(".env", "new\n")
	end()
	contains(t, s.send("Stop", nil).Message, "Not recorded", "copy", "credentials.json", "private.txt", ".env")
	f.wantChanges("secrets.yaml [>1]")
	f.wantNotStored(secret)
	equal(t, "the next turn's end", s.turn("true"), answer{})
}

func TestAFileThatWasMovedInIsNotDeletedUnasked(t *testing.T) {
	for move, path := range map[string]string{
		"mv ../in/spec spec":                         "spec",
		"mv ../in/spec 'spec'; sed -i s/on/on/ spec": "spec",
		"mv ../in in":                                "in/spec",
	} {
		t.Run(move, func(t *testing.T) {
			f := newRepository(t, "a", five)
			f.shell("mkdir ../in; echo only >../in/spec; touch -t 202001010000 ../in/spec; sleep 0.05")
			f.session(claude, "s").turn(move + "; sed -i.old s/3/x/ a")
			contains(t, f.user("revert", object{"all": true}).Message, "Left in "+path+": ", "only copy")
			f.wantChanges(path + " created [>only]")
		})
	}
}

func TestAChangeIsRevertedInsideTheMarkersOfAConflict(t *testing.T) {
	f := newRepository(t, "a", five)
	f.session(claude, "s").turn("sed -i s/3/x/ a")
	f.shell("git stash -q; sed -i s/3/user/ a; git commit -qam u; ! git stash pop -q")
	want := strings.Replace(f.read("a"), "\nx\n", "\n3\n", 1)
	f.user("revert", object{"all": true})
	equal(t, "the file", f.read("a"), want)
}

func TestOnlyWhatHeadHasIsCalledCommitted(t *testing.T) {
	f := newRepository(t, "a", five)
	f.session(claude, "s").turn("sed -i s/1/x/ a; git commit -qam x", "sed -i s/5/y/ a; git commit -qam y")
	f.wantChanges("a [1>x] committed [5>y] committed")
	f.shell("git reset -q HEAD~")
	f.wantChanges("a [1>x] committed [5>y]")
	contains(t, f.user("revert", object{"all": true}).Message, "HEAD has not moved")

	f.shell("git reset -q --hard HEAD~; sed -i s/3/user/ a")
	f.session(claude, "s").turn("git reset -q --hard")
	equal(t, "the message", f.user("revert", object{"all": true}).Message, "")
}

func TestEditTools(t *testing.T) {
	f := newRepository(t, "a", five, "old", five+"6\n", "kept.log", "1\n")
	f.write(".gitignore", "*.log\n")
	f.write("x.log", "hunter2\n")
	s := f.session(claude, "s")
	s.prompt()
	for _, name := range []string{"kept.log", "x.log", "../.claude/plans/p.md", "../elsewhere"} {
		end := s.begin("Write", object{"file_path": f.path(name), "content": "new\n"})
		f.write(name, "new\n")
		end()
	}
	end := s.begin("Edit", object{"file_path": f.path("a"), "old_string": "1", "new_string": "one"})
	f.shell("sed -i 's/5/mine/; s/1/one/' a") // the user has not waited for the permission prompt
	end()
	end = f.session(codex, "t").begin("apply_patch", object{
		"command": "*** Begin Patch\r\n*** Add File: d/n\r\n+n\r\n" +
			"*** Update File: old\r\n*** Move to: new\r\n-6\r\n+six\r\n*** End Patch",
	})
	f.shell("mkdir d; echo n >d/n; sed s/6/six/ old >new; rm old")
	end()
	f.wantChanges("a [1>one] [5>mine]?", "d/n created [>n]", "kept.log [1>new]", "new from old [6>six]")
	f.wantNotStored("hunter2")
	f.user("revert", object{"file_path": "d"})
	equal(t, "the folder that the tool made", disk.Exists(f.path("d")), false)
}

func TestAPathThatGeminiCorrectsIsFound(t *testing.T) {
	f := newRepository(t, "src/a", five, "b", "b\n")
	s := f.session(gemini, "s")
	s.prompt()
	end := s.begin("replace", object{"file_path": "@src/a", "old_string": "3", "new_string": "x"})
	f.shell("sed -i s/3/x/ src/a; echo mine >b; echo mine >new")
	end()
	f.wantChanges("src/a [3>x]")
}

func TestAToolThatReportsNoEndLeavesItsWritesUnsure(t *testing.T) {
	for _, next := range []string{"Stop", "UserPromptSubmit", "SessionEnd"} {
		t.Run(next, func(t *testing.T) {
			f := newRepository(t, "a", five, "b", "b\n")
			s := f.session(claude, "s")
			s.turn("echo B >b")
			s.prompt()
			s.begin("Bash", object{"command": "make"})
			f.shell("sed -i s/1/either/ a")
			s.send(next, nil)
			f.shell("sed -i s/5/mine/ a")
			f.wantChanges("a [1>either]?", "b [b>B]")
			contains(t, f.user("revert", object{"all": true}).Message, "Left in a", "may be your own")
			f.wantChanges("a [1>either]?")
			f.user("revert", object{"turn": "last", "require_confirmation": false})
			equal(t, "the file", f.read("a"), "1\n2\n3\n4\nmine\n")
		})
	}
}

func TestAnEndMakesSureWhatAListingHasSeen(t *testing.T) {
	f := newRepository(t, "a", five)
	end := f.session(claude, "s").begin("Bash", object{"command": "make"})
	f.shell("sed -i s/1/x/ a")
	f.wantChanges("a [1>x]?")
	end()
	f.wantChanges("a [1>x]")
	equal(t, "an unsure turn", f.user("turns", object{}).Turns.Turns[0].Unsure, false)
}

func TestWhatWasWrittenDuringThePermissionPromptIsTheUsers(t *testing.T) {
	f := newRepository(t, "a", five, "b", "b\n")
	s := f.session(claude, "s")
	s.extra["duration_ms"] = 100
	end := s.begin("Bash", object{"command": "make"})
	f.write("b", "mine\n")
	time.Sleep(1500 * time.Millisecond)
	f.shell("sed -i s/1/x/ a")
	end()
	f.wantChanges("a [1>x]")
}

func TestABackgroundCommandIsUnsureToTheEndOfTheTurn(t *testing.T) {
	for name, c := range map[string]struct{ input, response object }{
		"asked for":   {object{"command": "make", "run_in_background": true}, nil},
		"a job":       {object{"command": "make >log 2>&1 &"}, nil},
		"at time-out": {object{"command": "make"}, object{"backgroundTaskId": "b1"}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newRepository(t, "a", five)
			s := f.session(claude, "s")
			s.extra["tool_response"] = c.response
			s.begin("Bash", c.input)()
			f.shell("sed -i s/1/x/ a")
			s.send("Stop", nil)
			f.shell("sed -i s/5/mine/ a")
			f.wantChanges("a [1>x]?")
		})
	}
	for _, line := range []string{"a && b", "a 2>&1", "a &>log", "echo 'a & b'", "a & b & wait", "a |& b", `echo \&`} {
		equal(t, line, startsJob(line), false)
	}
}

func TestUsersSavesAreLeftOut(t *testing.T) {
	f := newRepository(t, "first", five, "last", five, "only", five)
	recorder := authors.NewRecorder(disk.Open(f.rules.Home), f.rules)
	save := func(name string) {
		before := f.read(name)
		f.shell("sed -i s/1/user/ " + name)
		must(t, recorder.NoteSave(t.Context(), authors.Save{Path: f.path(name), Before: &before}))
	}
	end := f.session(claude, "s").begin("Bash", object{"command": "make"})
	save("first")
	f.shell("sed -i s/5/x/ first last")
	save("last")
	save("only")
	end()
	f.wantChanges("first [5>x]", "last [5>x]")
}

func TestWritesOfEmendAndOfOtherAgentsAreTheirs(t *testing.T) {
	f := newRepository(t, "a", five, "c", "c\n")
	one, other := f.session(claude, "one"), f.session(gemini, "other")
	end := one.begin("Bash", object{"command": "make"})
	edit := `{"file_path": "a", "edits": [{"old_string": "1", "new_string": "emend"}]}`
	caller := command.Caller{ID: "mcp", Agent: "Script", Roots: []string{f.root}}
	equal(t, "the edit's success", f.Call(t.Context(), caller, "multi_edit", []byte(edit)).Success, true)
	endEdit := other.begin("replace", object{"file_path": f.path("c"), "old_string": "c", "new_string": "C"})
	f.shell("sed -i s/5/x/ a; echo C >c")
	end()
	endEdit()
	f.wantChanges("a [1>emend] [5>x]", "c [c>C]")
	var callers []string
	for _, file := range f.user("changes", object{}).Changes.Files {
		for _, hunk := range file.Hunks {
			callers = append(callers, hunk.Caller)
		}
	}
	equal(t, "the authors", callers, []string{"Script", "Claude Code", "Gemini CLI"})
}

func TestNoProgramOfARepositorysIsRun(t *testing.T) {
	f := newRepository(t)
	t.Setenv("CLAUDE_PROJECT_DIR", f.root)
	f.shell(`git init -q inner; cd inner; echo 1 >a; git add a; git commit -qm a; echo 'a filter=own' >.gitattributes
		git config filter.own.clean "touch $HOME/ran; cat"; git config core.fsmonitor "touch $HOME/ran"`)
	s := f.session(claude, "s")
	s.extra["cwd"] = f.path("inner")
	s.turn("echo 2 >inner/a; echo o >outer")
	f.wantChanges("inner/a [1>2]", "outer created [>o]")
	f.user("revert", object{"all": true})
	equal(t, "the program ran", disk.Exists(f.path("../ran")), false)
}
