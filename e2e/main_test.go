// Package e2e_test checks the built binary from outside, by the routes that its users take.
package e2e_test

import (
	"fmt"
	"os"
	"testing"

	"emend/e2e/harness"
)

// TestMain builds first, so that a compile error is printed once and not by every test.
func TestMain(m *testing.M) {
	if _, err := harness.Binary(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(m.Run())
}
