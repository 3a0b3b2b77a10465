package lsp

import (
	"cmp"
	"context"
	"log/slog"
	"slices"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"emend/lsp/bridge"
	"emend/lsp/command"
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
	home, err := policy.Home()
	var rules *policy.Policy
	if err == nil {
		rules, err = policy.Load(home, params.InitializationOptions)
	}
	if err != nil {
		return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "emend cannot start: %v", err)
	}
	s.conn.SetLimit(rules.Limits.MessageBytes)
	s.editor = newEditor(s.conn, traitsOf(&params), home)
	s.listener = bridge.NewListener(rules, s)
	s.limits, s.engine = rules.Limits, pipeline.NewEngine(rules, s.editor, s.listener.Peers())
	s.listen()
	s.updateFolders(foldersOf(&params), nil)
	return &protocol.InitializeResult{Capabilities: s.editor.capabilities(), ServerInfo: s.info()}, nil
}

func (s *server) info() protocol.ServerInfo {
	info := protocol.ServerInfo{Name: "emend"}
	info.Version.Set(s.version)
	return info
}

func (t traits) capabilities() protocol.ServerCapabilities {
	capabilities := protocol.ServerCapabilities{
		PositionEncoding: t.dialect.Encoding,
		TextDocumentSync: &protocol.TextDocumentSyncOptions{
			OpenClose: new(true), Change: new(protocol.TextDocumentSyncKindIncremental),
			// The text of a save is a plain client's way back into sync; a plugin is asked for it.
			Save: &protocol.SaveOptions{IncludeText: new(!t.hasPlugin)},
		},
		Workspace: &protocol.WorkspaceOptions{WorkspaceFolders: &protocol.WorkspaceFoldersServerCapabilities{
			Supported: new(true), ChangeNotifications: protocol.Boolean(true),
		}},
	}
	for _, c := range command.For(command.Agents, command.People) {
		capabilities.ExecuteCommandProvider.Commands = append(capabilities.ExecuteCommandProvider.Commands, commandPrefix+c.Name)
	}
	if t.flushesOnRefresh {
		capabilities.DiagnosticProvider = &protocol.DiagnosticOptions{WorkspaceDiagnostics: true}
	}
	return capabilities
}

// listen opens the socket. Without it the editor's own callers are still served, but the user
// must know that terminal agents cannot see their buffers.
func (s *server) listen() {
	if err := s.listener.Start(); err != nil {
		slog.Error("no socket", "cause", err)
		_ = s.conn.Notify(context.Background(), protocol.MethodWindowShowMessage, &protocol.ShowMessageParams{
			Type: protocol.MessageTypeError, Message: asText("emend: terminal agents cannot reach this editor: " + err.Error()),
		})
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
	rootPath, _ := params.RootPath.Get()                 //nolint:staticcheck // all that a client without workspace folders sends
	root := cmp.Or(string(or(params.RootURI)), rootPath) //nolint:staticcheck // as above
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
	folders := slices.DeleteFunc(slices.Clone(s.folders), func(folder string) bool { return slices.Contains(removed, folder) })
	for _, folder := range added {
		if !slices.Contains(folders, folder) {
			folders = append(folders, folder)
		}
	}
	s.folders = folders
	s.listener.Describe(func(d *bridge.Description) { d.Name, d.Folders = s.editor.Name(), folders })
}
