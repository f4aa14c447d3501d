// Package cores spreads work over the processor's cores, for a caller that must take the results in order.
package cores

import (
	"iter"
	"runtime"
	"sync"
	"sync/atomic"
)

// InOrder yields each item with what work makes of it, and meanwhile works on the later ones. No work
// is still running when the loop ends. A panic in work is raised in the loop, where a hook can recover.
func InOrder[Item, Result any](items []Item, work func(Item) Result) iter.Seq2[Item, Result] {
	return func(yield func(Item, Result) bool) {
		results, finish := make([]Result, len(items)), make([]func(), len(items))
		for i, item := range items {
			finish[i] = sync.OnceFunc(func() { results[i] = work(item) })
		}
		// The loop does the first itself, so that a single item needs no goroutine.
		var taken atomic.Int64
		var workers sync.WaitGroup
		for range min(len(items)-1, runtime.GOMAXPROCS(0)) {
			workers.Go(func() {
				defer func() { _ = recover() }() // the loop meets the same panic
				for i := int(taken.Add(1)); i < len(items); i = int(taken.Add(1)) {
					finish[i]()
				}
			})
		}
		defer workers.Wait()
		defer taken.Store(int64(len(items)))
		for i, item := range items {
			if finish[i](); !yield(item, results[i]) {
				return
			}
			clear(results[i : i+1])
		}
	}
}
