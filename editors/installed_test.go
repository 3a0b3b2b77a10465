package editors

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestInstallationsFollowSetUpAndRemoval(t *testing.T) {
	home := t.TempDir()
	for _, variable := range []string{"XDG_DATA_HOME", "XDG_CONFIG_HOME", "NVIM_APPNAME"} {
		t.Setenv(variable, "")
	}
	t.Setenv("HOME", home)
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	write := func(path, text string) {
		must(os.MkdirAll(filepath.Dir(path), 0o755))
		must(os.WriteFile(path, []byte(text), 0o644))
	}
	want := func(binary string, states ...string) {
		t.Helper()
		var got []string
		for _, editor := range Installations(binary) {
			if editor.Outdated {
				got = append(got, "outdated "+editor.Name)
			} else if editor.SetUp {
				got = append(got, editor.Name)
			}
		}
		if !slices.Equal(got, states) {
			t.Fatalf("got %q, want %q", got, states)
		}
	}

	want("/bin/emend")
	folder, err := InstallNeovim("/bin/emend")
	must(err)
	want("/bin/emend", "nvim")
	want("/moved/emend", "outdated nvim")
	write(filepath.Join(folder, "plugin", "emend.lua"), "-- older")
	want("/bin/emend", "outdated nvim")

	_, err = RemoveNeovim()
	must(err)
	write(filepath.Join(home, ".vscode", "extensions", "emend.emend-1.0.0", "package.json"), "{}")
	write(filepath.Join(home, ".config", "helix", "languages.toml"), "[language-server.emend]")
	want("/bin/emend", "code", "hx")

	own := filepath.Join(folder, "own.lua")
	write(own, "")
	if removed, err := RemoveNeovim(); removed != "" || err != nil {
		t.Errorf("the user's own folder was removed: %q, %v", removed, err)
	}
	if _, err := InstallNeovim("/bin/emend"); err == nil {
		t.Error("the user's own folder was replaced")
	}
}
