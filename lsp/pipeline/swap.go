package pipeline

// This file protects the unsaved work that a crashed editor has left in swap files.

import (
	"os"

	"emend/edits"
)

// checkSwapFiles refuses to write a closed file that can still be recovered. A swap file holds only
// the changed lines and takes the rest from the file, so any write would spoil it. For the same
// reason there is nothing left to protect once the file is the newer of the two.
func (c *call) checkSwapFiles(files []fileOutcome) error {
	for _, o := range files {
		swapFile := c.can().SwapFiles[o.File.Place.Path]
		if swapFile == "" || o.disk == nil || o.File.Buffer != nil {
			continue
		}
		swap, err := os.Stat(swapFile)
		if err != nil {
			continue
		}
		if file, err := os.Stat(o.File.Place.Path); err == nil && !file.ModTime().After(swap.ModTime()) {
			return o.Blame(edits.Fail(edits.EditorRefused, "%s has unsaved changes from a crash, in the swap file %s",
				o.File.Name(), swapFile).Hint("Ask the user to open the file, and to recover or delete them."))
		}
	}
	return nil
}
