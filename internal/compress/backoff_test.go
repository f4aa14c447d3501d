package compress_test

import (
	"slices"
	"testing"
	"time"

	"github.com/baton/baton/internal/compress"
	"github.com/baton/baton/internal/model"
	"github.com/baton/baton/internal/store"
)

func TestTheWaitAfterEachFailure(t *testing.T) {
	const never, s = -1, time.Second
	now := time.Unix(1e9, 0)
	for name, c := range map[string]struct {
		err   error
		waits []time.Duration
	}{
		"success":         {nil, []time.Duration{never}},
		"free of charge":  {&model.Error{Fault: model.Down}, []time.Duration{0, 5 * s, 20 * s, 80 * s, 320 * s, 1280 * s, 5120 * s, 20480 * s, 6 * time.Hour, 6 * time.Hour}},
		"paid for":        {&model.Error{Fault: model.BadReply}, []time.Duration{0, 5 * s, 20 * s, 80 * s, never}},
		"as it was asked": {&model.Error{Fault: model.Busy, RetryAfter: 30 * s}, []time.Duration{30 * s, 30 * s, 30 * s, 80 * s}},
		"over the cap":    {&model.Error{Fault: model.OverCap, RetryAfter: s}, []time.Duration{s, s, s, s, s, s}},
	} {
		job := store.Job{Due: now}
		var waits []time.Duration
		for range c.waits {
			if job = compress.After(job, c.err, now); job.Due.IsZero() {
				waits = append(waits, never)
			} else {
				waits = append(waits, job.Due.Sub(now))
			}
		}
		if !slices.Equal(waits, c.waits) {
			t.Errorf("%s: got %v, want %v", name, waits, c.waits)
		}
	}
}
