package web

import (
	"testing"
	"time"
)

func TestAnAllowanceComesBackAtItsRateAndNeverGrowsBeyondAMinutes(t *testing.T) {
	a, now := newAllowances(6), time.Unix(0, 0)
	for _, step := range []struct {
		after time.Duration
		want  int
	}{{0, 6}, {9 * time.Second, 0}, {time.Second, 1}, {30 * time.Second, 3}, {time.Hour, 6}} {
		now = now.Add(step.after)
		allowed := 0
		for range 10 {
			if wait := a.spend("ada", now); wait == 0 {
				allowed++
			} else if wait > 10*time.Second {
				t.Errorf("told to wait %v", wait)
			}
		}
		if allowed != step.want {
			t.Errorf("after %v: %d were allowed, want %d", step.after, allowed, step.want)
		}
	}
}
