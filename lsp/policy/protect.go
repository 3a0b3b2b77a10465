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
		*.tfstate terraform.tfstate.d/ .terraformrc terraform.rc *.tfrc.json
		.ssh .ssh/ .aws .aws/ .gnupg/ .azure/ .config/gcloud/ .kube/config .docker/config.json gh/hosts.yml
		.netrc _netrc .npmrc .pypirc .pgpass .git-credentials .htpasswd .vault-token
		.cargo/credentials .cargo/credentials.toml .gem/credentials .claude/.credentials.json .codex/auth.json
		.gemini/oauth_creds.json opencode/auth.json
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
		.mcp.json .claude.json .cursor/mcp.json .cursor/hooks.json .cursor/hooks/ .cursor/skills/
		.github/hooks/ .github/skills/ .github/agents/ .agents/skills/ .agents/plugins/ .config/opencode/
		opencode.json opencode.jsonc .aider.conf.yml`,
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

// An agent's folder holds its hooks, tools, skills and policies under ever new names, so all of it is guarded but
// for the folders in which the agent does ordinary work.
var (
	agentFolders = []string{".claude", ".codex", ".gemini", ".opencode"}
	workFolders  = []string{"worktrees", "worktree", "plans"}
)

// tierOf judges a folded, absolute path. The folders above the root count too: a root inside
// .ssh is no less secret.
func tierOf(folded string) tier {
	level := ordinary
	var parent, name string
	for next := range strings.SplitSeq(folded, "/") {
		level = max(level, builtIn[name+"/"], builtIn[parent+"/"+name+"/"])
		parent, name = name, plainName(next)
		if slices.Contains(agentFolders, parent) && !slices.Contains(workFolders, name) {
			level = max(level, guarded)
		}
	}
	// Copies are as secret as their originals, and emend itself makes FILE.bak.
	for original := originalOf(name); original != ""; original = originalOf(original) {
		if tierOfFile(parent, original) >= secret {
			level = max(level, secret)
		}
	}
	return max(level, tierOfFile(parent, name))
}

// copyWords mark a copy at the end of a name, as a number or a date does.
var copyWords = strings.Fields("bak bk bkp backup old orig original save saved copy prev previous new tmp swp")

// originalOf returns the name that a copy's name was made from, or "".
func originalOf(name string) string {
	if original, isCopy := strings.CutSuffix(name, "~"); isCopy {
		return original
	}
	end := strings.LastIndexAny(name, ".-_ ")
	if word := strings.TrimRight(name[end+1:], "0123456789"); word == "" || slices.Contains(copyWords, word) {
		return name[:max(end, 0)]
	}
	return ""
}

func tierOfFile(parent, name string) tier {
	if isEnvFile(name) || isSSHKey(name) {
		return secret
	}
	last := path.Ext(name)
	lastTwo := path.Ext(strings.TrimSuffix(name, last)) + last
	return max(builtIn[name], builtIn[parent+"/"+name], builtIn["*"+last], builtIn["*"+lastTwo])
}

func wordsOf(name string) []string {
	return strings.FieldsFunc(name, func(r rune) bool { return r == '.' || r == '-' || r == '_' })
}

// isEnvFile accepts .env, .env.local, .env_prod and prod.env, but not their examples or type declarations.
func isEnvFile(name string) bool {
	rest, starts := strings.CutPrefix(name, ".env")
	if !strings.HasSuffix(name, ".env") && (!starts || strings.IndexAny(rest, ".-_") != 0) {
		return false
	}
	isExample := slices.ContainsFunc(wordsOf(name), func(word string) bool {
		return slices.Contains([]string{"example", "examples", "sample", "template", "tmpl", "tpl", "dist"}, word)
	})
	isDeclaration := slices.ContainsFunc([]string{".d.ts", ".d.mts", ".d.cts"}, func(end string) bool {
		return strings.HasSuffix(name, end)
	})
	return !isExample && !isDeclaration
}

// notKeys are the extensions of a public key, and of code or prose about keys.
var notKeys = strings.Fields(`.pub .md .rst .html .go .rs .py .rb .js .ts .java .kt .c .h .cc .cpp .cs .php .swift .sh`)

// isSSHKey accepts id_rsa, id_ed25519_github and work-id_ecdsa.
func isSSHKey(name string) bool {
	if !strings.Contains(name, "id_") || slices.Contains(notKeys, path.Ext(name)) {
		return false
	}
	words := wordsOf(name)
	for i := 1; i < len(words); i++ {
		isAlgorithm := slices.Contains([]string{"rsa", "dsa", "ecdsa", "ed"}, strings.TrimRight(words[i], "0123456789"))
		if words[i-1] == "id" && isAlgorithm && words[i] != "ed" {
			return true
		}
	}
	return false
}

// protection judges a file by every name on the route to it, and the strictest verdict holds: a
// link called .env is as secret as a link to .env.
func (p *Policy) protection(scope Scope, found route, filePath string) (isGuarded bool, _ *edits.Failure) {
	refuse := func(reason string) *edits.Failure {
		return edits.Fail(edits.ProtectedPath, "%s is protected: %s", filePath, reason)
	}
	isAllowed := func(name string) bool {
		return p.allow.match(name, scope.isRoot) || p.allow.match(found.path, scope.isRoot)
	}
	// The caller's own spelling comes first, so that its refusal does not depend on the disk.
	for _, name := range append(slices.Clip(found.aliases), found.path) {
		folded := fold(name)
		switch level := tierOf(folded); {
		case level == sealed || Within(folded, p.own...):
			return false, refuse("emend never reads or writes version-control data, or its own settings and history")
		case p.protect.match(name, scope.mayBeProject):
			return false, refuse(`it matches the user's "protect" setting`)
		case level == ordinary || isAllowed(name):
		case level == secret:
			return false, refuse("files of its kind hold secrets or bootstrap the build, " +
				"so emend neither reads nor writes them").
				Hint("Ask the user to make the change. " + p.howToAllow("a glob for it"))
		default:
			isGuarded = true
		}
	}
	return isGuarded, nil
}

func (p *Policy) howToAllow(glob string) string {
	return "The user can lift this by adding " + glob + ` to "allow" in ` + p.configPath() +
		" or in the editor's emend settings."
}
