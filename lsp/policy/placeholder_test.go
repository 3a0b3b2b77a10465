package policy

import (
	"testing"

	"emend/edits/diff"
)

func TestPlaceholders(t *testing.T) {
	const code = "start()\n// about one\none()\ntwo()\nthree()\nend()\n"
	for after, want := range map[string]bool{
		"start()\n# ... rest of the code unchanged ...\n":                      true,
		"start()\n// existing code\nend()\n":                                   true,
		"start()\npass  # rest of the code unchanged\nend()\n":                 true,
		"start()\nuno() // ... existing code\n":                                true,
		"start()\n# code continues as before\n":                                true,
		"start()\nuno() // same as before\n":                                   false,
		"start()\n...\nend()\n":                                                true,
		"start()\n<!-- omitted for brevity -->\nend()\n":                       true,
		"start()\nfunction f() { /* same as before */ }\nend()\n":              true,
		"start()\n// about one\n// ... keep this\ntwo()\nthree()\nend()\n":     true,
		"start()\n// about one\n...\ntwo()\nthree()\nend()\n":                  false,
		"start()\n// existing code\none()\ntwo()\nthree()\nend()\n":            false,
		"start()\n// ... other cases\nONE()\ntwo()\nthree()\nend()\n":          false,
		"start()\n...rest\nend()\n":                                            false,
		"start()\n...     return other\nend()\n":                               false,
		"start()\n// The rest of the code expects sorted input here.\nend()\n": false,
		code + "// ... rest of the code unchanged\n":                           false,
	} {
		if line, found := findPlaceholder(code, diff.Lines(code, after)); found != want {
			t.Errorf("%q: found %t, %q", after, found, line)
		}
	}
}
