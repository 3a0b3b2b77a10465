//go:build !linux && !darwin

package bridge

// parentOf finds no parent, so only the environment tells whose terminal runs an agent.
func parentOf(int) int { return 0 }
