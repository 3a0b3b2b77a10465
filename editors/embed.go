// Package editors holds the Neovim plugin, and installs it.
package editors

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
)

//go:embed nvim/doc nvim/lua nvim/plugin
var files embed.FS

// binaryRecord tells the plugin which binary installed it, and marks the folder as ours to replace.
const binaryRecord = "emend-binary"

// InstallNeovim makes the plugin a start package that runs binary, and returns its folder.
func InstallNeovim(binary string) (string, error) {
	data, err := neovimData()
	if err != nil {
		return "", err
	}
	pack := filepath.Join(data, "site", "pack", "emend")
	folder, draft := filepath.Join(pack, "start", "emend"), filepath.Join(pack, "new")
	if _, err := os.Lstat(folder); err == nil {
		if _, err := os.Lstat(filepath.Join(folder, binaryRecord)); err != nil {
			return "", fmt.Errorf("%s was not installed by this command; move it away first", folder)
		}
	}
	plugin, err := fs.Sub(files, "nvim")
	if err != nil {
		return "", err
	}
	err = errors.Join(
		os.RemoveAll(draft), os.MkdirAll(filepath.Dir(folder), 0o755), os.CopyFS(draft, plugin),
		os.WriteFile(filepath.Join(draft, binaryRecord), []byte(binary+"\n"), 0o644),
	)
	if err != nil {
		return "", err
	}
	return folder, errors.Join(os.RemoveAll(folder), os.Rename(draft, folder))
}

// neovimData is Neovim's stdpath("data").
func neovimData() (string, error) {
	name, base := cmp.Or(os.Getenv("NVIM_APPNAME"), "nvim"), os.Getenv("XDG_DATA_HOME")
	if runtime.GOOS == "windows" {
		name, base = name+"-data", cmp.Or(base, os.Getenv("LOCALAPPDATA"))
	}
	if base != "" {
		return filepath.Join(base, name), nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "share", name), err
}
