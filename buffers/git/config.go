package git

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A format is how a repository stores its objects and refs.
type format struct{ sha256, reftable bool }

func (r *Repository) readFormat() format {
	settings := config{values: map[string]string{}}
	settings.read(filepath.Join(r.common, "config"), maxIncludeDepth, false) // git follows no include for these
	return format{
		sha256:   settings.values["extensions.objectformat"] == "sha256",
		reftable: settings.values["extensions.refstorage"] == "reftable",
	}
}

// Excludes are the ignore rules that hold in a whole working tree, besides its .gitignore files.
type Excludes struct {
	Patterns   string // in the syntax of .gitignore: those of core.excludesFile, then those of info/exclude
	IgnoreCase bool
}

// Excludes starts git only if a conditional include has a say in them.
func (r *Repository) Excludes(ctx context.Context) (Excludes, error) {
	home, _ := os.UserHomeDir() // without one, the user's files are simply not found
	userFolder := filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git")
	settings := config{values: map[string]string{"core.excludesfile": filepath.Join(userFolder, "ignore")}}
	for _, path := range []string{
		"/etc/gitconfig", filepath.Join(userFolder, "config"), filepath.Join(home, ".gitconfig"),
		filepath.Join(r.common, "config"), filepath.Join(r.private, "config.worktree"),
	} {
		settings.read(path, 0, false)
	}
	for _, key := range []string{"core.excludesfile", "core.ignorecase"} {
		if !slices.Contains(settings.conditional, key) {
			continue
		}
		value, err := r.lookUp(ctx, "config", "--get", key)
		if err != nil {
			return Excludes{}, err
		}
		settings.values[key] = cmp.Or(value, settings.values[key])
	}
	// As in git, a file that cannot be read has no rules.
	users, _ := readFrom(resolve(r.Root, expandHome(settings.values["core.excludesfile"])), 0)
	own, _ := readFrom(filepath.Join(r.common, "info", "exclude"), 0)
	ignoreCase := strings.ToLower(settings.values["core.ignorecase"])
	return Excludes{
		Patterns:   users + "\n" + strings.TrimPrefix(own, byteOrderMark),
		IgnoreCase: slices.Contains([]string{"true", "yes", "on", "1"}, ignoreCase),
	}, nil
}

const (
	maxIncludeDepth = 10 // as in git
	byteOrderMark   = "\ufeff"
)

// A config holds the settings of git's configuration files, by their names in lower case.
type config struct {
	values      map[string]string
	conditional []string // the names that a file under includeIf sets; only git can say whether it applies
}

func (c *config) read(path string, depth int, conditional bool) {
	text, _ := readFrom(path, 0)
	text = strings.ReplaceAll(strings.TrimPrefix(text, byteOrderMark), "\r\n", "\n")
	section := ""
	for line := range strings.Lines(strings.ReplaceAll(text, "\\\n", "")) {
		line = strings.TrimSpace(line)
		if header, isHeader := strings.CutPrefix(line, "["); isHeader {
			section, line, _ = strings.Cut(header, "]")
		}
		name, value, hasValue := strings.Cut(line, "=")
		key := strings.ToLower(section + "." + unquote(name))
		value = unquote(value)
		if !hasValue {
			value = "true"
		}
		includesIf := strings.HasPrefix(key, "includeif ") && strings.HasSuffix(key, ".path")
		switch {
		case key == "include.path" || includesIf:
			if depth < maxIncludeDepth {
				c.read(resolve(filepath.Dir(path), expandHome(value)), depth+1, conditional || includesIf)
			}
		case conditional:
			c.conditional = append(c.conditional, key)
		default:
			c.values[key] = value
		}
	}
}

// unquote returns a value without its quotes, its escapes and its comment.
func unquote(text string) string {
	var value strings.Builder
	quoted := false
	for i := 0; i < len(text); i++ {
		switch {
		case text[i] == '"':
			quoted = !quoted
		case text[i] == '\\' && i+1 < len(text):
			i++
			value.WriteByte(text[i])
		case !quoted && (text[i] == '#' || text[i] == ';'):
			return strings.TrimSpace(value.String())
		default:
			value.WriteByte(text[i])
		}
	}
	return strings.TrimSpace(value.String())
}

func expandHome(path string) string {
	rest, inHome := strings.CutPrefix(path, "~/")
	if !inHome {
		return path
	}
	home, _ := os.UserHomeDir()
	return filepath.Join(home, rest)
}
