package e2e_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "emend/e2e/harness"
)

func TestNoCommandReachesAProtectedOrOutsidePath(t *testing.T) {
	each(t, routes, func(t *testing.T, route func(*Fixture) Caller) {
		const secret = "key = hunter2\n"
		f := NewPlain(t, "plain", "1\n", ".env", secret, ".git/config", secret, "id_rsa", secret, "../outside/file",
			secret, "mine/notes", secret)
		f.Write(filepath.Join(f.Home, "config.json"), `{"protect": ["mine/**", "*.bak"]}`)
		for link, target := range map[string]string{"to-env": ".env", "to-git": ".git", "to-outside": "../outside",
			"dangling": "../outside/new"} {
			Must(t, os.Symlink(target, f.Path(link)))
		}
		caller, before := route(f), f.Tree()
		for code, paths := range map[string][]string{
			"PROTECTED_PATH": {".env", ".ENV", "to-env", ".git/config", ".GIT/hooks/new", "to-git/config",
				"to-git/new", "mine/../id_rsa", "MINE/notes"},
			"OUTSIDE_WORKSPACE": {"../outside/file", "to-outside/file", "to-outside/deep/new", "dangling",
				f.URI("../outside/file"), "to-outside/../.emend/config.json"},
		} {
			for _, path := range paths {
				for _, call := range []struct {
					name      string
					arguments Args
				}{
					{"read_file", Args{"file_path": path}},
					{"edit_file", With(single(path, "key = hunter", "x"), "dry_run", true)},
					{"multi_edit_files", files(Batch("plain", "1", "2"), Batch(path, "key = wrong", "x"))},
					{"replace_file_contents", rewrite(path, "x")},
					{"apply_patch", envelope("*** Delete File: " + path)},
					{"apply_patch", envelope("*** Update File: plain", "*** Move to: "+path)},
					{"apply_patch",
						Args{"patch": "diff --git a/x b/y\ncopy from " + path + "\ncopy to copy\n", "dry_run": true}},
				} {
					if result := caller.Call(call.name, call.arguments).
						Refused(t, code); strings.Contains(result.String(), "hunter2") {
						t.Fatalf("%s leaks: %s", path, result)
					}
				}
			}
		}
		caller.Call("multi_edit", With(Batch("plain", "1", "2"), "backup", true)).
			Refused(t, "PROTECTED_PATH", "plain.bak")
		Equal(t, "the files", f.Tree(), before)
		outside, err := os.ReadDir(f.Path("../outside"))
		Equal(t, "the outside folder", []any{len(outside), err, f.Read("../outside/file")}, []any{1, nil, secret})
	})
}

func TestAFolderSwappedForALinkDuringAReviewIsRefused(t *testing.T) {
	t.Parallel()
	f := New(t, "dir/a", "1\n", "../outside/a", "1\n")
	editor := f.Editor(EditorOptions{})
	editor.OnReview(func(Review) Verdict {
		if os.RemoveAll(f.Path("dir")) != nil || os.Symlink("../outside", f.Path("dir")) != nil {
			return Verdict{Choice: Reject}
		}
		return Verdict{Choice: Accept}
	})
	editor.Call("edit_file", single("dir/a", "1", "2")).Refused(t, "CONFLICT", "moved or replaced")
	f.Want("../outside/a", "1\n")
}

func TestSettingsComeFromTheUserAlone(t *testing.T) {
	t.Parallel()
	f := New(t, "Makefile", "a:\n", ".emend/config.json", `{"allow": ["**"]}`)
	f.Call("multi_edit", Batch("Makefile", "a", "b")).Refused(t, "REVIEW_UNAVAILABLE", `"allow"`)
	config := f.Write(filepath.Join(f.Home, "config.json"), `{"alow": []}`)
	Contains(t, "the error", f.Run("status").Stderr, config, `unknown setting "alow"`)

	f.Write(config, `{"allow": ["Makefile"], "trace": true}`)
	f.Call("multi_edit", Batch("Makefile", "a", "confidential")).OK(t)
	trace := f.Read(filepath.Join(f.Home, "trace.log"))
	Contains(t, "the trace", trace, `"msg":"plan"`, `"msg":"commit"`, `"call":`, `"time":`)
	Equal(t, "content in the trace", strings.Contains(trace, "confidential"), false)
}

func TestInputPastALimitIsRefusedAndTheServerGoesOn(t *testing.T) {
	for _, name := range []string{"lsp", "mcp"} {
		f := NewPlain(t, "a", strings.Repeat("x", 1<<20), "huge", "")
		Must(t, os.Truncate(f.Path("huge"), 64<<20+1))
		caller := routes[name](f)
		var many []Args
		for i := range 2001 {
			many = append(many, Batch(fmt.Sprint(i), "a", "b"))
		}
		caller.Call("read_file", Args{"file_path": "huge"}).Refused(t, "LIMIT_EXCEEDED", "67108864")
		caller.Call("multi_edit_files", files(many...)).Refused(t, "LIMIT_EXCEEDED", "2000")
		caller.Call("multi_edit", Batch("a", strings.Fields(strings.Repeat("a b ", 10_001))...)).
			Refused(t, "LIMIT_EXCEEDED", "10000")
		growth := Args{"file_path": "a",
			"edits": []Args{{"old_string": "x", "new_string": strings.Repeat("y", 1<<20), "replace_all": true}}}
		caller.Call("multi_edit", growth).Refused(t, "LIMIT_EXCEEDED", "grow")
		caller.Call("replace_file_contents", rewrite("a", strings.Repeat("x", 65<<20))).
			Refused(t, "LIMIT_EXCEEDED", "67108864")
		caller.Call("replace_file_contents", rewrite("a", strings.Repeat("x", 129<<20))).
			Refused(t, "LIMIT_EXCEEDED", "134217728")
		Equal(t, "the size afterwards", len(f.Read("a")), 1<<20)
		caller.Call("read_file", Args{"file_path": "a"}).OK(t)
		if peak := caller.(interface{ Memory(string) int }).Memory("VmHWM"); peak > 1<<30 {
			t.Errorf("%s took %d MB", name, peak>>20)
		}
	}
}

func TestMemoryStaysUnderSixTimesTheText(t *testing.T) {
	text := numbered(1_000_000)
	for name, call := range map[string]Args{
		"read_file": {"file_path": "a"},
		"multi_edit": {"file_path": "a",
			"edits": []Args{{"old_string": "of the", "new_string": "in a", "replace_all": true}}},
		"replace_file_contents": rewrite("a", strings.ReplaceAll(text, "00 of", "00 in")),
	} {
		agent := NewPlain(t, "a", text).Agent(AgentOptions{})
		agent.Call(name, call).OK(t)
		involved := len(text) + len(fmt.Sprint(call))
		peak := agent.Memory("VmHWM")
		if t.Logf("%s: %.1f times", name, float64(peak)/float64(involved)); peak > 6*involved {
			t.Errorf("%s took %d MB for %d MB", name, peak>>20, involved>>20)
		}
	}
}
