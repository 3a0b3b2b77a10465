package command_test

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"emend/edits"
	"emend/edits/match"
	"emend/lsp/command"
	"emend/lsp/policy"
)

var limits = policy.Limits{FileBytes: 1 << 20, Edits: 4, Files: 3}

func parse(t *testing.T, name, arguments string) *command.Request {
	t.Helper()
	request, err := command.Parse(name, []byte(arguments), limits)
	if err != nil {
		t.Fatalf("%s %s: %v", name, arguments, err)
	}
	return request
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if difference := cmp.Diff(want, got); difference != "" {
		t.Errorf("%s (-want +got):\n%s", what, difference)
	}
}

func TestEditsAreTakenAsHostsSendThem(t *testing.T) {
	for _, spelling := range []string{
		`"edits": [{"old_string": "a", "new_string": "b", "replace_all": true}]`,
		`"edits": {"old_string": "a", "new_string": "b", "replace_all": true}`,
		`"edits": [{"oldString": "a", "newString": "b", "replaceAll": "True"}], "wait_for_previous": true`,
		`"edits": "[{\"old_string\": \"a\", \"new_string\": \"b\", \"replace_all\": \"true\"}]"`,
		`"edits": ["{\"old_string\": \"a\", \"new_string\": \"b\", \"replace_all\": true}"]`,
		`"edits": [{"old_string": "a", "new_string": "b", "replace_all": true}], "require_confirmation": "",
		 "backup": null, "match": "", "dry_run": "", "base_version": null`,
	} {
		request := parse(t, "multi_edit", `{"file_path": "f", `+spelling+`}`)
		equal(t, spelling, request.Parts[0].Specs, []match.Spec{{Old: "a", New: "b", All: true}})
		equal(t, "unset options", []any{request.RequireConfirmation, request.Backup, request.DryRun},
			[]any{(*bool)(nil), (*bool)(nil), false})
	}
}

func TestNumbersAndFlagsMayBeStrings(t *testing.T) {
	read := parse(t, "read_file", `{"file_path": "f", "offset": "4", "limit": " 2 ", "column": ""}`)
	equal(t, "the page", []int{read.Offset, read.Limit, read.Column}, []int{4, 2, 0})
	read = parse(t, "read_file", `{"file_path": "f", "offset": 4.0, "limit": "2.00"}`)
	equal(t, "the page in floats", []int{read.Offset, read.Limit}, []int{4, 2})
	equal(t, "the waiver", parse(t, "undo", `{"require_confirmation": "false"}`).RequireConfirmation, new(false))
}

func TestAnEmptyFieldIsUnusedOnlyBesideAnother(t *testing.T) {
	request := parse(t, "multi_edit_files", `{"files": [
		{"file_path": "edited", "edits": [{"old_string": "a", "new_string": ""}], "new_content": ""},
		{"file_path": "emptied", "edits": [], "new_content": ""},
		{"file_path": "written", "edits": "", "new_content": "x"}]}`)
	var contents []*string
	for _, part := range request.Parts {
		contents = append(contents, part.Content)
	}
	equal(t, "the contents", contents, []*string{nil, new(""), new("x")})
	equal(t, "the paths", request.Paths(), []string{"edited", "emptied", "written"})
}

func TestBadArgumentsAreRefusedByName(t *testing.T) {
	const edit = `{"old_string": "a", "new_string": "b"}`
	const entry = `{"file_path": "f", "new_content": ""}`
	for _, c := range []struct{ name, arguments, says string }{
		{"nothing", `{}`, `no command "nothing"; the commands are read_file`},
		{"multi_edit", `{"file_path": "f", "edits": [` + edit + `], "dry_rum": true}`, "no argument dry_rum"},
		{"multi_edit", `{"file_path": "f", "edits": "[{\"old\": 1}]"}`, "no argument edits[0].old"},
		{"multi_edit", `{"file_path": "f", "edits": "one"}`, "edits must be an array, not a string"},
		{"multi_edit", `{"file_path": "f", "edits": [` + edit + `], "dry_run": "1"}`, "dry_run must be true or false"},
		{"multi_edit", `{"file_path": "f", "edits": [` + edit + `], "backup": "no"}`, "backup must be true or false"},
		{"multi_edit", `{"file_path": "f", "edits": [` + edit + `], "save": "always"}`, "save must be"},
		{"multi_edit", `{"file_path": "f", "edits": [{"old_string": "a", "new_string": null}]}`,
			"new_string is missing"},
		{"multi_edit", `{"file_path": "f", "edits": [` + strings.Repeat(edit+",", 4) + edit + `]}`, "the limit is 4"},
		{"multi_edit", `{"file_path": "f", "edits": [`, "bad JSON"},
		{"multi_edit_files", `{"files": [` + strings.Repeat(entry+",", 3) + entry + `]}`, "the limit is 3"},
		{"multi_edit_files", `{"files": [{"file_path": "f", "edits": [` + edit + `], "new_content": "x"}]}`,
			"files[0] has both"},
		{"multi_edit_files", `{"files": [` + entry + `, {"file_path": "g", "new_content": ""}], "base_version": "v"}`,
			"of one file"},
		{"edit_file", `{"file_path": "f", "new_string": ""}`, "old_string is missing"},
		{"replace_file_contents", `{"file_path": "f"}`, "new_content is missing"},
		{"apply_patch", `{"patch": "words"}`, "names no file"},
		{"read_file", `{"file_path": "f", "offset": "1.5"}`, "offset must be a whole number"},
		{"read_file", `{"file_path": "f", "offset": 1.0e1}`, "offset must be a whole number"},
		{"multi_edit", `{"file_path": "f", "edits": "[{"}`, "edits is a string that holds bad JSON"},
		{"read_file", `{"file_path": "f", "limit": -1}`, "must not be negative"},
		{"keep", `{}`, "exactly one of"},
		{"revert", `{"all": true, "turn": "last"}`, "exactly one of"},
		{"keep", `{"file_path": "f", "line": 3, "end_line": 2}`, "no less than line"},
		{"keep", `{"line": 3}`, "file_path is missing"},
		{"show", ``, "transaction_id is missing"},
	} {
		if _, err := command.Parse(c.name, []byte(c.arguments), limits); err == nil ||
			!strings.Contains(err.Error(), c.says) {
			t.Errorf("%s %s: got %v, want %q", c.name, c.arguments, err, c.says)
		}
	}
}

func TestAPatchBecomesParts(t *testing.T) {
	request := parse(t, "apply_patch", `{"patch": "*** Begin Patch\n*** Add File: new\n+x\n`+
		`*** Update File: a\n*** Move to: b\n*** Delete File: old\n*** End Patch\n"}`)
	var got [][]any
	for _, part := range request.Parts {
		got = append(got, []any{part.Path, part.Source, part.Creates, part.Deletes})
	}
	equal(t, "the parts", got, [][]any{{"new", "", true, false}, {"b", "a", false, true}, {"old", "", false, true}})
}

func TestChangesAreChosenInOneWay(t *testing.T) {
	for arguments, want := range map[string]command.Selection{
		`{"all": true}`:                   {},
		`{"turn": "last"}`:                {Turn: command.LastTurn},
		`{"file_path": "f", "line": 3}`:   {Files: []command.Lines{{FilePath: "f", Line: 3, EndLine: 3}}},
		`{"files": [{"file_path": "f"}]}`: {Files: []command.Lines{{FilePath: "f"}}},
	} {
		equal(t, arguments, parse(t, "revert", arguments).Selection, want)
	}
}

func TestSchemasAreOnesThatStrictHostsTake(t *testing.T) {
	for _, c := range command.For(command.Agents, command.People) {
		data, err := c.Schema().MarshalJSON()
		for _, unwanted := range []string{"additionalProperties", `"null"`, "wait_for_previous"} {
			if err != nil || strings.Contains(string(data), unwanted) {
				t.Errorf("%s has %s: %s, %v", c.Name, unwanted, data, err)
			}
		}
	}
}

func TestAPageNumbersItsLinesAndMarksACut(t *testing.T) {
	result := command.ReadResult{Content: new("one\r\n\ntw\xff"), FirstLine: 9, NextColumn: 3}
	equal(t, "the page", result.Page(), "9\tone\r\n10\t\n11\ttw\uFFFD [cut: read on with offset:11, column:3]")
}

func TestARefusalSaysWhatToDo(t *testing.T) {
	failure := edits.Fail(edits.EditorRefused, "at a prompt")
	failure.Retryable = true
	equal(t, "a part's",
		string(command.Refusal(command.PartError{Err: failure.Hint("Wait."), Index: 2, Path: "f"}).JSON()),
		`{"success":false,"error_code":"EDITOR_REFUSED","message":"at a prompt","retryable":true,`+
			`"recovery_hints":["Wait."],"failed_file_index":2,"file_path":"f"}`)
	plain := command.Refusal(errors.New("full"))
	equal(t, "any other", []any{plain.ErrorCode, *plain.Retryable, len(plain.RecoveryHints)},
		[]any{edits.WriteFailed, false, 1})
}

// The encoder would leave one of the two out, or both, without an error.
func TestNoTwoMembersOfAResultHaveOneName(t *testing.T) {
	owners := map[string]reflect.Type{}
	var visit func(owner reflect.Type)
	visit = func(owner reflect.Type) {
		for field := range owner.Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if name == "" {
				visit(field.Type)
				continue
			}
			if other := owners[name]; other != nil {
				t.Errorf("both %s and %s have %q", other, owner, name)
			}
			owners[name] = owner
		}
	}
	visit(reflect.TypeFor[command.Result]())
}
