package worker

import (
	"time"

	"github.com/baton/baton/internal/spool"
)

// lag is several times as long as an agent was seen to hold back its last lines.
const lag = 500 * time.Millisecond

// awaitTranscripts gives the agents that write late the time to do so. No later hook may come to have the end of a turn read.
func awaitTranscripts(entries []spool.Entry) {
	var wait time.Duration
	for _, e := range entries {
		if e.Lags {
			wait = max(wait, lag-time.Since(e.Time))
		}
	}
	time.Sleep(min(wait, lag))
}
