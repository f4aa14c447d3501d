package cli

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

// keepHeapLevel has the collector keep to the memory that an import usually takes, until stop is called. Left alone
// it aims at twice what is live, so a longer history, with more chances of a bad moment, takes more. The limit
// rises with what is live: under a fixed one it would then collect without pause, and take three times as long.
func keepHeapLevel() (stop func()) {
	const usual = 52 << 20
	var (
		lock    sync.Mutex
		stopped bool
		steer   func(struct{})
	)
	before := debug.SetMemoryLimit(-1)
	steer = func(struct{}) {
		lock.Lock()
		defer lock.Unlock()
		if stopped {
			return
		}
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(live)
		debug.SetMemoryLimit(min(before, max(usual, int64(live[0].Value.Uint64())*7/4)))
		runtime.AddCleanup(new([32]byte), steer, struct{}{}) // which runs after the next collection
	}
	steer(struct{}{})
	return func() {
		lock.Lock()
		defer lock.Unlock()
		stopped = true
		debug.SetMemoryLimit(before)
	}
}
