package lsp

import (
	"cmp"
	"log/slog"
	"slices"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"emend/lsp/bridge"
	"emend/lsp/pipeline"
	"emend/lsp/policy"
)

func (s *server) initialize(raw []byte) (*protocol.InitializeResult, error) {
	if s.editor != nil {
		return nil, jsonrpc2.Errorf(jsonrpc2.InvalidRequest, "initialize came twice")
	}
	var params protocol.InitializeParams
	if err := protocol.Unmarshal(slices.Clone(raw), &params); err != nil {
		return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "initialize: %v", err)
	}
	client, err := clientOf(&params)
	if err == nil {
		s.rules, err = loadRules(params.InitializationOptions)
	}
	if err != nil {
		return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "emend cannot start: %v", err)
	}
	s.conn.SetLimit(s.rules.Limits.MessageBytes)
	s.editor = newEditor(s.alive, s.conn, client, s.rules.Home, newPresence(s.describe))
	s.listener = bridge.NewListener(s.rules, s)
	s.engine = pipeline.NewEngine(s.rules, s.editor, s.listener.Peers())
	s.updateFolders(foldersOf(&params), nil)
	s.listen()
	return &protocol.InitializeResult{Capabilities: s.editor.capabilities(), ServerInfo: s.info()}, nil
}

func loadRules(options []byte) (*policy.Policy, error) {
	home, err := policy.Home()
	if err != nil {
		return nil, err
	}
	return policy.Load(home, options)
}

func (s *server) info() protocol.ServerInfo {
	info := protocol.ServerInfo{Name: "emend"}
	info.Version.Set(s.version)
	return info
}

func (c *client) capabilities() protocol.ServerCapabilities {
	capabilities := protocol.ServerCapabilities{
		PositionEncoding: c.dialect.Encoding,
		TextDocumentSync: &protocol.TextDocumentSyncOptions{
			OpenClose: new(true), Change: new(protocol.TextDocumentSyncKindIncremental),
			// The text of a save is a plain client's way back into sync; a plugin is asked for it.
			Save: &protocol.SaveOptions{IncludeText: new(!c.hasPlugin)},
		},
		Workspace: &protocol.WorkspaceOptions{WorkspaceFolders: &protocol.WorkspaceFoldersServerCapabilities{
			Supported: new(true), ChangeNotifications: protocol.Boolean(true),
		}},
		CodeActionProvider: protocol.Boolean(true),
		CodeLensProvider:   new(protocol.CodeLensOptions),
	}
	capabilities.ExecuteCommandProvider.Commands = offeredCommands()
	if c.flushesOnRefresh {
		capabilities.DiagnosticProvider = &protocol.DiagnosticOptions{WorkspaceDiagnostics: true}
	}
	return capabilities
}

// listen opens the socket. Without it the editor's own callers are still served, but the user
// must know that terminal agents cannot see their buffers.
func (s *server) listen() {
	if err := s.listener.Start(); err != nil {
		slog.Error("no socket", "cause", err)
		s.editor.Tell("Terminal agents cannot reach this editor: "+err.Error(), true)
	}
}

func (s *server) stopListening() {
	if s.listener != nil {
		if err := s.listener.Close(); err != nil {
			slog.Warn("the socket was not removed", "cause", err)
		}
	}
}

func foldersOf(params *protocol.InitializeParams) []string {
	if folders, _ := params.WorkspaceFolders.Get(); len(folders) > 0 {
		return canonicalFolders(folders)
	}
	//nolint:staticcheck // these are all that a client without workspace folders sends
	rootURI, rootPath := params.RootURI, params.RootPath
	spelled, _ := rootPath.Get()
	root := cmp.Or(string(or(rootURI)), spelled)
	if path, err := policy.Canonical(root); root != "" && err == nil {
		return []string{path}
	}
	return nil
}

// canonicalFolders leaves out folders that are not on this machine's disk.
func canonicalFolders(folders []protocol.WorkspaceFolder) []string {
	var paths []string
	for _, folder := range folders {
		if path, err := policy.Canonical(string(folder.URI)); folder.URI.IsFile() && err == nil {
			paths = append(paths, path)
		}
	}
	return paths
}

func (s *server) changeFolders(raw []byte) error {
	var params protocol.DidChangeWorkspaceFoldersParams
	if err := protocol.Unmarshal(slices.Clone(raw), &params); err != nil {
		return err
	}
	s.updateFolders(canonicalFolders(params.Event.Added), canonicalFolders(params.Event.Removed))
	return nil
}

func (s *server) updateFolders(added, removed []string) {
	folders := slices.DeleteFunc(slices.Clone(s.roots()), func(folder string) bool {
		return slices.Contains(removed, folder)
	})
	for _, folder := range added {
		if !slices.Contains(folders, folder) {
			folders = append(folders, folder)
		}
	}
	s.folders.Store(&folders)
	s.describe()
	s.feed.update.after(callDelay)
}

func (s *server) roots() []string { return or(s.folders.Load()) }

// describe tells the bridge what it needs to choose among editors.
func (s *server) describe() {
	e := s.editor
	s.listener.Describe(func(d *bridge.Description) {
		d.Name, d.Label, d.Folders = e.name, e.Label, s.roots()
		d.PID, d.TerminalID, d.Transient = e.PID, e.TerminalID, e.Transient
		d.NoReviews, d.Suspended, d.Focused = !e.showsReviews(), e.presence.isSuspended(), e.presence.lastFocus()
	})
}
