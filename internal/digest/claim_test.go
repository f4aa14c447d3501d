package digest

import (
	"testing"

	"github.com/baton/baton/session"
)

func TestADecisionSettlesOnlyThoseOnItsOwnMatter(t *testing.T) {
	t.Parallel()
	decided := func(text string) *Claim { return ClaimOf(session.Item{Section: session.Decided, Text: text}) }
	for _, c := range []struct {
		earlier, later string
		settles        bool
	}{
		{"Replaced the session table with Redis.", "Replaced the job queue with Redis.", false},
		{"Switched from polling to sockets.", "Switched from pipes to sockets.", false},
		{"Dropped the banner for mobile.", "Dropped the sidebar for mobile.", false},
		{"Replaced the session table with Redis.", "Replaced Redis with signed cookies.", true},
		{"Replaced the session table with Redis.", "Replaced the session table with Redis, since it expires keys.", true},
		{"Use sockets instead of polling.", "Use sockets rather than polling.", true},
		{"Sessions live in Redis.", "We switched from Redis sessions to signed cookies.", true},
	} {
		if got := decided(c.later).Settles(decided(c.earlier)); got != c.settles {
			t.Errorf("%q settles %q: got %v, want %v", c.later, c.earlier, got, c.settles)
		}
	}
}
