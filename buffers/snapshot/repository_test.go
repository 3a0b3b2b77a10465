package snapshot

import (
	"strings"
	"testing"
)

func TestOnlyBytesInHeadAreShared(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		t.Run(format, func(t *testing.T) {
			p := scanned(t, "git init -q --object-format="+format+"; echo committed >a;"+commit+
				"echo staged >b; git add b")
			p.equal(p.stored("pack-*"), "staged\n")
			p.after("rm a b; git reset -q; git prune", "a: committed > -", "b: staged > -")
		})
	}
}

func TestACommitKeepsSharedBytesShared(t *testing.T) {
	p := scanned(t, repoWithAB)
	p.after("echo new >c;"+commit, "c: - > new")
	p.equal(p.stored("pack-*"), "")
}

func TestSharedBytesTakeNoBudget(t *testing.T) {
	p := newProject(t, repoWithAB)
	p.StoredBytes = 2
	p.equal(p.scan().Partial, "")
	p.after("git checkout -q --orphan other") // there is no room for a copy, so the blob has to do
	p.after("rm a", "a: one > -")
}

func TestAScanWritesNothingInTheRepository(t *testing.T) {
	p := scanned(t, repoWithAB+"echo a >.gitignore; touch b; cp -R .git ~/before")
	p.after("echo new >a", "a: one > new")
	p.sh("diff -r .git ~/before")
}

func TestARepositoryAboveTheRootHasNoSay(t *testing.T) {
	p := newProject(t, "git init -q; echo '*' >.gitignore; mkdir d; echo one >d/a")
	p.Root = p.path("d")
	p.after("")
	p.after("echo new >a", "a: one > new")
}

func TestAnIgnoredRepositoryIsNotEntered(t *testing.T) {
	p := scanned(t, repoWithAB+"echo vendor >.gitignore; git init -q vendor")
	p.after("echo new >vendor/inside")
	p.equal(p.covers("vendor/inside"), false)
	p.equal(strings.Contains(p.stored("*"), "inside"), false)
}

func TestANewRepositoryEndsTheDefaultIgnoreRules(t *testing.T) {
	p := scanned(t, "mkdir node_modules; echo one >node_modules/a")
	p.after("git init -q")
	p.after("rm node_modules/a", "node_modules/a: one > -")
}
