package snapshot

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestStampsAreBelievedOnlyBeyondATick(t *testing.T) {
	for name, c := range map[string]struct {
		changed string
		delay   time.Duration
		script  string
		want    []string
	}{
		"a file within a tick":   {"a", 0, "echo ONE >a", []string{"a: one > ONE"}},
		"a folder within a tick": {".", 0, "echo new >b", []string{"b: - > new"}},
		"both beyond it":         {"a", time.Minute, "echo ONE >a; echo new >b", nil},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, "echo one >a")
			changed := time.Unix(0, must(StampOf(p.path(c.changed))).Changed)
			synctest.Test(t, func(t *testing.T) { // its clock stands still during the scan
				time.Sleep(time.Until(changed) + c.delay)
				p.scanIn(t.Context())
			})
			p.sh(c.script)
			p.hideWritesFromStamps()
			p.after("", c.want...)
		})
	}
}

// hideWritesFromStamps brings the saved stamps of the root and its files up to date, as if the file system's clock
// had not ticked since the last scan.
func (p *project) hideWritesFromStamps() {
	x := must(loadIndex(p.Folder))
	root := decodeListing(x.folders[""])
	if root.stamp != (Stamp{}) {
		root.stamp = must(StampOf(p.Root))
	}
	for i := range root.entries {
		root.entries[i].stamp = must(StampOf(p.path(root.entries[i].name)))
	}
	must(0, x.save(x.summary, map[string]string{"": root.encode()}))
}
