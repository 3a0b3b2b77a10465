package snapshot

import (
	"path/filepath"
	"testing"
)

func TestWhatNewRulesForbidIsNeitherKeptNorReported(t *testing.T) {
	named := []string{"d/b? secret"}
	for name, c := range map[string]struct {
		judged string
		class  Class
		script string
		want   []string
	}{
		"secret":                     {"b", Secret, "", nil},
		"secret and changed":         {"b", Secret, "echo other >d/b", named},
		"secret and copied":          {"b", Secret, "cp d/b copy", []string{"copy? secret"}},
		"secret and deleted":         {"b", Secret, "rm d/b", named},
		"secret in a deleted folder": {"b", Secret, "rm -r d", named},
		"secret folder":              {"d", Secret, "", nil},
		"secret folder deleted":      {"d", Secret, "rm -r d", named},
		"hidden":                     {"b", Hidden, "", nil},
		"hidden in a deleted folder": {"b", Hidden, "rm -r d", nil},
		"hidden folder":              {"d", Hidden, "", nil},
	} {
		t.Run(name, func(t *testing.T) {
			p := scanned(t, "echo one >a; mkdir d; echo "+key+" >d/b")
			p.editEntries(func(_ string, e *entry) { e.untrusted = false })
			p.Rules = "stricter"
			p.Judge = func(path string) Class {
				if filepath.Base(path) == c.judged {
					return c.class
				}
				return Ordinary
			}
			p.after(c.script, c.want...)
			p.holdsNoKey()
			p.after("rm a", "a: one > -")
		})
	}
}

func TestRemovingATrackedFileWithASecretNameGivesItsBytes(t *testing.T) {
	p := scanned(t, "git init -q; echo public >credentials.json;"+commit)
	p.after("git rm -q credentials.json", "credentials.json: public > -")
}
