package policy

import (
	"testing"
)

func TestBuiltInProtection(t *testing.T) {
	want := map[string]string{}
	for _, path := range []string{
		".git", ".git/config", "sub/.GIT/hooks/pre-commit", ".hg/hgrc", ".svn/wc.db", ".emend/config.json",
		".git./config", ".git /config", ".git::$INDEX_ALLOCATION/config", "GIT~1/config", ".g\u200cit/config",
		".env", ".ENV", "api/.env.local", ".env.production", "prod.env", ".env.", ".env::$DATA", ".env.bak", ".env~",
		"release.jks", "debug.keystore", "tls/server.KEY", "server.\u212Aey", "cert.p12", "id_rsa", "id_rsa.bak.1",
		".ssh/config", ".\u017Fsh/config", ".aws/credentials", ".netrc", ".npmrc", ".pypirc", ".config/gcloud/x",
		"local.properties", "gradlew", "gradlew.bat", "app/gradle/wrapper/gradle-wrapper.properties",
		".env_prod", ".env-ci", "id_ed25519_github", "id_rsa-work", "id_ecdsa_sk", "work_id_rsa", "id_rsa4096",
		"tls.key.old", "tls.key.2024-01-31", "tls.pem.orig~", "tls.key_old", "tls.key.bak2", ".npmrc.backup",
		"terraform.tfstate", "prod.tfstate.backup", "terraform.tfstate.1700000000.backup", ".terraformrc",
		".claude/.credentials.json", ".claude/worktrees/fix/.env",
	} {
		if want[path] = protected; onWindows && !isPlainOnWindows(native(path)) {
			want[path] = invalid
		}
	}
	for _, path := range []string{
		"Makefile", "sub/makefile", "CMakeLists.txt", "go.mod", "web/PACKAGE.JSON", "pom.xml", "app/build.gradle",
		"settings.gradle.kts", "Cargo.toml", "pyproject.toml", ".github/workflows/ci.yml", ".gitlab-ci.yml",
		".vscode/tasks.json", ".vscode/settings.json", ".claude/settings.local.json", ".mcp.json", ".nvim.lua",
		".envrc", ".claude/skills/x/SKILL.md", ".claude/agents/a.md", ".claude/commands/c.md", ".codex/hooks.json",
		".codex/rules/default.rules", ".gemini/policies/p.toml", ".opencode/tools/x.ts", ".github/hooks/h.json",
		".claude/worktrees/fix/.claude/settings.json", ".claude/worktrees/fix/Makefile", ".claude/skills/worktrees/x",
	} {
		want[path] = "guarded " + path
	}
	for _, path := range []string{
		".gitignore", ".gitattributes", "repo.git.go", ".github/CODEOWNERS", "workflows/ci.yml",
		".env.example", ".env.local.sample", ".env_example", "src/.env.d.ts", "id_ed25519_github.pub", "id_rsa_test.go",
		"valid_rsa.txt", "id_edit", "main.tf", "tfstate.go", "notes.old", "key.old", ".environment", "2024",
		".codex/worktrees/1a2b/repo/main.go", ".claude/plans/plan.md",
		"example.env", ".env/lib/site.py", "env.go", "environment.ts", "id_rsa.pub", "key.go",
		"monkey", "keys/list.txt",
		"gradle/libs.versions.toml", "script.kts", "Makefile.md", "Makefile.bak", "go.sum", "settings.json",
		"wrapper/a.go", ".claude/worktrees/fix/main.go", "makefile/main.go",
	} {
		want[path] = path
	}
	top := plant(t)
	wantVerdicts(t, load(t, ""), Scope{Roots: []string{top}}, top, want)
}

func TestAProtectGlobHoldsWhereverTheCallerStands(t *testing.T) {
	top := plant(t, "all/repo/.git/HEAD", "all/repo/secrets/deep/k", "all/repo/config/prod.json")
	rules := load(t, `{"protect": ["secrets/", "config/prod.*"], "allow": ["repo/", "all/"]}`)
	for _, root := range []string{"all", "all/repo", "all/repo/secrets", "all/repo/secrets/deep"} {
		wantVerdicts(t, rules, rootsIn(top, root), top, map[string]string{"$/all/repo/secrets/deep/k": protected})
	}
	for _, root := range []string{"all", "all/repo", "all/repo/config"} {
		wantVerdicts(t, rules, rootsIn(top, root), top, map[string]string{"$/all/repo/config/prod.json": protected})
	}
	// What lifts a protection is not widened in the same way.
	wantVerdicts(t, rules, rootsIn(top, "all/repo"), top, map[string]string{".env": protected})
}
