package cores

import (
	"runtime"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"

	"github.com/baton/baton/internal/property"
)

func TestResultsComeInOrderAndNoWorkOutlivesTheLoop(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		items := rapid.SliceOf(rapid.IntRange(0, 20)).Draw(t, "items")
		wanted := rapid.IntRange(0, len(items)).Draw(t, "wanted")
		var running atomic.Int32
		double := func(n int) int {
			running.Add(1)
			defer running.Add(-1)
			for range n {
				runtime.Gosched()
			}
			return 2 * n
		}
		i := 0
		for item, result := range InOrder(items, double) {
			if i == wanted {
				break
			}
			if item != items[i] || result != 2*item {
				t.Fatalf("place %d has %d and %d", i, item, result)
			}
			i++
		}
		if i != wanted || running.Load() != 0 {
			t.Fatalf("got %d of %d results, and %d are still running", i, wanted, running.Load())
		}
	})
}

func TestAPanicReachesTheLoop(t *testing.T) {
	sum := 0
	defer func() {
		if got := recover(); got != "three" || sum != 3 {
			t.Errorf("recovered %v after a sum of %d", got, sum)
		}
	}()
	for _, n := range InOrder([]int{1, 2, 3, 4}, func(n int) int {
		if n == 3 {
			panic("three")
		}
		return n
	}) {
		sum += n
	}
}
