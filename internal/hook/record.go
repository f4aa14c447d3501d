package hook

import (
	"strings"

	"github.com/baton/baton/internal/handoff"
	"github.com/baton/baton/internal/spool"
	"github.com/baton/baton/session"
)

// record returns what goes on record of an injection. A start that was told nothing
// does too, which tells it from one that baton did not see.
func (c *call) record(told handoff.Injection) spool.Told {
	record := spool.Told{Occasion: session.Occasion(c.Moment), Text: told.Context, Era: int64(told.Era)}
	switch {
	case c.briefing.Context != "":
		return spool.Told{Occasion: session.OnContinue, Text: strings.TrimSpace(c.briefing.Context + "\n" + told.Context), Era: int64(c.briefing.Era)}
	case c.inChat() && !c.isStart(): // a chat's lessons are the same at every prompt
		return spool.Told{}
	case c.Moment == session.CommandRan && told.Context != "":
		record.Occasion = session.OnError
	case told.Context == "" && c.Moment != session.Started:
		return spool.Told{}
	}
	return record
}

// recordAlone leaves word of an injection at a moment that is not itself reported. The end of the turn wakes the worker.
func (c *call) recordAlone(told handoff.Injection) error {
	if told.Context == "" {
		return nil
	}
	return spool.Add(c.env.Home, spool.Entry{Time: c.began, Session: c.key, Dir: c.Dir, Told: c.record(told)})
}
