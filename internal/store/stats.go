package store

import (
	"context"
	"database/sql"
	"time"
)

// AgentStats counts what is stored of one agent.
type AgentStats struct {
	Agent     string `json:"agent"`
	Sessions  int    `json:"sessions"`
	Subagents int    `json:"subagents"`
	Events    int    `json:"events"`
	Snapshots int    `json:"snapshots"`
	// ArchiveBytes is the compressed size of the events.
	ArchiveBytes int64     `json:"archive_bytes"`
	Latest       time.Time `json:"latest,omitzero"`
}

// Stats counts what is stored, by agent. What hooks observed is not counted as events.
func (r Reader) Stats(ctx context.Context, scope Scope) ([]AgentStats, error) {
	condition, args := sessionsIn(scope)
	stats, err := all(ctx, r, func(rows *sql.Rows) (s AgentStats, err error) {
		err = rows.Scan(&s.Agent, &s.Sessions, &s.Subagents, &s.Events, &s.Snapshots, &s.ArchiveBytes, millis{&s.Latest})
		return s, err
	}, `SELECT agent, count(*) FILTER (WHERE parent = ''), count(*) FILTER (WHERE parent <> ''), sum(events), sum(snapshots), sum(bytes), max(ended) FROM (
			SELECT agent, parent, ended,
				(SELECT count(*) FROM events WHERE session = s.id AND kind <> 'delta' AND identity IS NOT NULL) AS events,
				(SELECT count(*) FROM log WHERE session = s.id) AS snapshots,
				(SELECT coalesce(sum(length(data)), 0) FROM blocks WHERE session = s.id) AS bytes
			FROM sessions s WHERE `+condition+`) counted
		WHERE events > 0 GROUP BY agent ORDER BY agent`, args...)
	return append([]AgentStats{}, stats...), err
}

// Reading says how the reading of one agent's transcripts has gone.
type Reading struct {
	Transcripts  int       `json:"transcripts"`
	SkippedLines int       `json:"skipped_lines"`
	LastRead     time.Time `json:"last_capture,omitzero"`
}

// ReadingOf returns how the reading of an agent's transcripts has gone.
func (r Reader) ReadingOf(ctx context.Context, agent string) (Reading, error) {
	return one(ctx, r, func(rows *sql.Rows) (s Reading, err error) {
		err = rows.Scan(&s.Transcripts, &s.SkippedLines, millis{&s.LastRead})
		return s, err
	}, "SELECT count(*), coalesce(sum(skipped), 0), coalesce(max(read_at), 0) FROM transcripts WHERE agent = ?", agent)
}
