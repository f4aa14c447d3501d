package hook

import (
	"testing"
	"time"
)

func TestALateHookHasTimeForTheStoreAndForItsEntry(t *testing.T) {
	for _, late := range []time.Duration{0, storePatience / 2, storePatience, storePatience + 50*time.Millisecond} {
		c := &call{began: time.Now().Add(-late)}
		patience := c.patience()
		// Read afterwards, what is left can only be less, however busy the machine.
		if left := deadline - time.Since(c.began); patience < left/2 || patience > (deadline-late)*2/3 {
			t.Errorf("%v late, it gives the store %v of the %v that are left", late, patience, left)
		}
	}
}
