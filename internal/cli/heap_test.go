package cli

import (
	"runtime"
	"runtime/debug"
	"testing"
	"time"
)

func TestTheHeapsLimitMakesRoomForWhatIsLiveAndIsLiftedAfterwards(t *testing.T) {
	const much = 80 << 20
	before := debug.SetMemoryLimit(-1)
	stop := keepHeapLevel()
	if limit := debug.SetMemoryLimit(-1); limit >= much {
		t.Errorf("the limit begins at %d", limit)
	}
	live := make([]byte, much)
	for patience := time.Now().Add(time.Minute); debug.SetMemoryLimit(-1) < much*3/2; runtime.GC() {
		if time.Now().After(patience) {
			t.Fatalf("the limit stays at %d", debug.SetMemoryLimit(-1))
		}
	}
	runtime.KeepAlive(live)
	stop()
	// What steers it runs some time after a collection.
	for range 5 {
		runtime.GC()
		time.Sleep(5 * time.Millisecond)
	}
	if debug.SetMemoryLimit(-1) != before {
		t.Errorf("the limit is left at %d", debug.SetMemoryLimit(-1))
	}
}
