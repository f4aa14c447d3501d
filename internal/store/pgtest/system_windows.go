package pgtest

import (
	"errors"
	"syscall"
)

func handOver(string) error              { return errors.ErrUnsupported }
func unprivileged() *syscall.SysProcAttr { return nil }
func apart() *syscall.SysProcAttr        { return nil }
func scratch() string                    { return "" }
