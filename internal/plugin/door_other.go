//go:build !linux

package plugin

import "syscall"

func diesWithParent() *syscall.SysProcAttr { return nil }
