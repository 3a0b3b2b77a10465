package lsp

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"go.lsp.dev/protocol"

	"emend/buffers"
)

// traits are what the server must know of an editor to edit its buffers safely.
type traits struct {
	name      string
	dialect   buffers.Dialect
	hasPlugin bool
	neovim    bool
	// plainNeovim has Neovim's own LSP client apply the edits, which skips a stale one in silence,
	// debounces didChange, and cannot edit the end of a file.
	plainNeovim bool
	// flushesOnRefresh: asked to refresh diagnostics, it first sends the changes that it held back.
	flushesOnRefresh bool
	// annotates: VS Code keeps an edit's version only if the edit has an annotation.
	annotates         bool
	normalizesEndings bool
	showsDocuments    bool
}

func traitsOf(params *protocol.InitializeParams) traits {
	capabilities := params.Capabilities
	workspace := or(capabilities.Workspace)
	var experimental struct {
		Emend any `json:"emend"`
	}
	_ = json.Unmarshal(capabilities.Experimental, &experimental) // other shapes are other servers' business

	t := traits{name: cmp.Or(params.ClientInfo.Name, "an editor"), hasPlugin: experimental.Emend != nil && experimental.Emend != false}
	t.neovim = strings.EqualFold(t.name, "neovim")
	t.plainNeovim = t.neovim && !t.hasPlugin
	t.flushesOnRefresh = t.plainNeovim && or(or(workspace.Diagnostics).RefreshSupport)
	t.annotates = !t.neovim && or(workspace.WorkspaceEdit).ChangeAnnotationSupport != nil
	t.normalizesEndings = t.plainNeovim || !t.neovim && or(or(workspace.WorkspaceEdit).NormalizesLineEndings)
	t.showsDocuments = or(or(capabilities.Window).ShowDocument).Support
	t.dialect = buffers.Dialect{
		Encoding: chooseEncoding(or(capabilities.General).PositionEncodings),
		OnlyLF:   t.neovim || strings.EqualFold(t.name, "helix"),
	}
	return t
}

// chooseEncoding prefers UTF-8, whose positions cost nothing to convert.
func chooseEncoding(offered []protocol.PositionEncodingKind) protocol.PositionEncodingKind {
	for _, kind := range []protocol.PositionEncodingKind{protocol.PositionEncodingKindUTF8, protocol.PositionEncodingKindUTF32} {
		if slices.Contains(offered, kind) {
			return kind
		}
	}
	return protocol.PositionEncodingKindUTF16
}

// mostEdits is how many TextEdits the editor takes for a text without harm.
func (t traits) mostEdits(text string) int {
	switch {
	case t.plainNeovim: // each costs it a pass over the lines
		return max(1, 30_000_000/(strings.Count(text, "\n")+1))
	case t.neovim:
		return len(text) + 1
	case t.annotates: // VS Code joins 1,000 or more into one
		return 999
	}
	return 10_000
}

// or returns what an optional value points to, or the zero value.
func or[T any](optional *T) (value T) {
	if optional != nil {
		value = *optional
	}
	return value
}
