package store

import (
	"context"
	"database/sql"
	"errors"
)

// RecordKind says what the records of a link are.
type RecordKind string

// The kinds.
const (
	DeviceRecord     RecordKind = "device"
	ErasureRecord    RecordKind = "erasure"
	MemoryRecord     RecordKind = "memory"
	StrikeRecord     RecordKind = "strike"
	ReportRecord     RecordKind = "report"
	ReviewRecord     RecordKind = "review"
	TranscriptRecord RecordKind = "transcript"
)

// Link is the row of one link of a device's stream.
type Link struct {
	Row     int64
	Hash    string
	Stream  string
	Number  int64
	Kind    RecordKind
	Project string
	// Withheld is set if it came without its records.
	Withheld bool
	// Head is what was signed, and the signature.
	Head string
}

// Entry is the row of one record.
type Entry struct {
	Sum, Subject string
	Rank         int64
	// Payload is empty once the record is erased or outdated.
	Payload string
}

// Edition is a record with what its link says of it.
type Edition struct {
	Entry
	Link, Stream, Project string
	Kind                  RecordKind
}

func (r Reader) links(ctx context.Context, condition string, args ...any) ([]Link, error) {
	return all(ctx, r, func(rows *sql.Rows) (l Link, err error) {
		err = rows.Scan(&l.Row, &l.Hash, &l.Stream, &l.Number, &l.Kind, &l.Project, &l.Withheld, &l.Head)
		return l, err
	}, "SELECT id, hash, stream, number, kind, project, withheld, head FROM links WHERE "+condition, args...)
}

// Link returns the link with a hash. Its Row is 0 if there is none.
func (r Reader) Link(ctx context.Context, hash string) (Link, error) {
	links, err := r.links(ctx, "hash = ?", hash)
	if len(links) == 0 {
		return Link{}, err
	}
	return links[0], nil
}

// LinksAfter returns those of a stream that have a higher number, each after the one that it follows.
func (r Reader) LinksAfter(ctx context.Context, stream string, number int64) ([]Link, error) {
	return r.links(ctx, "stream = ? AND number > ? ORDER BY id", stream, number)
}

// Unapplied returns the links that the store's content does not show yet, oldest first.
func (r Reader) Unapplied(ctx context.Context) ([]Link, error) {
	return r.links(ctx, "NOT applied ORDER BY id")
}

// Tips returns the last link of each stream, without its head. A stream that has forked has several.
func (r Reader) Tips(ctx context.Context) ([]Link, error) {
	return all(ctx, r, func(rows *sql.Rows) (l Link, err error) {
		err = rows.Scan(&l.Row, &l.Hash, &l.Stream, &l.Number)
		return l, err
	}, "SELECT id, hash, stream, number FROM links WHERE tip ORDER BY stream, hash")
}

// Withheld returns each stream and project of which a link came without its records.
func (r Reader) Withheld(ctx context.Context) ([]Link, error) {
	return all(ctx, r, func(rows *sql.Rows) (l Link, err error) {
		err = rows.Scan(&l.Project, &l.Stream)
		return l, err
	}, "SELECT DISTINCT project, stream FROM links WHERE withheld ORDER BY project, stream")
}

// AddLink stores a link that follows prev, with its records. One that was withheld gains its records.
func (tx *Tx) AddLink(ctx context.Context, l Link, prev string, entries []Entry, applied bool) error {
	row, err := one(ctx, tx.Reader, scanValue[int64], `INSERT INTO links (hash, stream, number, kind, project, tip, withheld, applied, head)
		VALUES (?, ?, ?, ?, ?, TRUE, ?, ?, ?) ON CONFLICT (hash) DO UPDATE SET withheld = excluded.withheld, applied = excluded.applied RETURNING id`,
		l.Hash, l.Stream, l.Number, l.Kind, l.Project, l.Withheld, applied, l.Head)
	if err != nil {
		return err
	}
	add, err := tx.tx.PrepareContext(ctx, "INSERT INTO records (link, position, sum, subject, rank, payload) VALUES (?, ?, ?, ?, ?, nullif(?, ''))")
	if err != nil {
		return err
	}
	defer add.Close()
	for i, e := range entries {
		if _, err := add.ExecContext(context.WithoutCancel(ctx), row, i, e.Sum, e.Subject, e.Rank, e.Payload); err != nil {
			return err
		}
	}
	return tx.exec(ctx, "UPDATE links SET tip = FALSE WHERE hash = ?", prev)
}

// RemoveLink deletes a link that nothing follows, and which followed prev.
func (tx *Tx) RemoveLink(ctx context.Context, l Link, prev string) error {
	return errors.Join(tx.DeleteLink(ctx, l),
		tx.exec(ctx, "UPDATE links SET tip = TRUE WHERE hash = ?1 AND NOT EXISTS (SELECT 1 FROM links WHERE stream = ?2 AND number = ?3 AND head ->> 'prev' = ?1)",
			prev, l.Stream, l.Number))
}

// SetApplied records that the store's content shows a link. It belongs in the transaction that makes that so.
func (tx *Tx) SetApplied(ctx context.Context, l Link) error {
	return tx.exec(ctx, "UPDATE links SET applied = TRUE WHERE id = ?", l.Row)
}

// Entries returns the records of a link.
func (r Reader) Entries(ctx context.Context, l Link) ([]Entry, error) {
	return all(ctx, r, func(rows *sql.Rows) (e Entry, err error) {
		err = rows.Scan(&e.Sum, &e.Subject, &e.Rank, &e.Payload)
		return e, err
	}, "SELECT sum, subject, rank, coalesce(payload, '') FROM records WHERE link = ? ORDER BY position", l.Row)
}

// Editions returns the records of one kind that some subjects have, in the order of their arrival.
// With appliedOnly it leaves out those that the user cannot have seen yet.
func (r Reader) Editions(ctx context.Context, kind RecordKind, subjects []string, appliedOnly bool) (map[string][]Edition, error) {
	editions := map[string][]Edition{}
	_, err := all(ctx, r, func(rows *sql.Rows) (none struct{}, err error) {
		e := Edition{Kind: kind}
		err = rows.Scan(&e.Sum, &e.Subject, &e.Rank, &e.Payload, &e.Link, &e.Stream, &e.Project)
		editions[e.Subject] = append(editions[e.Subject], e)
		return none, err
	}, `SELECT c.sum, c.subject, c.rank, c.payload, l.hash, l.stream, l.project FROM records c JOIN links l ON l.id = c.link
		WHERE c.subject IN (SELECT value FROM json_each(?)) AND c.payload IS NOT NULL AND l.kind = ? AND (l.applied OR NOT ?)
		ORDER BY c.link, c.position`, toJSON(subjects), kind, appliedOnly)
	return editions, err
}

// Outdate drops the payload of a record that a later one has replaced.
func (tx *Tx) Outdate(ctx context.Context, e Entry) error {
	return tx.exec(ctx, "UPDATE records SET payload = NULL WHERE subject = ? AND sum = ?", e.Subject, e.Sum)
}
