package snapshot

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestAScanCountsOnlyOnceItIsSaved(t *testing.T) {
	p := newProject(t, "echo one >a")
	s := must(Open(p.Options))
	defer s.Close()
	p.equal([]bool{Exists(p.Folder), s.Scanned().IsZero()}, []bool{false, true})
	began := time.Now()
	must(s.Scan(t.Context(), nil))
	s.Note = []byte("saved")
	must(0, s.Save())

	p.sh("echo ONE >a")
	s.Note = []byte("unsaved")
	between := time.Now()
	for range 2 {
		p.equal(p.describe(must(s.Scan(t.Context(), nil))), []string{"a: one > ONE"})
	}
	p.sh("echo half a frame >>" + filepath.Join(p.Folder, indexName))

	again := must(Open(p.Options))
	defer again.Close()
	p.equal(string(again.Note), "saved")
	p.equal(Exists(p.Folder), true)
	p.equal(again.Scanned().After(began) && again.Scanned().Before(between), true)
	p.after("", "a: one > ONE")
	p.equal(Verify(p.Folder), []error{})
}

func TestASaveWritesLittle(t *testing.T) {
	p := scanned(t, "for d in $(seq 50); do mkdir $d; echo x >$d/f; done")
	p.settle()
	before := p.stored(indexName)
	p.after("echo y >7/f", "7/f: x > y")
	after := p.stored(indexName)
	added, appended := strings.CutPrefix(after[headerLength:], before[headerLength:])
	if !appended || len(added) > 1000 {
		t.Errorf("%d bytes were written", len(added))
	}
}

func TestGarbageIsDropped(t *testing.T) {
	p := scanned(t, "mkdir d; echo kept >d/a")
	for range 12 {
		p.sh("head -c 1000000 /dev/urandom >b")
		s := must(Open(p.Options))
		must(s.Scan(t.Context(), nil))
		s.Note = make([]byte, 20_000)
		must(0, errors.Join(s.Save(), s.Close()))
	}
	if pack, index := len(p.stored("pack-*")), len(p.stored(indexName)); pack > 7e6 || index > 120_000 {
		t.Errorf("the pack has %d bytes, and the index %d", pack, index)
	}
	p.equal(Verify(p.Folder), []error{})
	p.after("rm d/a", "d/a: kept > -")
}

func TestEveryDamageIsFoundAndInventsNothing(t *testing.T) {
	p := scanned(t, "echo one >a; echo "+key+" >.env")
	p.sh("rm a")
	intact := map[string][]byte{}
	for _, name := range []string{indexName, secretsName, "pack-0"} {
		intact[name] = []byte(p.stored(name))
	}
	for name, data := range intact {
		damages := [][]byte{{}, data[:len(data)/2], data[:len(data)-1]}
		for i := 0; i < len(data); i += 3 {
			flipped := slices.Clone(data)
			flipped[i] ^= 0x40
			damages = append(damages, flipped)
		}
		for _, damage := range damages {
			must(0, os.RemoveAll(p.Folder))
			must(0, os.Mkdir(p.Folder, 0o700))
			for other, data := range intact {
				if other == name {
					data = damage
				}
				must(0, os.WriteFile(filepath.Join(p.Folder, other), data, 0o600))
			}
			if !errors.Is(errors.Join(Verify(p.Folder)...), ErrDamaged) {
				t.Fatalf("%s passes as %q", name, damage)
			}
			s := must(Open(p.Options))
			want := []string{"a? older bytes lost"}
			if s.Damage != nil {
				want = nil
			}
			p.equal(p.describe(must(s.Scan(t.Context(), nil))), want)
			must(0, errors.Join(s.Save(), s.Close()))
			p.equal(Verify(p.Folder), []error{})
		}
	}
}

func TestAMissingFileIsDamage(t *testing.T) {
	for _, name := range []string{secretsName, "pack-0"} {
		p := scanned(t, "echo one >a; echo "+key+" >.env")
		must(0, os.Remove(filepath.Join(p.Folder, name)))
		p.equal(len(Verify(p.Folder)), 1)
	}
}
