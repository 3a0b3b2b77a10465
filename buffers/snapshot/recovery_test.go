package snapshot

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

func TestWhatAnInterruptedSaveLeftIsPassedOver(t *testing.T) {
	p := scanned(t, "echo one >a")
	p.sh("cd ~/snapshot; for f in index pack-0 pack-1 unfinished; do echo leftover >>$f; done")
	p.after("echo two >a", "a: one > two")
	p.after("rm a", "a: two > -")
}

func TestASaveThatFailsLosesNothing(t *testing.T) {
	p := scanned(t, "echo one >a")
	p.sh("echo two >a")
	s := must(Open(p.Options))
	defer s.Close()
	must(s.Scan(t.Context(), nil))
	p.sh("cd ~/snapshot; mv index ../index; mkdir index")
	p.equal(s.Save() != nil, true)
	p.sh("cd ~/snapshot; rmdir index; mv ../index index")
	p.equal(p.describe(must(s.Scan(t.Context(), nil))), []string{"a: one > two"})
	p.after("", "a: one > two")
}

func TestEarlierSecretsAreKnownAfterDamageToTheIndex(t *testing.T) {
	p := scanned(t, "echo "+key+" >.env")
	p.after("mv .env ~/away", ".env? secret")
	p.sh(": >~/snapshot/index")
	s := must(Open(p.Options))
	p.equal(errors.Is(s.Damage, ErrDamaged), true)
	must(0, errors.Join(s.Save(), s.Close()))
	p.after("mv ~/away back")
	p.holdsNoKey()
}

func TestOnlyTheUserCanReadTheStoredFiles(t *testing.T) {
	p := scanned(t, "echo one >a; echo "+key+" >.env")
	for _, name := range []string{".", indexName, secretsName, "pack-0"} {
		p.equal(must(os.Stat(filepath.Join(p.Folder, name))).Mode()&0o077, fs.FileMode(0))
	}
}
