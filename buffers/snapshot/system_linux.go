package snapshot

import "golang.org/x/sys/unix"

// openForLookups spares the file system the preparations for a listing.
const openForLookups = unix.O_PATH
