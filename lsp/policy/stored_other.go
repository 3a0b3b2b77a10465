//go:build !darwin && !windows

package policy

// asStored has nothing to correct where names are compared byte for byte.
func asStored(path string) string { return path }
