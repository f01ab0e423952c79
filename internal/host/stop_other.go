//go:build !unix

package host

import "os/exec"

// stopChildrenToo does nothing where there are no process groups.
func stopChildrenToo(*exec.Cmd) {}
