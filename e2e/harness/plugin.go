package harness

// This file is the fake editor's plugin: the shortest whole implementation of docs/protocol.md.

import (
	"crypto/sha256"
	"encoding/hex"
)

// abilities is all that a plugin can declare.
var abilities = []string{"load", "reload", "save", "follow", "merge", "diagnostics", "review", "changes", "focus"}

// pluginParams holds the parameters of every plugin request but the review.
type pluginParams struct {
	Documents []struct {
		Document
		Load   bool   `json:"load"`
		Reload bool   `json:"reload"`
		Resend bool   `json:"resend"`
		Hash   string `json:"hash"`
	} `json:"documents"`
	URIs    []string `json:"uris"`
	Watch   bool     `json:"watch"`
	Changes []struct {
		Document
		Kind   string `json:"kind"`
		NewURI string `json:"newUri"`
		Hash   string `json:"hash"`
		Open   bool   `json:"open"`
	} `json:"changes"`
}

func (e *Editor) installPlugin() {
	for method, serve := range map[string]func(pluginParams) []Args{
		"emend/sync": e.sync, "emend/save": e.save, "emend/diagnostics": e.diagnostics, "emend/follow": e.follow,
		"emend/merged": e.merged,
	} {
		e.On(method, func(request *Message) (any, error) {
			var params pluginParams
			if err := request.Decode(&params); err != nil {
				return nil, err
			}
			e.mu.Lock()
			defer e.mu.Unlock()
			return Args{"documents": serve(params)}, nil
		})
	}
	e.On("emend/active", Answer(nil, nil))
	e.On("emend/review", func(request *Message) (any, error) {
		var review Review
		if err := request.Decode(&review); err != nil {
			return nil, err
		}
		return e.review(review), nil
	})
}

func (e *Editor) sync(params pluginParams) (answers []Args) {
	for _, document := range params.Documents {
		path := pathOf(document.URI)
		b := e.buffers[path]
		if b == nil && document.Load {
			text, _ := e.load(path)
			b = e.open(path, text)
		}
		if b == nil {
			continue
		}
		if document.Reload && !b.dirty() {
			b.reload()
		}
		if document.Resend {
			b.resend()
		}
		b.flush()
		answers = append(answers, Args{
			"uri": document.URI, "version": b.version, "length": b.length, "dirty": b.dirty(), "readOnly": b.readOnly,
		})
	}
	return answers
}

func (e *Editor) save(params pluginParams) (answers []Args) {
	for _, document := range params.Documents {
		answer := Args{"uri": document.URI, "saved": true}
		if reason := e.saveAt(document.Document); reason != "" {
			answer["saved"], answer["reason"] = false, reason
		}
		answers = append(answers, answer)
	}
	return answers
}

// saveAt returns the reason why it did not save, if there is one.
func (e *Editor) saveAt(document Document) string {
	b := e.buffers[pathOf(document.URI)]
	if b == nil || !b.isAt(document.Version) {
		return "the buffer has changed"
	}
	if b.saveWouldAsk() {
		return "the file has changed on disk"
	}
	if e.options.Format != nil {
		b.rewrite(e.options.Format(b.text))
	}
	if err := b.save(); err != nil {
		return err.Error()
	}
	return ""
}

func (e *Editor) merged(params pluginParams) []Args {
	for _, document := range params.Documents {
		if b := e.buffers[pathOf(document.URI)]; b != nil {
			b.mergedHash = document.Hash
		}
	}
	return nil
}

func hashOf(bytes string) string {
	hash := sha256.Sum256([]byte(bytes))
	return hex.EncodeToString(hash[:])
}

func (e *Editor) diagnostics(params pluginParams) (answers []Args) {
	e.watchesDiagnostics = params.Watch
	for _, uri := range params.URIs {
		b := e.buffers[pathOf(uri)]
		answer := Args{"uri": uri, "checked": b != nil && e.options.Diagnose != nil}
		if answer["checked"] == true {
			answer["diagnostics"] = e.options.Diagnose(b.text)
		}
		answers = append(answers, answer)
	}
	return answers
}

func (e *Editor) follow(params pluginParams) []Args {
	for _, change := range params.Changes {
		path, newPath := pathOf(change.URI), pathOf(change.NewURI)
		b := e.buffers[path]
		switch {
		case b == nil && change.Open:
			text, _ := e.load(path)
			e.open(path, text)
		case b == nil:
		case change.Kind == "create":
			if !b.dirty() {
				b.reload()
			}
		case change.Kind == "move" && b.dirty() && change.Hash != "":
			b.close()
			e.open(newPath, b.text).mergedHash = change.Hash
		case !b.dirty() || b.isAt(change.Version):
			b.close()
			if change.Kind == "move" && e.buffers[newPath] == nil {
				text, _ := e.load(newPath)
				e.open(newPath, text)
			}
		}
	}
	return nil
}

// Focus tells the server that the user is in this editor now.
func (e *Editor) Focus() { e.Notify("emend/didFocus", Args{}) }

// Suspend tells the server that the user has pressed Ctrl+Z.
func (e *Editor) Suspend() { e.Notify("emend/didBlur", Args{"suspended": true}) }

// Changes returns the list that the server pushed last.
func (e *Editor) Changes() []ChangedFile {
	var params struct {
		Files []ChangedFile `json:"files"`
	}
	if pushed := e.Received("emend/changes"); len(pushed) > 0 {
		pushed[len(pushed)-1].mustDecode(&params)
	}
	return params.Files
}
