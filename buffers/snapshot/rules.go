package snapshot

import (
	"bytes"
	"context"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"github.com/git-pkgs/gitignore"
	"github.com/zeebo/xxh3"

	"emend/buffers/git"
)

// withoutGit is ignored outside any repository, where nobody has had a reason to write a .gitignore.
const withoutGit = `
node_modules/
bower_components/
.pnpm-store/
.next/
.nuxt/
.svelte-kit/
.turbo/
.parcel-cache/
.venv/
venv/
__pycache__/
.tox/
.nox/
.mypy_cache/
.pytest_cache/
.ruff_cache/
.ipynb_checkpoints/
.gradle/
.terraform/
.dart_tool/
.direnv/
.cache/
.DS_Store
`

const maxIgnoreFileBytes = 100 << 20 // as in git

// A scope is all that decides how the names in one folder are judged.
type scope struct {
	options    *Options
	path       string
	class      Class // the folder's own, which its names inherit
	ignored    bool  // likewise
	patterns   *patterns
	repository *repository // nil outside any
}

// patterns are those of one ignore file, and through their parent all that they override.
type patterns struct {
	parent *patterns
	folder string
	text   string
	hash   uint64 // of them all, and of Options.Rules

	compile sync.Once
	matcher *gitignore.Matcher
}

func rootScope(options *Options) scope {
	s := scope{options: options}
	s.addPatterns(withoutGit)
	return s
}

// below returns the scope of a folder in this one, as far as it does not depend on what that holds.
func (s scope) below(folder *entry) scope {
	s.path += folder.name
	s.class = folder.class
	s.ignored = folder.ignored
	return s
}

// readRepository starts afresh if the folder is the top of a repository, where no outer pattern holds.
func (s *scope) readRepository(ctx context.Context) (isTop bool, err error) {
	found := git.At(s.options.absolute(s.path))
	if found == nil {
		return false, nil
	}
	s.repository, err = newRepository(ctx, found, s.path)
	if err != nil {
		return false, err
	}
	s.ignored = false
	s.patterns = nil
	s.addPatterns(s.repository.excludes.Patterns)
	return true, nil
}

// readIgnoreFile adds the folder's .gitignore. As in git, one that is a link or cannot be read says nothing.
func (s *scope) readIgnoreFile() {
	text, err := readFile(s.options.absolute(s.path+".gitignore"), maxIgnoreFileBytes, new(bytes.Buffer))
	if err == nil {
		s.addPatterns(string(text))
	}
}

func (s *scope) addPatterns(text string) {
	seed := xxh3.HashString(s.options.Rules + strconv.FormatBool(s.repository != nil) + s.repository.fold("A"))
	if s.patterns != nil {
		seed = s.patterns.hash
	}
	s.patterns = &patterns{
		parent: s.patterns,
		folder: s.repository.fold(strings.TrimSuffix(s.path, "/")),
		text:   s.repository.fold(text),
		hash:   xxh3.HashStringSeed(s.path+"\x00"+text, seed),
	}
}

func (p *patterns) match(path string) bool {
	p.compile.Do(func() {
		p.matcher = gitignore.New("")
		p.addTo(p.matcher)
	})
	return p.matcher.Match(path)
}

func (p *patterns) addTo(matcher *gitignore.Matcher) {
	if p.parent != nil {
		p.parent.addTo(matcher)
	}
	matcher.AddPatterns([]byte(p.text), p.folder)
}

// judge sets an entry's class, and whether it is ignored.
func (s *scope) judge(e *entry) {
	e.class = s.classOf(e)
	e.ignored = s.ignored || s.patterns.match(s.repository.fold(s.path+e.name))
}

func (s *scope) classOf(e *entry) Class {
	absolute := s.options.absolute(s.path + e.name)
	switch {
	case strings.TrimSuffix(e.name, "/") == ".git", isTemporary(e.name), absolute == s.options.Folder:
		return Hidden
	case e.isFolder():
		return max(s.class, s.options.Judge(absolute+separator))
	}
	return max(s.class, s.options.Judge(absolute))
}

// isTemporary reports whether emend makes such a file on its way to replacing another.
func isTemporary(name string) bool {
	matched, _ := filepath.Match(".emend-*.tmp*", name)
	return matched
}
