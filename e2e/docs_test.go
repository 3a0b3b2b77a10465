package e2e_test

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	. "emend/e2e/harness"
)

func page(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("..", name))
	Must(t, err)
	return string(data)
}

// fenced returns a page's blocks of code in one language; there must be some.
func fenced(t *testing.T, name, language string) (blocks []string) {
	t.Helper()
	for _, found := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```$").FindAllStringSubmatch(page(t, name), -1) {
		blocks = append(blocks, found[1])
	}
	if len(blocks) == 0 {
		t.Fatalf("%s has no %s", name, language)
	}
	return blocks
}
