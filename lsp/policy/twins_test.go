package policy

import (
	"runtime"
	"strings"
	"testing"

	"emend/edits"
)

// refusalOf returns what a call that creates path would be told, or "".
func refusalOf(t *testing.T, top, path string, leaving ...string) string {
	t.Helper()
	rules, scope := load(t, ""), Scope{Roots: []string{top}}
	place, err := rules.Locate(scope, path)
	must(t, err)
	for i, name := range leaving {
		leaving[i] = native(top + "/" + name)
	}
	if failure := rules.NameCheck(scope, leaving).Refuse(place, edits.ValidationFailed); failure != nil {
		return failure.Message
	}
	return ""
}

func TestASlipNamesTheFileThatIsThere(t *testing.T) {
	top := plant(t, "cafe\u0301.md", "src/Main.go", "shot 1\u202fPM.png", "it’s.txt", "build/x", ".env", "é/x")
	want := map[string]string{
		"caf\u00e9.md":  `but there is "cafe` + "\u0301" + `.md" ("cafe\u0301.md")`,
		"shot 1 PM.png": `but there is "shot 1\u202fPM.png"`,
		"it's.txt":      `but there is "it’s.txt"`,
		" src/Main.go":  `but there is "src/Main.go"`,
		"e\u0301/new":   `looks like the one in "é/new"`,
		"cafe.md":       "", "src/other.go": "", "new/deep/file": "",
	}
	if runtime.GOOS == "darwin" { // its disks take both forms for one name
		delete(want, "caf\u00e9.md")
		delete(want, "e\u0301/new")
	}
	if runtime.GOOS == "linux" {
		for path, message := range map[string]string{
			"src/main.go": `but there is "src/Main.go"`, "SRC/MAIN.GO": `but there is "src/Main.go"`,
			`src\Main.go`: `but there is "src/Main.go"`, "src/Main.go\r\n": `but there is "src/Main.go"`,
			"Src/new.go": `looks like the one in "src/new.go"`, "BUILD": "",
			`src\new.go`: "no backslash", "new.md\n": "line break", ".env\n": "line break", `..\x`: "no backslash",
		} {
			want[path] = message
		}
	}
	for path, message := range want {
		if got := refusalOf(t, top, path); !strings.Contains(got, message) || message == "" && got != "" {
			t.Errorf("%+q is told %q, want %q", path, got, message)
		}
	}
}

func TestANameThatLeavesMayComeBackInAnotherSpelling(t *testing.T) {
	top := plant(t, "it’s/a", "it’s-not/b", "don’t")
	for path, leaving := range map[string]string{"don't": "don’t", "it's/a": "it’s/a", "it's/new": "it’s/a"} {
		if got := refusalOf(t, top, path, "it’s-not/b", leaving); got != "" {
			t.Errorf("while %s leaves, %s is told %q", leaving, path, got)
		}
		if refusalOf(t, top, path, "it’s-not/b") == "" {
			t.Errorf("while %s stays, %s is not refused", leaving, path)
		}
	}
}

func TestAsSpelledChangesOnlyTheCase(t *testing.T) {
	place := Place{Path: native("/ws/doc/readme"), Spelled: native("/door/DOC/README"), Relative: "doc/readme"}
	got, differs := place.AsSpelled()
	if !differs || got.Path != native("/ws/doc/README") || got.Relative != "doc/README" {
		t.Errorf("got %+v, %t", got, differs)
	}
	place.Spelled = native("/ws/link")
	if got, differs := place.AsSpelled(); differs || got != place {
		t.Errorf("a link gives %+v", got)
	}
}
