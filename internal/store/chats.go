package store

import (
	"context"

	"github.com/baton/baton/session"
)

// The runs of a scheduled job share one line of the index: that of the latest, with their count.
const (
	sameJob   = "FROM sessions run WHERE run.project = s.project AND run.parent = '' AND (run.objective <> '' OR run.outcome <> '')"
	isJob     = "s.chat_type = '" + string(session.CronChat) + "' AND s.conversation <> ''"
	runsOfJob = "CASE WHEN " + isJob + " THEN (SELECT count(*) " + sameJob + ") ELSE 0 END"
	notRepeat = "NOT (" + isJob + " AND EXISTS (SELECT 1 " + sameJob + " AND (run.ended, run.id) > (s.ended, s.id)))"
)

// LastOfConversation returns the latest session of a conversation.
func (r Reader) LastOfConversation(ctx context.Context, scope Scope, conversation string) (Record, error) {
	condition, args := sessionsIn(scope)
	return one(ctx, r, scanRecord, "SELECT "+recordColumns+" FROM sessions s WHERE "+condition+" AND conversation = ? ORDER BY ended DESC, id DESC LIMIT 1",
		append(args, conversation)...)
}
