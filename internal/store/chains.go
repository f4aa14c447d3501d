package store

import (
	"context"
	"errors"
	"time"
)

// These let a repair of sync's chains have records sent, or applied, again.

// ofDevices is the condition on links that they are of a device's signed chain, and not of a team's log.
const ofDevices = "NOT " + ofTeam

// SignedLinks returns the links of all devices, each after the one that it follows.
func (r Reader) SignedLinks(ctx context.Context) ([]Link, error) {
	return r.links(ctx, ofDevices+" ORDER BY id")
}

// Withhold drops a link's records, so that the next device to be met sends them again.
func (tx *Tx) Withhold(ctx context.Context, l Link) error {
	return errors.Join(tx.exec(ctx, "DELETE FROM records WHERE link = ?", l.Row), tx.exec(ctx, "UPDATE links SET withheld = TRUE, applied = TRUE WHERE id = ?", l.Row))
}

// DeleteLink deletes a link whatever follows it. Follow it with [Tx.SetTip] for those that are left.
func (tx *Tx) DeleteLink(ctx context.Context, l Link) error {
	return errors.Join(tx.exec(ctx, "DELETE FROM records WHERE link = ?", l.Row), tx.exec(ctx, "DELETE FROM links WHERE id = ?", l.Row))
}

// SetTip records whether a link is the last of its stream.
func (tx *Tx) SetTip(ctx context.Context, l Link, tip bool) error {
	return tx.exec(ctx, "UPDATE links SET tip = ? WHERE id = ?", tip, l.Row)
}

// RemoveLooseRecords deletes the records of no link, which the next link to get its number would take for its own.
func (tx *Tx) RemoveLooseRecords(ctx context.Context) error {
	return tx.exec(ctx, "DELETE FROM records WHERE link NOT IN (SELECT id FROM links)")
}

// LooseRecords counts the records of no link.
func (r Reader) LooseRecords(ctx context.Context) (int, error) {
	return one(ctx, r, scanValue[int], "SELECT count(*) FROM records WHERE link NOT IN (SELECT id FROM links)")
}

// Reapply has the next sync apply a subject's records again, and reports whether it has any.
func (tx *Tx) Reapply(ctx context.Context, subject string) (bool, error) {
	rows, err := all(ctx, tx.Reader, scanValue[int64],
		"UPDATE links SET applied = FALSE WHERE "+ofDevices+" AND id IN (SELECT link FROM records WHERE subject = ? AND payload IS NOT NULL) RETURNING id", subject)
	return len(rows) > 0, err
}

// ReapplyAll has the next sync apply again the records of all memories, strikes and reports.
func (tx *Tx) ReapplyAll(ctx context.Context) error {
	return tx.exec(ctx, "UPDATE links SET applied = FALSE WHERE kind IN (?, ?, ?) AND NOT withheld AND "+ofDevices, MemoryRecord, StrikeRecord, ReportRecord)
}

// NewEra tells whoever has read the store, or a folder that it syncs with, that what they know may no longer hold.
func (tx *Tx) NewEra(ctx context.Context) error {
	return tx.exec(ctx, "INSERT INTO erasures (time) VALUES (?)", toMillis(time.Now()))
}
