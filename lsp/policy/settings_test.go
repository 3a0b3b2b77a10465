package policy

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func loadBoth(t *testing.T, config, options string) (*Policy, error) {
	t.Helper()
	home := t.TempDir()
	must(t, os.WriteFile(filepath.Join(home, "config.json"), []byte(config), 0o600))
	return Load(home, []byte(options))
}

func TestEmptySourcesGiveTheDefaults(t *testing.T) {
	want := Settings{Review: "default", Limits: Limits{64 << 20, 128 << 20, 10_000, 2_000}}
	for _, options := range []string{
		"", "null", "{}", "[]", `{"limits": [], "protect": []}`, `{"review": null, "limits": null}`,
	} {
		if difference := cmp.Diff(want, load(t, options).Settings); difference != "" {
			t.Errorf("%q (-want +got):\n%s", options, difference)
		}
	}
}

func TestOptionsLieOverTheFile(t *testing.T) {
	rules, err := loadBoth(t,
		"\uFEFF"+`{"review": "always", "protect": ["a"], "allow": ["c"], "trace": true,
			"save_on_prompt": true, "limits": {"edits": 5, "files": 6}}`,
		`{"protect": ["b"], "allow": [], "trace": false, "limits": {"files": 7, "fileBytes": 8}}`)
	must(t, err)
	want := Settings{
		Review: "always", Protect: []string{"a", "b"}, Allow: []string{"c"}, Limits: Limits{8, 128 << 20, 5, 7},
		SaveOnPrompt: true,
	}
	if difference := cmp.Diff(want, rules.Settings); difference != "" {
		t.Errorf("(-want +got):\n%s", difference)
	}
}

func TestBadSettingsAreNamed(t *testing.T) {
	for source, want := range map[string]string{
		`{"protcet": ["a"]}`:          `unknown setting "protcet"; the known ones are review,`,
		`{"limits": {"bytes": 1}}`:    `unknown setting "bytes"; the known ones are file_bytes,`,
		`{"review": "never"}`:         `"review" must be "default" or "always", not "never"`,
		`{"protect": "a"}`:            `"protect" must be of type []string`,
		`{"limits": {"edits": 1.5}}`:  `"edits" must be of type int`,
		`{"limits": {"files": 0}}`:    `"limits" must be 1 or more`,
		`{"limits": 3}`:               `expected an object with any of file_bytes`,
		`{"protect": ["[a"]}`:         `"protect" holds "[a"`,
		`{"allow": ["!a"]}`:           `"allow" holds "!a"`,
		`{"allow": [""]}`:             `"allow" holds ""`,
		`{"protect":[],"protect":[]}`: `duplicate`,
		`{"trace": true,}`:            `invalid character ','`,
		`"always"`:                    `expected an object`,
	} {
		_, inFile := loadBoth(t, source, "")
		_, inOptions := loadBoth(t, "", source)
		for origin, err := range map[string]error{"config.json: ": inFile, "initializationOptions: ": inOptions} {
			if err == nil || !strings.Contains(err.Error(), origin) || !strings.Contains(err.Error(), want) {
				t.Errorf("%s gave %v, want %q and %q", source, err, origin, want)
			}
		}
	}
}

func TestHome(t *testing.T) {
	user := t.TempDir()
	t.Setenv("HOME", user)
	t.Setenv("USERPROFILE", user)
	for value, want := range map[string]string{"": native(user + "/.emend"), user + "/": user, "relative": ""} {
		t.Setenv("EMEND_HOME", value)
		if got, err := Home(); got != want || (err != nil) != (want == "") {
			t.Errorf("EMEND_HOME=%q gives %q, %v; want %q", value, got, err, want)
		}
	}
}
