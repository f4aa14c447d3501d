// Package cores spreads work over the processor's cores, for a caller that must take the results in order.
package cores

import (
	"iter"
	"runtime"
	"sync"
	"sync/atomic"
)

// InOrder yields each item with what work makes of it, and meanwhile works on the later
// ones with all cores. No work is still running when the loop ends.
func InOrder[Item, Result any](items []Item, work func(Item) Result) iter.Seq2[Item, Result] {
	return func(yield func(Item, Result) bool) {
		results := make([]chan Result, len(items))
		for i := range results {
			results[i] = make(chan Result, 1)
		}
		var taken atomic.Int64
		var workers sync.WaitGroup
		for range min(len(items), runtime.GOMAXPROCS(0)) {
			workers.Go(func() {
				for i := int(taken.Add(1)) - 1; i < len(items); i = int(taken.Add(1)) - 1 {
					results[i] <- work(items[i])
				}
			})
		}
		defer workers.Wait()
		defer taken.Store(int64(len(items)))
		for i, item := range items {
			if !yield(item, <-results[i]) {
				return
			}
		}
	}
}
