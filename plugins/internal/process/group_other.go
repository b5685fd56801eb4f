//go:build !linux

package process

import "os/exec"

// Start fails before it needs these.

func joinGroup(*exec.Cmd, int) {}
func killGroup(int)            {}
