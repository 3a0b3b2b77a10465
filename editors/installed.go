package editors

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// An Installation is how far one editor is set up.
type Installation struct {
	Name, Title  string
	Found, SetUp bool
	Outdated     bool   // it is set up by another version, or for another binary
	Advice       string // how to set it up
}

// Installations describes the editors that emend can serve.
func Installations(binary string) []Installation {
	return []Installation{neovimInstallation(binary), vscodeInstallation(), helixInstallation()}
}

func onPath(programs ...string) bool {
	return slices.ContainsFunc(programs, func(program string) bool {
		_, err := exec.LookPath(program)
		return err == nil
	})
}

func neovimPack() (string, error) {
	data, err := neovimData()
	return filepath.Join(data, "site", "pack", "emend"), err
}

func neovimInstallation(binary string) Installation {
	n := Installation{Name: "nvim", Title: "Neovim", Found: onPath("nvim"), Advice: "run `emend setup nvim`"}
	pack, _ := neovimPack() // without a home folder nothing is installed
	folder := filepath.Join(pack, "start", "emend")
	recorded, err := os.ReadFile(filepath.Join(folder, binaryRecord))
	if n.SetUp = err == nil; !n.SetUp {
		return n
	}
	differs := fs.WalkDir(files, "nvim", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		want, _ := files.ReadFile(name) // it was just listed
		got, err := os.ReadFile(filepath.Join(folder, strings.TrimPrefix(name, "nvim/")))
		if !slices.Equal(got, want) {
			return errors.Join(err, fs.ErrInvalid)
		}
		return nil
	})
	n.Outdated = differs != nil || strings.TrimSpace(string(recorded)) != binary
	return n
}

// RemoveNeovim takes away the plugin that InstallNeovim put there, and returns its folder, or "" if there was none.
func RemoveNeovim() (string, error) {
	pack, err := neovimPack()
	if err != nil || !neovimInstallation("").SetUp {
		return "", err
	}
	folder := filepath.Join(pack, "start", "emend")
	if err := os.RemoveAll(folder); err != nil {
		return "", err
	}
	_, _ = os.Remove(filepath.Dir(folder)), os.Remove(pack) // they stay if the user has put something there
	return folder, nil
}

func vscodeInstallation() Installation {
	home, _ := os.UserHomeDir()
	code := Installation{
		Name: "code", Title: "VS Code", Found: onPath("code", "code-insiders", "codium", "code-server"),
		Advice: "run `code --install-extension emend-PLATFORM.vsix`",
	}
	for _, folder := range []string{".vscode*", ".cursor*", ".local/share/code-server"} {
		found, _ := fs.Glob(os.DirFS(home), folder+"/extensions/*.emend-*") // the pattern is valid
		code.SetUp = code.SetUp || len(found) > 0
	}
	return code
}

func helixInstallation() Installation {
	config, _ := os.UserConfigDir()
	if home, err := os.UserHomeDir(); err == nil && runtime.GOOS == "darwin" {
		config = filepath.Join(home, ".config")
	}
	languages, _ := os.ReadFile(filepath.Join(config, "helix", "languages.toml"))
	return Installation{
		Name: "hx", Title: "Helix", Found: onPath("hx", "helix"), SetUp: strings.Contains(string(languages), "emend"),
		Advice: "name `emend lsp` as a language server in its languages.toml",
	}
}
