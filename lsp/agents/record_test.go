package agents

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"emend/buffers/disk"
	"emend/buffers/history"
	"emend/lsp/command"
)

const five = "1\n2\n3\n4\n5\n"

func TestShellCommands(t *testing.T) {
	const onSide = "git checkout -qb side; sed -i s/1/side/ a; echo s >s; git add .; git commit -qm s; " +
		"git checkout -q main"
	changed := func(before, after string) string { return fmt.Sprintf("a %q to %q", before, after) }
	const userEdited = "1\n2\n3\n4\nuser\n"
	for name, c := range map[string]struct {
		before, command string
		want            []string
	}{
		"a clean file": {"", "sed -i s/3/x/ a", []string{changed(five, "1\n2\nx\n4\n5\n")}},
		"an uncommitted one": {
			"sed -i s/5/user/ a", "sed -i s/3/x/ a", []string{changed(userEdited, "1\n2\nx\n4\nuser\n")},
		},
		"a staged one": {
			"sed -i s/5/user/ a; git add a", "sed -i s/3/x/ a", []string{changed(userEdited, "1\n2\nx\n4\nuser\n")},
		},
		"same size and time": {"echo u >u", "cp -p u ../u; echo v >u; touch -r ../u u", []string{`u "u\n" to "v\n"`}},
		"nothing":            {"sed -i s/5/user/ a; echo u >u", "touch a u; git add u; git rm -q --cached b", nil},
		"a generator": {
			"", `mkdir gen; echo g >'gen/a b'; printf '\0' >gen/é`,
			[]string{`gen/a b created "g\n"`, `gen/é created "\x00"`},
		},
		"a deletion": {"echo u >u", "rm b u", []string{`b deleted "b\n"`, `u deleted "u\n"`}},
		"mv":         {"", "mv b c", []string{"b moved to c", `c created "b\n"`}},
		"git mv and an edit": {
			"", "git mv a c; echo 6 >>c", []string{"a moved to c", fmt.Sprintf("c created %q", five+"6\n")},
		},
		"discarding the user's work": {"sed -i s/5/user/ a", "git checkout -q a", []string{changed(userEdited, five)}},
		"secret and ignored":         {"echo K=1 >.env", "echo K=2 >.env; echo k >id_rsa; echo x >x.log", nil},
		"no longer ignored": {
			"echo mine >x.log", ": >.gitignore", []string{`.gitignore "*.log\n" to ""`},
		},
		"a secret file's new name":   {"echo K=1 >.env", "mv .env settings", nil},
		"an ignored file's new name": {"echo mine >x.log", "mv x.log notes", nil},
		"a copy that keeps its time": {"echo t >../template", "cp -p ../template t", []string{`t created "t\n"`}},
		"links":                      {"", "ln -s a link; rm b; ln -s a b", nil},
		"a commit":                   {"sed -i s/5/user/ a", "sed -i s/3/x/ a; git commit -qam more", nil},
		"a checkout":                 {onSide, "git checkout -q side", nil},
		"a soft reset":               {onSide + "; git merge -q side", "git reset -q HEAD~", nil},
		"a stopped merge":            {onSide + "; sed -i s/1/main/ a; git commit -qam m", "! git merge -q side", nil},
		"a checkout and an edit": {
			onSide, "git checkout -q side; sed -i s/5/x/ a",
			[]string{changed("side\n2\n3\n4\n5\n", "side\n2\n3\n4\nx\n")},
		},
		"a pull under the user's work": {onSide + "; sed -i s/5/user/ a", "git merge -q --autostash side", nil},
		"line endings that git converts": {
			"echo 'b eol=crlf' >.gitattributes; git add .; git commit -qm crlf; rm b; git checkout -q b",
			"sed -i s/b/x/ b a; sed -i s/3/x/ a", []string{`b "b\r\n" to "x\r\n"`, changed(five, "1\n2\nx\n4\n5\n")},
		},
		"before the first commit": {"rm -rf .git; git init -q", "echo x >b", []string{`b "b\n" to "x\n"`}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newRepository(t, "a", five, "b", "b\n", ".gitignore", "*.log\n")
			f.shell(c.before)
			s := f.session(claude, "s")
			s.prompt()
			s.run(c.command)
			s.send("Stop", nil)
			f.wantRecorded(c.want...)
		})
	}
}

func TestRevertKeepsAModeThatGitDoesNot(t *testing.T) {
	f := newRepository(t, "a", "1\n")
	f.shell("chmod 600 a")
	f.session(claude, "s").run("echo 2 >a")
	person := command.Caller{ID: "cli", Person: true, Roots: []string{f.root}}
	equal(t, "the undo's success", f.Call(t.Context(), person, "undo", nil).Success, true)
	f.shell(`test "$(cat a)" = 1; test "$(find a -perm 600)" = a`)
}

func TestEditTools(t *testing.T) {
	f := newRepository(t, "a", "a\n", "old", five, "kept.log", "1\n")
	f.write(".gitignore", "*.log\n")
	f.write("x.log", "hunter2\n")
	f.write(".env", "hunter2\n")
	s := f.session(claude, "s")
	s.prompt()
	for _, name := range []string{"a", "kept.log", "x.log", ".env", "../.claude/plans/p.md", "../elsewhere"} {
		end := s.begin("Write", object{"file_path": f.path(name)})
		f.write(name, "new\n")
		end()
	}
	end := f.session(codex, "t").begin("apply_patch", object{
		"command": "*** Begin Patch\r\n*** Add File: d/n\r\n+n\r\n" +
			"*** Update File: old\r\n*** Move to: new\r\n*** End Patch",
	})
	f.shell("mkdir d; echo n >d/n; rm old; echo other >new")
	end()
	f.wantRecorded(`a "a\n" to "new\n"`, `kept.log "1\n" to "new\n"`, `d/n created "n\n"`,
		"old moved to new", `new created "other\n"`)
	for entry := range history.Open(f.rules.Home).Since(0) {
		equal(t, "the first entry", entry.Agent+": "+entry.Explanation, "Claude Code: Fix it")
		break
	}
	must(t, filepath.WalkDir(f.rules.Home, func(path string, _ fs.DirEntry, err error) error {
		if strings.Contains(readText(path), "hunter2") {
			t.Errorf("%s holds a secret or ignored text", path)
		}
		return err
	}))
}

func TestOutsideGit(t *testing.T) {
	f := newFixture(t, "open", "1\n", "closed", "1\n")
	f.shell("mkdir .git")
	f.open = []string{"open"}
	s := f.session(claude, "s")
	first := s.prompt()
	contains(t, first.Message, "not in a git repository")
	contains(t, first.Output.Context, "not in a git repository")
	s.run("sed -i s/1/2/ open closed")
	f.wantRecorded(`open "1\n" to "2\n"`)
	equal(t, "the second prompt", s.prompt(), answer{})
}

func TestFailedToolIsRecordedAtTheNextHookAndOnce(t *testing.T) {
	for _, next := range []string{"PreToolUse", "PostToolUse", "Stop", "UserPromptSubmit"} {
		t.Run(next, func(t *testing.T) {
			f := newRepository(t, "a", "1\n")
			s := f.session(codex, "s")
			s.prompt()
			s.begin("Bash", object{"command": "make"})
			f.write("a", "2\n")
			s.send(next, object{"tool_name": "mcp__emend__status"})
			f.wantRecorded(`a "1\n" to "2\n"`)
			s.send("Stop", nil)
			f.write("a", "the user's\n")
			s.prompt()
			f.wantRecorded(`a "1\n" to "2\n"`)
		})
	}
}

func TestBackgroundCommandIsFollowedToTheEndOfTheTurn(t *testing.T) {
	f := newRepository(t, "a", "1\n")
	s := f.session(claude, "s")
	s.prompt()
	s.begin("Bash", object{"command": "make", "run_in_background": true})()
	f.write("a", "2\n")
	s.send("Stop", nil)
	f.wantRecorded(`a "1\n" to "2\n"`)
}

func TestUsersSavesAreLeftOut(t *testing.T) {
	f := newRepository(t, "first", five, "last", five, "only", five)
	save := func(name, old, replacement string) {
		before := f.read(name)
		f.write(name, strings.Replace(before, old, replacement, 1))
		must(t, NoteSave(t.Context(), f.rules, f.path(name), &before, f.read(name)))
	}
	end := f.session(claude, "s").begin("Bash", object{"command": "make"})
	save("first", "1", "user")
	f.shell("sed -i s/5/x/ first last")
	save("last", "1", "user")
	save("only", "1", "user")
	end()
	const change = ` "user\n2\n3\n4\n5\n" to "user\n2\n3\n4\nx\n"`
	f.wantRecorded("first"+change, "last"+change)
}

func TestWritesOfEmendAndOfOtherAgentsAreLeftOut(t *testing.T) {
	f := newRepository(t, "a", five, "b", "b\n", "c", "c\n", "d", "d\n")
	one, other := f.session(claude, "one"), f.session(claude, "other")
	end := one.begin("Bash", object{"command": "make"})
	edit := `{"file_path": "a", "edits": [{"old_string": "1", "new_string": "emend"}]}`
	result := f.Call(t.Context(), command.Caller{ID: "cli", Roots: []string{f.root}}, "multi_edit", []byte(edit))
	equal(t, "the edit's success", result.Success, true)
	other.run("echo B >b")
	endEdit := other.begin("Edit", object{"file_path": f.path("c")})
	endCommand := f.session(gemini, "third").begin("run_shell_command", object{"command": "sed -i s/d/D/ d"})
	f.shell("sed -i s/5/x/ a; echo C >c; echo D >d")
	end()
	equal(t, "what the first agent took", f.recorded()[2:],
		[]string{`a "emend\n2\n3\n4\n5\n" to "emend\n2\n3\n4\nx\n"`})
	endEdit()
	endCommand()
	equal(t, "what the others took", f.recorded()[3:], []string{`c "c\n" to "C\n"`, `d "d\n" to "D\n"`})
}

func TestGitIsNotAskedAboutARepositoryThatWouldRunAProgram(t *testing.T) {
	f := newRepository(t)
	t.Setenv("CLAUDE_PROJECT_DIR", f.root)
	f.shell(`git init -q inner; cd inner; echo 1 >a; git add a; echo 'a filter=own' >.gitattributes
		git config filter.own.clean "touch $HOME/ran; cat"; git config core.fsmonitor "touch $HOME/ran"`)
	s := f.session(claude, "s")
	s.extra["cwd"] = f.path("inner")
	s.run("echo 2 >inner/a")
	equal(t, "the program ran", disk.Exists(f.path("../ran")), false)
}

func TestManyUncommittedFilesAreNotedRightEachTime(t *testing.T) {
	f := newRepository(t)
	f.shell(fmt.Sprintf("for i in $(seq %d); do echo $i >$i; done; touch -t 202001010000 *", manyFiles))
	s := f.session(claude, "s")
	s.run("echo x >1")
	f.shell("echo user >2")
	s.run("echo y >1; echo y >2; echo y >3")
	f.wantRecorded(`1 "1\n" to "x\n"`, `1 "x\n" to "y\n"`, `2 "user\n" to "y\n"`, `3 "3\n" to "y\n"`)
}

func TestTooManyFilesAreTold(t *testing.T) {
	f := newRepository(t, "z", "1\n")
	f.rules.Limits.Files = 2
	contains(t, f.session(claude, "s").run("touch a b; echo 2 >z").Message, "3 changed files only 2")
	f.wantRecorded(`z "1\n" to "2\n"`, `a created ""`)
}

// Whatever the order of the two sides' edits, taking the tool's change back leaves all of the others'.
func TestLeaveOutKeepsOthersLines(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		lines := strings.Split("a b c d e f g h i j k l", " ")
		file := func() *disk.File { return &disk.File{Text: strings.Join(lines, "\n") + "\n", Exists: true} }
		w := &write{before: file()}
		var others []otherChange
		for i, line := range rapid.SliceOfN(rapid.IntRange(0, len(lines)-1), 1, 6).Draw(t, "lines") {
			before, byOther := file(), rapid.Bool().Draw(t, "by another")
			if lines[line] = fmt.Sprint("tool", i); byOther {
				lines[line] = fmt.Sprint("other", i)
				others = append(others, otherChange{before: before, after: file()})
			}
		}
		w.now = file()
		for _, change := range others {
			w.leaveOut(change)
		}
		if w.before == nil {
			return
		}
		for _, line := range lines {
			if strings.Contains(w.before.Text, line+"\n") == strings.HasPrefix(line, "tool") {
				t.Fatalf("a revert from %q gives %q", w.now.Text, w.before.Text)
			}
		}
	})
}
