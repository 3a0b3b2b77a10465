package patch_test

import (
	"testing"

	"emend/edits/patch"
)

func TestNamesThatEndInASpace(t *testing.T) {
	for _, c := range []struct{ patch, path, moveTo string }{
		{"diff --git a/n  b/n \n--- a/n \t\n+++ b/n \t\n@@ -1 +1 @@\n-1\n+2\n", "n ", ""},
		{"diff --git a/n  b/n \nold mode 100644\nnew mode 100755\n", "n ", ""},
		{"diff --git a/n  b/m \nrename from n \nrename to m \n", "n ", "m "},
		{"diff --git a/n b/m\nrename from n \nrename to m \n", "n", "m"},
		{"diff --git a/n b/n \nold mode 100644\nnew mode 100755\n", "n", ""},
		{"--- a/n \n+++ b/n \n@@ -1 +1 @@\n-1\n+2\n", "n", ""},
	} {
		files, err := patch.Parse(c.patch, limits)
		if err != nil || files[0].Path != c.path || files[0].MoveTo != c.moveTo {
			t.Errorf("%q gives %+v, %v", c.patch, files, err)
		}
	}
}
