package store

import (
	"context"
	"crypto/rand"
	"database/sql"
	"strings"
)

// A team's records are kept in links like the devices', one stream to a project and a [Side]. Those links are
// unsigned and never a tip, so no device is offered them. Their hash is random, and their head is a member's name.

// Side says among whom a stream's records go.
type Side string

// The sides.
const (
	AmongDevices Side = ""
	OnHub        Side = "hub"  // all that a hub holds for its members
	FromHub      Side = "from" // what a member's device has had from its hub
	ToHub        Side = "to"   // what it has for its hub, sent or not
)

// The kinds of record that only a team has.
const (
	// ProposalRecord has no payload. It is the trace of a memory that a hub has taken only as a proposal.
	ProposalRecord RecordKind = "proposal"
	// RetractionRecord holds the tombstones that one project's members are to heed.
	RetractionRecord RecordKind = "retraction"
)

// Stream returns the name of a project's stream.
func (s Side) Stream(project string) string { return string(s) + ":" + project }

// SideOf returns the side of a stream.
func SideOf(stream string) Side {
	switch side, _, _ := strings.Cut(stream, ":"); Side(side) {
	case OnHub, FromHub, ToHub:
		return Side(side)
	}
	return AmongDevices
}

// ofTeam is the condition on links that they are a team's.
const ofTeam = "stream IN ('hub:' || project, 'from:' || project, 'to:' || project)"

// AddTeamLink appends a link to its project's stream on one side. Transactions
// are serial, so no link is ever committed after one with a higher number.
func (tx *Tx) AddTeamLink(ctx context.Context, side Side, l Link, entries []Entry, applied bool) (Link, error) {
	last, err := tx.LastLink(ctx, side.Stream(l.Project))
	if err != nil {
		return l, err
	}
	l.Stream, l.Number, l.Hash = side.Stream(l.Project), last.Number+1, rand.Text()
	return l, tx.AddLink(ctx, l, l.Hash, entries, applied)
}

// LastLink returns the last link of a team's stream. Its Row is 0 if there is none.
func (r Reader) LastLink(ctx context.Context, stream string) (Link, error) {
	links, err := r.links(ctx, "stream = ? ORDER BY number DESC LIMIT 1", stream)
	if len(links) == 0 {
		return Link{}, err
	}
	return links[0], nil
}

// LiveLinks returns up to limit of the links of a team's stream that come after a number and still have a payload.
func (r Reader) LiveLinks(ctx context.Context, stream string, number int64, limit int) ([]Link, error) {
	return r.links(ctx, `stream = ? AND number > ? AND EXISTS (SELECT 1 FROM records c WHERE c.link = links.id AND c.payload IS NOT NULL)
		ORDER BY number LIMIT ?`, stream, number, limit)
}

// Trace is what stays of a record even when its payload has gone.
type Trace struct {
	Edition
	Side Side
	// Member is who gave it to the hub. It is empty for what began in this store, or on a paired device.
	Member string
	// Live is set while it has its payload.
	Live bool
}

// Traces returns those of a subject's records in the order of their arrival, with no payloads.
func (r Reader) Traces(ctx context.Context, subject string) (traces []Trace, err error) {
	err = r.eachTrace(ctx, func(t Trace) { traces = append(traces, t) }, "''", "c.subject = ?", subject)
	return traces, err
}

// EachTeamRecord calls visit for each record that has gone to or from a hub, with its payload.
func (r Reader) EachTeamRecord(ctx context.Context, visit func(Trace)) error {
	return r.eachTrace(ctx, visit, "coalesce(c.payload, '')", ofTeam)
}

// EachTraceIn is like [Reader.EachTeamRecord], for one project and with no payloads.
func (r Reader) EachTraceIn(ctx context.Context, project string, visit func(Trace)) error {
	return r.eachTrace(ctx, visit, "''", "l.stream IN (?, ?, ?)", OnHub.Stream(project), FromHub.Stream(project), ToHub.Stream(project))
}

func (r Reader) eachTrace(ctx context.Context, visit func(Trace), payload, condition string, args ...any) error {
	_, err := all(ctx, r, func(rows *sql.Rows) (none struct{}, err error) {
		var t Trace
		if err = rows.Scan(&t.Sum, &t.Subject, &t.Rank, &t.Payload, &t.Live, &t.Stream, &t.Project, &t.Kind, &t.Member); err == nil {
			t.Side = SideOf(t.Stream)
			visit(t)
		}
		return none, err
	}, "SELECT c.sum, c.subject, c.rank, "+payload+", c.payload IS NOT NULL, l.stream, l.project, l.kind, CASE WHEN "+ofTeam+` THEN l.head ELSE '' END
		FROM records c JOIN links l ON l.id = c.link WHERE `+condition+" ORDER BY c.link, c.position", args...)
	return err
}

// OutdateSessions drops the payloads of a stream's reports and transcripts.
func (tx *Tx) OutdateSessions(ctx context.Context, stream string) error {
	return tx.exec(ctx, "UPDATE records SET payload = NULL WHERE link IN (SELECT id FROM links WHERE stream = ? AND kind IN (?, ?))", stream, ReportRecord, TranscriptRecord)
}

// OutdateStrikes drops the payloads of the strikes that come after a number in a stream.
func (tx *Tx) OutdateStrikes(ctx context.Context, stream string, number int64) error {
	return tx.exec(ctx, "UPDATE records SET payload = NULL WHERE link IN (SELECT id FROM links WHERE stream = ? AND kind = ? AND number > ?)", stream, StrikeRecord, number)
}

// TellTeam has the next sync tell a project's team of a tombstone.
func (tx *Tx) TellTeam(ctx context.Context, project string, t Tombstone) error {
	return tx.exec(ctx, "INSERT INTO unsent (kind, subject) VALUES (?, ?) ON CONFLICT DO NOTHING", RetractionRecord, project+" "+t.String())
}

// The facts that are no business of the paired devices'.
const (
	TeamFact = "team" // on a member's device
	HubFact  = "hub"  // on a hub, from its first sync
)

// RemoveFact deletes what was noted under a name.
func (tx *Tx) RemoveFact(ctx context.Context, name string) error {
	return tx.exec(ctx, "DELETE FROM replica WHERE name = ?", name)
}

// HasUnsent reports whether anything has changed that is not published yet.
// A device's erasures count only if it is paired, since they wait for that.
func (r Reader) HasUnsent(ctx context.Context, paired bool) (bool, error) {
	waits := ErasureRecord
	if paired {
		waits = ""
	}
	return one(ctx, r, scanValue[bool], "SELECT EXISTS (SELECT 1 FROM unsent WHERE kind <> ?)", waits)
}
