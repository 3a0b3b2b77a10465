package command

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
)

// A FileRule is one of an agent host's own rules about files, in a form that every host's can take.
type FileRule struct {
	Pattern string // a regular expression for a canonical path, with slashes
	Format  string // if set, Pattern is matched against this, with the path in place of its %s
	Allow   bool
}

// FileRules are rules of which the last one that matches decides. If none does, the file is allowed.
type FileRules []FileRule

// Denies reports whether the rules of the caller's host keep it from a file.
func (c Caller) Denies(path string) bool {
	return slices.ContainsFunc(c.Rules, func(rules FileRules) bool { return rules.deny(filepath.ToSlash(path)) })
}

func (rules FileRules) deny(path string) bool {
	for _, rule := range slices.Backward(rules) {
		if rule.matches(path) {
			return !rule.Allow
		}
	}
	return false
}

// compiledPatterns keeps a call on many files from compiling each pattern for each of them.
var compiledPatterns sync.Map

func (rule FileRule) matches(path string) bool {
	pattern, ok := compiledPatterns.Load(rule.Pattern)
	if !ok {
		compiled, err := regexp.Compile(rule.Pattern)
		if err != nil {
			return !rule.Allow // in doubt, the file is denied
		}
		pattern, _ = compiledPatterns.LoadOrStore(rule.Pattern, compiled)
	}
	if rule.Format != "" {
		path = fmt.Sprintf(rule.Format, path)
	}
	return pattern.(*regexp.Regexp).MatchString(path)
}
