// Package policy decides what a caller may touch and which calls a person must see first: the
// user's settings, the roots, the protected paths and the review rules.
package policy

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"

	"emend/edits"
)

// Limits bound one call. Past any of them the call is refused with LIMIT_EXCEEDED.
type Limits struct {
	FileBytes    int64 `json:"file_bytes"`
	MessageBytes int64 `json:"message_bytes"`
	Edits        int   `json:"edits"`
	Files        int   `json:"files"`
}

// Settings are what the user may configure; docs/safety.md describes each.
type Settings struct {
	Review  string   `json:"review"`
	Protect []string `json:"protect"`
	Allow   []string `json:"allow"`
	Limits  Limits   `json:"limits"`
	Trace   bool     `json:"trace"`

	SaveOnPrompt bool `json:"save_on_prompt"`
}

const (
	reviewDefault = "default"
	reviewAlways  = "always"
)

// A Policy applies the user's settings. It never changes, so goroutines may share it.
type Policy struct {
	Settings
	Home string

	own            []string // emend's own folder and settings file, folded
	protect, allow globs
}

// Home returns the folder of emend's settings, sockets and history. It need not exist.
func Home() (string, error) {
	home := os.Getenv("EMEND_HOME")
	if home == "" {
		user, err := os.UserHomeDir()
		if err != nil {
			return "", edits.Fail(edits.ValidationFailed, "cannot find the home folder (%w); set EMEND_HOME", err)
		}
		home = filepath.Join(user, ".emend")
	}
	// A relative one would differ between the editor and the agent, and lie in the workspace.
	if !filepath.IsAbs(home) {
		return "", edits.Fail(edits.ValidationFailed,
			"emend's folder must be an absolute path, not %q; set EMEND_HOME to one", home)
	}
	return filepath.Clean(home), nil
}

// Load reads config.json in home, if there is one, and lays the editor's options over it.
func Load(home string, initializationOptions []byte) (*Policy, error) {
	p := &Policy{Home: home, Settings: Settings{
		Review: reviewDefault,
		Limits: Limits{FileBytes: 64 << 20, MessageBytes: 128 << 20, Edits: 10_000, Files: 2_000},
	}}
	config, err := os.ReadFile(p.configPath())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, edits.Fail(edits.ValidationFailed, "cannot read the settings: %w", err)
	}
	if err := p.overlay(bytes.TrimPrefix(config, []byte("\uFEFF"))); err != nil {
		return nil, edits.Fail(edits.ValidationFailed, "%s: %w", p.configPath(), err)
	}
	if err := p.overlay(initializationOptions); err != nil {
		return nil, edits.Fail(edits.ValidationFailed, "initializationOptions: %w", err)
	}
	// The settings file may be a link into a repository of dotfiles, which may be a workspace.
	for _, path := range []string{home, p.configPath()} {
		canonical, err := Canonical(path)
		if err != nil {
			return nil, err
		}
		p.own = append(p.own, fold(canonical))
	}
	return p, nil
}

func (p *Policy) configPath() string { return filepath.Join(p.Home, "config.json") }

// overlay applies one source of settings. Lists add up; any other value replaces the earlier one.
func (p *Policy) overlay(source []byte) error {
	var given struct {
		Review  *string  `json:"review"`
		Protect []string `json:"protect"`
		Allow   []string `json:"allow"`
		Limits  *Limits  `json:"limits"`
		Trace   *bool    `json:"trace"`

		SaveOnPrompt *bool `json:"save_on_prompt"`
	}
	given.Limits = &p.Limits
	if isEmpty(source) {
		return nil
	}
	limits := json.UnmarshalFunc(func(value []byte, limits *Limits) error {
		if isEmpty(value) {
			return nil
		}
		return decode(value, limits, "file_bytes, message_bytes, edits and files")
	})
	const known = "review, protect, allow, limits, trace and save_on_prompt"
	if err := decode(source, &given, known, json.WithUnmarshalers(limits)); err != nil {
		return err
	}
	if given.Review != nil {
		p.Review = *given.Review
	}
	if given.Trace != nil {
		p.Trace = *given.Trace
	}
	if given.SaveOnPrompt != nil {
		p.SaveOnPrompt = *given.SaveOnPrompt
	}
	p.Protect = append(p.Protect, given.Protect...)
	p.Allow = append(p.Allow, given.Allow...)
	return errors.Join(p.validate(), p.protect.add("protect", given.Protect), p.allow.add("allow", given.Allow))
}

// isEmpty accepts [] too, because that is how Lua encodes an empty table.
func isEmpty(source []byte) bool {
	source = bytes.TrimSpace(source)
	return len(source) == 0 || string(source) == "[]"
}

// decode reads a JSON object strictly, and words its errors for the person who wrote it.
func decode(source []byte, into any, known string, options ...json.Options) error {
	options = append(options, json.RejectUnknownMembers(true), json.MatchCaseInsensitiveNames(true))
	err := json.Unmarshal(source, into, options...)
	if failure, ok := errors.AsType[*edits.Failure](err); ok {
		return failure
	}
	wrong, ok := errors.AsType[*json.SemanticError](err)
	switch {
	case !ok && err != nil:
		return edits.Fail(edits.ValidationFailed,
			"it is not valid JSON, which has no comments or trailing commas: %w", err)
	case !ok:
		return nil
	case errors.Is(err, json.ErrUnknownName):
		return edits.Fail(edits.ValidationFailed,
			"unknown setting %q; the known ones are %s", wrong.JSONPointer.LastToken(), known)
	case wrong.JSONPointer == "":
		return edits.Fail(edits.ValidationFailed, "expected an object with any of %s", known)
	}
	return edits.Fail(edits.ValidationFailed, "setting %q must be of type %v", wrong.JSONPointer[1:], wrong.GoType)
}

func (s *Settings) validate() error {
	if s.Review != reviewDefault && s.Review != reviewAlways {
		return fmt.Errorf(`setting "review" must be %q or %q, not %q`, reviewDefault, reviewAlways, s.Review)
	}
	limits := s.Limits
	if min(limits.FileBytes, limits.MessageBytes, int64(limits.Edits), int64(limits.Files)) < 1 {
		return errors.New(`each of the "limits" must be 1 or more`)
	}
	return nil
}
