//go:build !linux

package testenv

import "syscall"

// Only Linux can tie a child's life to its parent's. Elsewhere a child ends by Stop, or by the terminal's interrupt.
func dieWithParent() *syscall.SysProcAttr { return nil }
