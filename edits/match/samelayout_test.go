package match

import "testing"

func TestSameButForLayout(t *testing.T) {
	for _, c := range []struct {
		path, before, after string
		want                bool
	}{
		{"a.js", "f('x',y)\n", "f(\n  \"x\",\n  y,\n);\n", true},
		{"a.go", "x:=1\n", "\tx := 1\n", true},
		{"a.py", "x=f( a )\n", "x = f(a)\n", true},
		{"a.txt", "one\n", "one\r\n", true},
		{"a.py", "x = a + b * c\n", "x = (a + b) * c\n", false},
		{"a.py", "    return x\n", "return x\n", false},
		{"a.py", "x = (a)\n", "x = (a,)\n", false},
		{"a.js", "s = 'a b'\n", "s = 'ab'\n", false},
		{"a.go", "f()\n", "f()\ng()\n", false},
		{"a.go", "f()\n", "// f()\n", false},
		{"a.go", "f()\n", "f() // why\n", false},
	} {
		if got := SameButForLayout(c.path, c.before, c.after); got != c.want {
			t.Errorf("%s: %q and %q: got %v", c.path, c.before, c.after, got)
		}
	}
}
