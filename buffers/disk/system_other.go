//go:build !linux

package disk

import "errors"

func uncache(string) {}

func exchange(string, string) error { return errors.ErrUnsupported }
