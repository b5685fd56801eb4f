package process

import (
	"os/exec"
	"syscall"
)

// joinGroup has cmd start in a process group, or lead a new one if that is 0.
func joinGroup(cmd *exec.Cmd, group int) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: group}
}

func killGroup(group int) { _ = syscall.Kill(-group, syscall.SIGKILL) }
