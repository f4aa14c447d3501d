package store

import (
	"context"
	"slices"

	"github.com/baton/baton/session"
)

// EpisodeNumber returns the number of a session's latest episode, or 0.
func (r Reader) EpisodeNumber(ctx context.Context, s Record) (int64, error) {
	return OrZero(one(ctx, r, scanValue[int64], "SELECT id FROM episodes WHERE session = ? ORDER BY id DESC LIMIT 1", s.Row))
}

// Episodes returns a session's episodes, oldest first. The last supersedes the others.
func (r Reader) Episodes(ctx context.Context, s Record) ([]session.Episode, error) {
	return all(ctx, r, scanPacked[session.Episode], "SELECT data FROM episodes WHERE session = ? ORDER BY id", s.Row)
}

// AppendEpisode adds an episode, unless the session's last says the same.
func (tx *Tx) AppendEpisode(ctx context.Context, s Record, episode session.Episode) error {
	last, err := one(ctx, tx.Reader, scanPacked[session.Episode], "SELECT data FROM episodes WHERE session = ? ORDER BY id DESC LIMIT 1", s.Row)
	last, err = OrZero(last, OrAbsent(err))
	if err != nil || (last.Compressor == episode.Compressor || last.IsByRules() && episode.IsByRules()) &&
		slices.EqualFunc(last.Items, episode.Items, func(a, b session.Item) bool { return a.ID == b.ID }) {
		return err
	}
	number, err := one(ctx, tx.Reader, scanValue[int64], "INSERT INTO episodes (session, data) VALUES (?, ?) RETURNING id", s.Row, pack(episode))
	if err == nil {
		tx.indexEpisode(number, episode)
	}
	return err
}

// AppendLog adds a snapshot to the log, unless the session has already logged the same.
func (tx *Tx) AppendLog(ctx context.Context, s Record, entry session.LogEntry) error {
	parts := []string{entry.Project, entry.Branch}
	for _, item := range entry.Items {
		if item.From == nil {
			parts = append(parts, item.ID)
		}
	}
	return tx.exec(ctx, `INSERT INTO log (session, project, audience, branch, ended, hash, data) VALUES (?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT DO NOTHING`, s.Row, entry.Project, entry.Audience, entry.Branch, toMillis(entry.Ended), session.Hash(parts...), pack(entry))
}

// Log returns every snapshot of some branches, or with none of all, oldest first.
func (r Reader) Log(ctx context.Context, scope Scope, branches []string) ([]session.LogEntry, error) {
	if len(branches) == 0 {
		return r.log(ctx, scope, "TRUE")
	}
	condition, args := in("log.branch", branches)
	return r.log(ctx, scope, condition, args...)
}

// LogOf returns every snapshot that one session left, oldest first.
func (r Reader) LogOf(ctx context.Context, scope Scope, s Record) ([]session.LogEntry, error) {
	return r.log(ctx, scope, "log.session = ?", s.Row)
}

func (r Reader) log(ctx context.Context, scope Scope, condition string, args ...any) ([]session.LogEntry, error) {
	inScope, more := scope.where("log")
	return all(ctx, r, scanPacked[session.LogEntry], "SELECT data FROM log WHERE "+condition+" AND "+inScope+" ORDER BY ended, session, id", append(args, more...)...)
}
