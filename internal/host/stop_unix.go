//go:build unix

package host

import (
	"os/exec"
	"syscall"
)

// stopChildrenToo gives the program a process group, so that a timeout also stops what a script has started.
func stopChildrenToo(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
}
