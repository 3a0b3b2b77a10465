//go:build !linux

package disk

import "errors"

func uncache(string) {}

func hasWriters(string) bool { return false }

func exchange(string, string) error { return errors.ErrUnsupported }
