package agents

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
)

type object = map[string]any

// A toolCall is what the model answers with. Codex's model calls tools from a script.
type toolCall struct {
	name      string
	arguments object
	script    string
}

// A model answers each request that offers tools with its next call, and when it has none with a last word.
type model struct {
	*httptest.Server
	next func(index int) *toolCall

	mu    sync.Mutex
	shown [][]string // every string of each such request
}

func startModel(next func(index int) *toolCall) *model {
	m := &model{next: next}
	m.Server = httptest.NewServer(m)
	return m
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request object
	body, _ := io.ReadAll(r.Body) // a cut body is not JSON either
	if r.Method != http.MethodPost || json.Unmarshal(body, &request) != nil {
		http.NotFound(w, r)
		return
	}
	path := r.URL.Path
	var whole object
	switch {
	case strings.HasSuffix(path, "/count_tokens") || strings.HasSuffix(path, ":countTokens"):
		whole = object{"input_tokens": 1, "totalTokens": 1}
	case strings.HasSuffix(path, ":generateContent"): // Gemini CLI's questions on the side
		whole = geminiCandidate(object{"text": "{}"})
	}
	if whole != nil {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, encode(whole))
		return
	}

	var call *toolCall
	id := "aside"
	if offersTools(request) && !wantsJSON(request) { // the others ask for a title or a summary
		m.mu.Lock()
		index := len(m.shown)
		m.shown = append(m.shown, stringsOf(request))
		m.mu.Unlock()
		call, id = m.next(index), fmt.Sprint("call", index)
	}
	stream := geminiStream
	switch {
	case strings.HasSuffix(path, "/messages"):
		stream = messagesStream
	case strings.HasSuffix(path, "/responses"):
		stream = responsesStream
	case strings.HasSuffix(path, "/completions"):
		stream = completionsStream
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range stream(id, call) {
		if name, ok := event["type"]; ok {
			fmt.Fprintf(w, "event: %s\n", name)
		}
		fmt.Fprintf(w, "data: %s\n\n", encode(event))
	}
}

// offersTools looks among the input too, where Codex lists them.
func offersTools(request object) bool {
	input, _ := request["input"].([]any)
	return slices.ContainsFunc(append(input, request), func(item any) bool {
		fields, _ := item.(object)
		tools, _ := fields["tools"].([]any)
		return len(tools) > 0
	})
}

// wantsJSON tells Codex's request for a title, which offers tools too.
func wantsJSON(request object) bool {
	text, _ := request["text"].(object)
	return text["format"] != nil
}

func stringsOf(value any) (all []string) {
	switch value := value.(type) {
	case string:
		return []string{value}
	case []any:
		for _, item := range value {
			all = append(all, stringsOf(item)...)
		}
	case object:
		for _, item := range value {
			all = append(all, stringsOf(item)...)
		}
	}
	return all
}

// news returns, for each request, the text that the one before it did not have.
func (m *model) news() (texts []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	earlier := map[string]int{}
	for _, request := range m.shown {
		var text strings.Builder
		counts := map[string]int{}
		for _, part := range request {
			if counts[part]++; counts[part] > earlier[part] {
				text.WriteString(part + "\n")
			}
		}
		texts, earlier = append(texts, text.String()), counts
	}
	return texts
}

func encode(value any) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(data)
}

const lastWord = "Finished."

// messagesStream is Anthropic's Messages API.
func messagesStream(id string, call *toolCall) []object {
	start, delta := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": lastWord}
	reason := "end_turn"
	if call != nil {
		start = object{"type": "tool_use", "id": id, "name": call.name, "input": object{}}
		delta, reason = object{"type": "input_json_delta", "partial_json": encode(call.arguments)}, "tool_use"
	}
	usage := object{"input_tokens": 1, "output_tokens": 1}
	message := object{
		"id": id, "type": "message", "role": "assistant", "model": "m", "content": []any{}, "usage": usage,
	}
	return []object{
		{"type": "message_start", "message": message},
		{"type": "content_block_start", "index": 0, "content_block": start},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": object{"stop_reason": reason}, "usage": usage},
		{"type": "message_stop"},
	}
}

// responsesStream is OpenAI's Responses API.
func responsesStream(id string, call *toolCall) []object {
	content := []object{{"type": "output_text", "text": lastWord}}
	item := object{"type": "message", "role": "assistant", "content": content}
	if call != nil {
		item = object{"type": "custom_tool_call", "call_id": id, "name": call.name, "input": call.script}
	}
	return []object{
		{"type": "response.created", "response": object{"id": id}},
		{"type": "response.output_item.done", "item": item},
		{"type": "response.completed", "response": object{"id": id}},
	}
}

// completionsStream is OpenAI's Chat Completions API.
func completionsStream(id string, call *toolCall) []object {
	choice := object{"index": 0, "delta": object{"role": "assistant", "content": lastWord}, "finish_reason": "stop"}
	if call != nil {
		function := object{"name": call.name, "arguments": encode(call.arguments)}
		calls := []object{{"index": 0, "id": id, "type": "function", "function": function}}
		choice["delta"], choice["finish_reason"] = object{"role": "assistant", "tool_calls": calls}, "tool_calls"
	}
	return []object{{"id": id, "choices": []object{choice}}}
}

// geminiStream is Google's streamGenerateContent.
func geminiStream(_ string, call *toolCall) []object {
	if call == nil {
		return []object{geminiCandidate(object{"text": lastWord})}
	}
	return []object{geminiCandidate(object{"functionCall": object{"name": call.name, "args": call.arguments}})}
}

func geminiCandidate(part object) object {
	content := object{"role": "model", "parts": []object{part}}
	return object{"candidates": []object{{"content": content, "finishReason": "STOP"}}}
}
