package upgrade

import (
	"cmp"

	"emend/buffers/history"
)

// withPrompts returns the prompt that starts each turn, and the ids for the index with those of the prompts in place.
func (c *converter) withPrompts(steps []*step) (ids []string, prompts []history.Entry) {
	// Format 2 knew the prompt only of each conversation's last turn.
	known := map[string]string{}
	for record, err := range c.List("agent-turn", "") {
		var turn struct{ ID, Prompt string }
		if err == nil && record.Decode(&turn) == nil {
			known[turn.ID] = turn.Prompt
		}
	}
	hasPrompt := map[string]bool{"": true}
	for _, s := range steps {
		if !hasPrompt[s.Turn] {
			hasPrompt[s.Turn] = true
			id := history.IDBefore(s.ID)
			ids = append(ids, id)
			prompts = append(prompts, history.Entry{
				ID: id, Time: s.Time, Command: history.Prompt, Turn: s.Turn, Project: s.Project,
				Caller: s.Caller, Agent: s.Agent, Explanation: cmp.Or(known[s.Turn], s.Explanation),
			})
		}
		if s.isListed() {
			ids = append(ids, s.ID)
		}
	}
	return ids, prompts
}
