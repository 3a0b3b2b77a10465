package harness

import (
	"crypto/sha256"
	"encoding/hex"
)

// pluginParams holds the parameters of every plugin request but the review.
type pluginParams struct {
	Documents []struct {
		Document
		Load   bool `json:"load"`
		Resend bool `json:"resend"`
	} `json:"documents"`
	URIs    []string `json:"uris"`
	Changes []struct {
		Document
		Kind   string `json:"kind"`
		NewURI string `json:"newUri"`
	} `json:"changes"`
}

func (e *Editor) installPlugin() {
	for method, serve := range map[string]func(pluginParams) []Args{
		"emend/sync": e.sync, "emend/save": e.save, "emend/diagnostics": e.diagnostics, "emend/follow": e.follow,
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
		onDisk, exists := e.load(path)
		b := e.buffers[path]
		if b == nil && document.Load {
			b = e.open(path, onDisk)
		}
		if b == nil {
			continue
		}
		if exists && b.text == b.onDisk {
			b.rewrite(onDisk)
			b.onDisk = onDisk
		}
		if document.Resend {
			b.resend()
		}
		b.flush()
		hash := sha256.Sum256([]byte(b.text))
		answers = append(answers, Args{
			"uri": document.URI, "version": b.version, "hash": hex.EncodeToString(hash[:]),
			"dirty": b.text != b.onDisk, "readOnly": b.readOnly,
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
	if b == nil || document.Version == nil || *document.Version != b.version {
		return "the buffer has changed"
	}
	if onDisk, _ := e.load(b.Path); onDisk != b.onDisk {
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

func (e *Editor) diagnostics(params pluginParams) (answers []Args) {
	for _, uri := range params.URIs {
		var found []Diagnostic
		if b := e.buffers[pathOf(uri)]; b != nil && e.options.Diagnose != nil {
			found = e.options.Diagnose(b.text)
		}
		answers = append(answers, Args{"uri": uri, "diagnostics": found})
	}
	return answers
}

func (e *Editor) follow(params pluginParams) []Args {
	for _, change := range params.Changes {
		b := e.buffers[pathOf(change.URI)]
		if b == nil || change.Kind == "create" {
			continue
		}
		if b.text == b.onDisk || change.Version != nil && *change.Version == b.version {
			b.close()
		}
		if path := pathOf(change.NewURI); change.Kind == "move" && e.buffers[path] == nil {
			text, _ := e.load(path)
			e.open(path, text)
		}
	}
	return nil
}
