package agents

// This file runs an agent's own interface on a terminal, where a user can deny and interrupt.

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"emend/e2e/harness"
)

// A Conversation is Claude Code or Codex on a terminal. It asks before it runs rm, and before nothing else.
type Conversation struct {
	*harness.Terminal
	model *model

	mu    sync.Mutex
	steps []Step // that the model has yet to take
}

var interactive = map[string]func(modelURL, root string) launch{"claude": converseClaude, "codex": converseCodex}

func converseClaude(url, root string) launch {
	state := object{
		"hasCompletedOnboarding": true, "customApiKeyResponses": object{"approved": []string{key}},
		"projects": object{root: object{"hasTrustDialogAccepted": true}},
	}
	settings := object{"permissions": object{"allow": []string{"Bash"}, "ask": []string{"Bash(rm:*)"}}}
	return launch{
		arguments: []string{"--permission-mode", "acceptEdits"},
		// A request for a suggestion offers tools, and would take the next prompt's step.
		environment: append(claudeEnvironment(url), "CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION=false"),
		files:       map[string]string{".claude.json": encode(state), ".claude/settings.json": encode(settings)},
	}
}

func converseCodex(url, root string) launch {
	// Its sandbox would not let a turn commit.
	arguments := codexFlags(url, `sandbox_mode="danger-full-access"`, `approval_policy="on-request"`,
		fmt.Sprintf(`projects={%q={trust_level="trusted"}}`, root))
	return launch{
		arguments:   arguments,
		environment: []string{"MODEL_KEY=" + key},
		files:       map[string]string{".codex/rules/own.rules": `prefix_rule(pattern=["rm"], decision="prompt")`},
	}
}

// Converse starts an agent. `emend setup` for it must come first, and the caller must close the conversation.
func Converse(w *harness.Workspace, agent string) (*Conversation, error) {
	start, ok := interactive[agent]
	if !ok {
		return nil, fmt.Errorf("there is no conversation with %q", agent)
	}
	program, environment, err := locate(w, agent)
	if err != nil {
		return nil, err
	}
	c := new(Conversation)
	c.model = startModel(func(int) *toolCall {
		c.mu.Lock()
		defer c.mu.Unlock()
		if len(c.steps) == 0 {
			return nil
		}
		call := profiles[agent].spell(w, c.steps[0])
		c.steps = c.steps[1:]
		return &call
	})
	launch := start(c.model.URL, w.Root)
	err = launch.writeFiles(w)
	if err == nil {
		line := slices.Concat([]string{"-i"}, environment, launch.environment, []string{program}, launch.arguments)
		c.Terminal, err = w.StartTerminal("env", line...)
	}
	if err != nil {
		c.model.Close()
		return nil, err
	}
	return c, nil
}

// Enter types a line, such as a slash command.
func (c *Conversation) Enter(text string) error {
	if err := c.Paste(text); err != nil {
		return err
	}
	_, err := c.Await(text)
	return errors.Join(err, c.Keys("Enter"))
}

// Prompt sends a prompt, and returns once the model has begun to answer with the steps.
func (c *Conversation) Prompt(text string, steps ...Step) error {
	c.mu.Lock()
	c.steps = steps
	c.mu.Unlock()
	err := c.Enter(text)
	// Codex drops an Enter that comes while it starts a conversation, and does not show when it has done so.
	again := time.NewTicker(time.Second)
	defer again.Stop()
	if !harness.Until(func() bool {
		c.mu.Lock()
		defer c.mu.Unlock()
		if err != nil || len(c.steps) < len(steps) {
			return true
		}
		select {
		case <-again.C:
			err = c.Keys("Enter")
		default:
		}
		return false
	}) {
		return fmt.Errorf("the model never got %q", text)
	}
	return err
}

// AwaitReply returns once the screen has a phrase below a prompt, and the agent is no longer at work.
func (c *Conversation) AwaitReply(prompt, phrase string) error {
	var screen string
	var err error
	if !harness.Until(func() bool {
		screen, err = c.Screen()
		_, reply, _ := strings.Cut(screen, prompt)
		return err != nil || strings.Contains(reply, phrase) && !strings.Contains(reply, "esc to interrupt")
	}) {
		return fmt.Errorf("%q was never answered with %q:\n%s", prompt, phrase, screen)
	}
	return err
}

// Close has the agent quit, since it writes to its home folder as it does, and stops the model.
func (c *Conversation) Close() error {
	defer c.model.Close()
	if err := c.Enter("/exit"); err != nil {
		return err
	}
	_, err := c.Await("exit status")
	return err
}
