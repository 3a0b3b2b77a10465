package lsp

// This file works out, from initialize, what the client is and what it can do.

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.lsp.dev/protocol"

	"emend/buffers"
	"emend/lsp/pipeline"
)

// protocolVersion is the version of docs/protocol.md that a plugin must speak.
const protocolVersion = 2

// plainMaxEdits is how many TextEdits a document gets from a client of which nothing is known.
const plainMaxEdits = 10_000

// An ability is something that a plugin can do beyond sync and applyEdit.
type ability string

const (
	canLoad        ability = "load"
	canReload      ability = "reload"
	canSave        ability = "save"
	canFollow      ability = "follow"
	canMerge       ability = "merge"
	canDiagnose    ability = "diagnostics"
	canReview      ability = "review"
	canShowChanges ability = "changes"
	canTellFocus   ability = "focus"
)

// A declaration is what a plugin says of its editor, in capabilities.experimental.emend. For a
// plain client the server fills it in from the standard capabilities.
type declaration struct {
	Can                   []ability `json:"can"`
	MaxEdits              int       `json:"maxEdits"`
	AnnotateEdits         bool      `json:"annotateEdits"`
	NormalizesLineEndings bool      `json:"normalizesLineEndings"`
	LineBreaks            string    `json:"lineBreaks"`
	PID                   int       `json:"pid"`
	Label                 string    `json:"label"`
	TerminalID            string    `json:"terminalId"`
	ChangesHint           string    `json:"changesHint"`
	UndoHint              string    `json:"undoHint"`
	Transient             bool      `json:"transient"`

	SwapFiles map[string]string `json:"swapFiles"` // by the file's URI
}

// A client is what the server must know of an editor to edit its buffers safely.
type client struct {
	declaration
	name      string
	dialect   buffers.Dialect
	hasPlugin bool
	swapFiles map[string]string // the declared ones, by canonical path

	takesDocumentChanges bool
	showsDocuments       bool
	showsButtons         bool // it may answer window/showMessageRequest
	declaresButtons      bool // it says that it does
	refreshesLenses      bool

	// plainNeovim has Neovim's own LSP client apply the edits, which skips a stale one in silence,
	// debounces didChange, and cannot edit the end of a file.
	plainNeovim bool
	// flushesOnRefresh says that, asked to refresh diagnostics, it first sends the changes that it held back.
	flushesOnRefresh bool
}

func (c *client) can(wanted ability) bool { return slices.Contains(c.Can, wanted) }

func clientOf(params *protocol.InitializeParams) (client, error) {
	capabilities := params.Capabilities
	workspace, window := or(capabilities.Workspace), or(capabilities.Window)
	c := client{
		name:                 cmp.Or(params.ClientInfo.Name, "an editor"),
		takesDocumentChanges: or(or(workspace.WorkspaceEdit).DocumentChanges),
		showsDocuments:       or(window.ShowDocument).Support,
		showsButtons:         true,
		declaresButtons:      window.ShowMessage != nil,
		refreshesLenses:      or(or(workspace.CodeLens).RefreshSupport),
	}
	declared, err := declarationOf(capabilities.Experimental)
	switch {
	case err != nil:
		return client{}, err
	case declared != nil:
		c.declaration, c.hasPlugin, c.takesDocumentChanges = *declared, true, true
	default:
		c.inferPlain(workspace)
	}
	c.swapFiles = map[string]string{}
	for uri, swapFile := range c.SwapFiles {
		if path, err := pathOf(uri); err == nil {
			c.swapFiles[path] = swapFile
		}
	}
	c.PID = cmp.Or(c.PID, int(or(params.ProcessID)))
	c.dialect = buffers.Dialect{
		Encoding: chooseEncoding(or(capabilities.General).PositionEncodings), OnlyLF: c.LineBreaks == "lf",
	}
	return c, nil
}

// declarationOf returns nil for a client that has no plugin.
func declarationOf(experimental []byte) (*declaration, error) {
	var members struct {
		Emend jsontext.Value `json:"emend"`
	}
	_ = json.Unmarshal(experimental, &members) // other shapes are other servers' business
	if kind := members.Emend.Kind(); kind == 0 || kind == 'n' || kind == 'f' {
		return nil, nil
	}
	var spoken struct {
		Version int `json:"version"`
	}
	if json.Unmarshal(members.Emend, &spoken) != nil || spoken.Version != protocolVersion {
		return nil, fmt.Errorf("the editor's plugin speaks version %d of emend's protocol, and this program "+
			"version %d; run `emend setup` for the editor again, or update its extension, and restart it",
			spoken.Version, protocolVersion)
	}
	declared := new(declaration)
	if err := json.Unmarshal(members.Emend, declared); err != nil {
		return nil, fmt.Errorf("capabilities.experimental.emend: %w", err)
	}
	return declared, nil
}

// inferPlain is the one place that goes by a client's name, for what its capabilities do not tell.
func (c *client) inferPlain(workspace protocol.WorkspaceClientCapabilities) {
	edit := or(workspace.WorkspaceEdit)
	c.NormalizesLineEndings, c.MaxEdits = or(edit.NormalizesLineEndings), plainMaxEdits
	switch strings.ToLower(c.name) {
	case "neovim":
		// It takes documentChanges without saying so, and checks a version only there.
		c.plainNeovim, c.takesDocumentChanges, c.NormalizesLineEndings, c.LineBreaks = true, true, true, "lf"
		c.flushesOnRefresh = or(or(workspace.Diagnostics).RefreshSupport)
		return
	case "helix":
		c.LineBreaks, c.showsButtons = "lf", false
	}
	if c.takesDocumentChanges && edit.ChangeAnnotationSupport != nil {
		// VS Code and its forks keep an edit's version only with an annotation, and join 1,000 edits into one.
		c.AnnotateEdits, c.MaxEdits = true, 999
	}
}

// chooseEncoding prefers UTF-8, whose positions cost nothing to convert.
func chooseEncoding(offered []protocol.PositionEncodingKind) protocol.PositionEncodingKind {
	for _, kind := range []protocol.PositionEncodingKind{
		protocol.PositionEncodingKindUTF8, protocol.PositionEncodingKindUTF32,
	} {
		if slices.Contains(offered, kind) {
			return kind
		}
	}
	return protocol.PositionEncodingKindUTF16
}

// maxEdits is how many TextEdits the editor takes for a buffer without harm.
func (c *client) maxEdits(buffer *pipeline.Buffer) int {
	if c.plainNeovim { // each costs it a pass over the lines
		return max(1, 30_000_000/(strings.Count(buffer.Text, "\n")+1))
	}
	return cmp.Or(max(0, buffer.MaxEdits), max(0, c.MaxEdits), math.MaxInt)
}

// or returns what an optional value points to, or the zero value.
func or[T any](optional *T) (value T) {
	if optional != nil {
		value = *optional
	}
	return value
}
