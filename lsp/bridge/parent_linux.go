package bridge

import (
	"bytes"
	"fmt"
	"os"
)

// parentOf returns the id of a process's parent, or 0.
func parentOf(pid int) (parent int) {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	var state string
	// The fields follow the program's name, which may hold anything.
	_, _ = fmt.Sscan(string(stat[bytes.LastIndexByte(stat, ')')+1:]), &state, &parent)
	return parent
}
