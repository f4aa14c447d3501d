package digest

import (
	"path"
	"slices"
	"strings"

	"github.com/baton/baton/internal/prose"
)

// passingFault is a state of the machine that ends by itself, so that whatever came before its end looks like the cure.
type passingFault struct {
	// signs are in the error, and remedies in a command that can clear it.
	signs, remedies []string
}

var (
	endsProcess = []string{"kill", "pkill", "killall", "fuser", "stop", "down", "restart"}
	freesFiles  = []string{"rm", "clean", "prune"}

	passingFaults = []passingFault{
		{[]string{
			"eaddrinuse", "already in use", "is in use", "already allocated", "already running", "ebusy", "etxtbsy", "resource busy", "file busy",
			"device is busy", "used by another process", "too many connections", "too many clients",
		}, endsProcess},
		{[]string{
			"is locked", "lock held", "is held", "held by", "get lock", "acquire lock", "acquire the lock", "obtain lock", "could not lock", "unable to lock",
			"cannot lock", "waiting for lock", "lock file exists", "lock' file exists", "elocked", "sqlite busy",
		}, slices.Concat(endsProcess, []string{"unlock", "lock", "pid"})},
		{[]string{"enospc", "no space left", "disk full", "disk is full", "disk quota", "edquot", "not enough space"}, freesFiles},
		{[]string{
			"enomem", "out of memory", "allocate memory", "outofmemoryerror", "memoryerror", "oomkilled", "signal killed", "emfile", "enfile",
			"too many open files", "eagain",
		}, slices.Concat(endsProcess, []string{"ulimit", "sysctl"})},
	}

	networkFaults = []string{
		"timeout", "timed out", "reset by peer", "econnreset", "etimedout", "temporary", "temporarily",
		"unavailable", "502", "503", "504", "429", "rate limit", "deadline exceeded", "try again", "could not resolve",
	}
)

// couldCure reports whether a change can have had to do with the end of an error.
func couldCure(change, message string) bool {
	words := prose.Words(message)
	file, isEdit := strings.CutPrefix(change, editing)
	for _, fault := range passingFaults {
		if words.HasAny(fault.signs...) {
			return !isEdit && prose.Words(strings.ReplaceAll(change, "`", " ")).HasAny(fault.remedies...)
		}
	}
	file, _, _ = strings.Cut(file, " (")
	isProse := slices.Contains([]string{".md", ".rst", ".adoc"}, path.Ext(file))
	return !isEdit || !isProse && !words.HasAny(networkFaults...) || strings.Contains(message, path.Base(file))
}
