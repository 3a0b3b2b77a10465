//go:build !linux

package agents

// Isolate does nothing, since only Linux has network namespaces.
func Isolate() error { return nil }
