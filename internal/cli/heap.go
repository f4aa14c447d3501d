package cli

import (
	"runtime"
	"runtime/debug"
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
		now     runtime.MemStats
		live    int64
		steer   func(struct{})
	)
	before := debug.SetMemoryLimit(-1)
	steer = func(struct{}) {
		lock.Lock()
		defer lock.Unlock()
		if stopped {
			return
		}
		// Package metrics would say exactly, but costs every hook a tenth of a millisecond.
		last, lastLive := now, live
		runtime.ReadMemStats(&now)
		live = int64(now.NextGC) - int64(now.TotalAlloc-last.TotalAlloc)/int64(max(1, now.NumGC-last.NumGC))
		debug.SetMemoryLimit(min(before, max(usual, min(live, lastLive)*8/5))) // one reading may be far too high
		runtime.AddCleanup(new([32]byte), steer, struct{}{})                   // which runs after the next collection
	}
	steer(struct{}{})
	return func() {
		lock.Lock()
		defer lock.Unlock()
		stopped = true
		debug.SetMemoryLimit(before)
	}
}
