package snapshot

import (
	"strings"
	"testing"
	"time"
)

const key = "KEY=made-up-0123456789"

func (p *project) holdsNoKey() {
	p.Helper()
	p.equal(strings.Contains(p.stored("*"), key), false)
}

func (p *project) covers(name string) bool { return Covers(p.Context(), p.Options, p.path(name)) }

func TestSecretsAndTheirCopiesStayOut(t *testing.T) {
	p := scanned(t, repoWithAB+"echo .env >.gitignore; echo "+key+" | tee .env early; mkdir vault")
	p.after("mv .env moved; echo "+key+"2 | tee vault/k copy", "copy? secret", "moved? secret", "vault/k? secret")
	p.after("echo more >>moved; cp early a; touch copy", "a? secret", "moved? secret")
	p.after("mv moved again", "again? secret", "moved? secret")
	p.after("echo plain >moved", "moved: - > plain")
	p.holdsNoKey()

	p.sh("cp early unscanned")
	covered := map[string]bool{"b": true, "moved": true, "again": false, "unscanned": false, "vault/n": false}
	for name, want := range covered {
		p.equal(p.covers(name), want)
	}
}

func TestAnEmptySecretMakesNoCopies(t *testing.T) {
	p := scanned(t, "echo >.env")
	p.after("echo >a", "a: - > ")
}

func TestTheTemplateOfASecretIsRecorded(t *testing.T) {
	p := scanned(t, "git init -q; echo KEY=fill-in >example;"+commit+"cp example .env")
	p.equal(p.covers("example"), true)
	p.after("echo new >example", "example: KEY=fill-in > new")
}

func TestSecretUnlessTracked(t *testing.T) {
	p := scanned(t, repoWithAB+"echo "+key+" >credentials.json")
	p.equal(p.covers("credentials.json"), false)
	p.after("echo first >credentials.json", "credentials.json? secret")
	p.holdsNoKey()
	p.after("git add credentials.json")
	p.equal(p.covers("credentials.json"), true)
	p.after("echo second >credentials.json", "credentials.json: first > second")
}

func TestNewRulesJudgeAgainAndPurge(t *testing.T) {
	p := scanned(t, "echo "+key+" >a; echo two >b; mkdir .hg; echo h >.hg/h")
	p.Rules = "a is secret"
	p.Judge = func(path string) Class {
		if path == p.path("a") {
			return Secret
		}
		return Ordinary
	}
	p.after("")
	p.holdsNoKey()
	p.after("rm a b .hg/h", ".hg/h: h > -", "b: two > -", "a? secret")
}

func TestCoversStartsNoGitForAPlainFile(t *testing.T) {
	p := newProject(t, repoWithAB+"echo '*.log' >.gitignore")
	p.sh("printf '#!/bin/sh\n: >%s/ran\n' $PWD >../git; chmod +x ../git")
	t.Setenv("PATH", p.path(".."))
	p.equal([]bool{p.covers("a"), p.covers("new/file"), p.covers(".env"), p.covers(".git/config"), p.covers("../x")},
		[]bool{true, true, false, false, false})
	_, err := StampOf(p.path("ran"))
	p.equal(isMissing(err), true)
	p.equal(Exists(p.Folder), false)
}

func TestRecent(t *testing.T) {
	p := newProject(t, repoWithAB+"echo '*.log' >.gitignore")
	since := must(StampOf(p.path(".gitignore"))).Changed
	for must(StampOf(p.path("a"))).Changed <= since {
		p.sh("touch -d 2020-01-01 a")
	}
	p.sh("mkdir d; touch d/new x.log .env")
	p.equal(must(Recent(t.Context(), p.Options, time.Unix(0, since))), []string{p.path("a"), p.path("d/new")})
}
