package hook

import (
	"os/signal"
	"syscall"
)

// ignoreBrokenPipe keeps a write to an agent that has gone from killing the process.
func ignoreBrokenPipe() { signal.Ignore(syscall.SIGPIPE) }
