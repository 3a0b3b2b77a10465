//go:build unix && !linux

package snapshot

import "golang.org/x/sys/unix"

const openForLookups = unix.O_RDONLY
