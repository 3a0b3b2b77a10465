package policy

import (
	"path"
	"slices"
	"strings"

	"emend/edits"
)

// A tier is how strictly a built-in rule protects a file.
type tier int

const (
	ordinary tier = iota
	guarded       // written only after a review
	secret        // neither read nor written
	sealed        // as secret, and `allow` does not lift it
)

// builtIn gives the tier of each kind of file, in lower case: "name" or "parent/name" for a
// file, the same with a final slash for all that a folder holds, and "*.extension". They are
// looked up, not matched, so the length of this list costs a call nothing.
var builtIn = tiers(map[tier]string{
	sealed: `.git .git/ git~1/ .hg/ .svn/ .bzr/ .jj/ .pijul/ .sl/ _darcs/ .emend/`,
	secret: `
		*.jks *.keystore *.bks *.jceks *.p12 *.pfx *.p8 *.pem *.key *.ppk *.kdbx *.keychain *.keychain-db
		id_rsa id_dsa id_ecdsa id_ed25519 id_ecdsa_sk id_ed25519_sk
		.ssh .ssh/ .aws .aws/ .gnupg/ .azure/ .config/gcloud/ .kube/config .docker/config.json gh/hosts.yml
		.netrc _netrc .npmrc .pypirc .pgpass .git-credentials .htpasswd .vault-token
		.cargo/credentials .cargo/credentials.toml .gem/credentials .claude/.credentials.json .codex/auth.json
		local.properties keystore.properties
		gradlew gradlew.bat gradle/wrapper/ gradle-wrapper.jar gradle-wrapper.properties`,
	guarded: `
		makefile gnumakefile cmakelists.txt go.mod package.json pom.xml *.gradle *.gradle.kts cargo.toml pyproject.toml
		.github/workflows/ .github/actions/ .gitea/workflows/ .forgejo/workflows/ .circleci/ .buildkite/ .woodpecker/
		.gitlab-ci.yml .travis.yml .drone.yml .woodpecker.yml .cirrus.yml appveyor.yml .appveyor.yml
		azure-pipelines.yml azure-pipelines.yaml bitbucket-pipelines.yml jenkinsfile
		.husky/ .githooks/ .pre-commit-config.yaml lefthook.yml .envrc
		.vscode/settings.json .vscode/tasks.json .vscode/launch.json .vscode/mcp.json *.code-workspace
		.devcontainer/ .devcontainer.json .idea/ .zed/ .helix/
		.nvim.lua .nvimrc .exrc .vimrc .lazy.lua .dir-locals.el
		.mcp.json .claude.json .claude/settings.json .claude/settings.local.json .claude/hooks/
		.cursor/mcp.json .cursor/hooks.json .codex/config.toml .gemini/settings.json
		opencode.json opencode.jsonc .opencode/plugin/ .opencode/plugins/ .aider.conf.yml`,
})

func tiers(lists map[tier]string) map[string]tier {
	rules := map[string]tier{}
	for level, list := range lists {
		for rule := range strings.FieldsSeq(list) {
			rules[rule] = level
		}
	}
	return rules
}

// tierOf judges a folded, absolute path. The folders above the root count too: a root inside
// .ssh is no less secret.
func tierOf(folded string) tier {
	level := ordinary
	var parent, name string
	for next := range strings.SplitSeq(folded, "/") {
		level = max(level, builtIn[name+"/"], builtIn[parent+"/"+name+"/"])
		parent, name = name, plainName(next)
	}
	// Copies are as secret as their originals, and emend itself makes FILE.bak.
	original, _, _ := strings.Cut(strings.TrimSuffix(name, "~"), ".bak")
	if original != name && tierOfFile(parent, original) >= secret {
		level = max(level, secret)
	}
	return max(level, tierOfFile(parent, name))
}

func tierOfFile(parent, name string) tier {
	if isEnvFile(name) {
		return secret
	}
	last := path.Ext(name)
	lastTwo := path.Ext(strings.TrimSuffix(name, last)) + last
	return max(builtIn[name], builtIn[parent+"/"+name], builtIn["*"+last], builtIn["*"+lastTwo])
}

// isEnvFile accepts .env, .env.local and prod.env, but not their examples.
func isEnvFile(name string) bool {
	if !strings.HasPrefix(name, ".env.") && !strings.HasPrefix(name, ".env-") && !strings.HasSuffix(name, ".env") {
		return false
	}
	words := strings.FieldsFunc(name, func(r rune) bool { return r == '.' || r == '-' || r == '_' })
	return !slices.ContainsFunc(words, func(word string) bool {
		return slices.Contains([]string{"example", "examples", "sample", "template", "tmpl", "tpl", "dist"}, word)
	})
}

// protection judges a file by every name on the route to it, and the strictest verdict holds: a
// link called .env is as secret as a link to .env.
func (p *Policy) protection(scope Scope, found route, filePath string) (isGuarded bool, _ *edits.Failure) {
	refuse := func(reason string) *edits.Failure {
		return edits.Fail(edits.ProtectedPath, "%s is protected: %s", filePath, reason)
	}
	target := fold(found.path)
	var names []string
	for _, alias := range found.aliases {
		names = append(names, fold(alias))
	}
	// The caller's own spelling comes first, so that its refusal does not depend on the disk.
	for _, name := range append(names, target) {
		level := tierOf(name)
		switch {
		case level == sealed || p.owns(name):
			return false, refuse("emend never reads or writes version-control data, or its own settings and history")
		case p.protect.match(scope, name):
			return false, refuse(`it matches the user's "protect" setting`)
		case level == ordinary || p.allow.match(scope, name) || p.allow.match(scope, target):
		case level == secret:
			return false, refuse("files of its kind hold secrets or bootstrap the build, so emend neither reads nor writes them").
				Hint("Ask the user to make the change. " + p.howToAllow("a glob for it"))
		default:
			isGuarded = true
		}
	}
	return isGuarded, nil
}

func (p *Policy) owns(folded string) bool {
	return slices.ContainsFunc(p.own, func(own string) bool {
		_, ok := under(own, folded, "/")
		return ok
	})
}

func (p *Policy) howToAllow(glob string) string {
	return "The user can lift this by adding " + glob + ` to "allow" in ` + p.configPath() + " or in the editor's emend settings."
}
