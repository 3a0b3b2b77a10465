// Package editors holds the editor plugins that the binary can install.
package editors

import "embed"

// Neovim holds the Neovim plugin, under the folder "nvim".
//
//go:embed nvim/doc nvim/lua nvim/plugin
var Neovim embed.FS
