package store

import (
	"context"
	"database/sql"
)

// ErasureNews is what a machine must know of a shared store's erasures.
type ErasureNews struct {
	Era Era
	// Chores are those that each has left with [Eraser.LeaveChores].
	Chores []string
	// Unfinished is set if the tables, or their files, still hold something that is forgotten.
	Unfinished bool
}

// LeaveChores tells the other machines of a shared store which of their files to clear. It names them, and quotes nothing.
func (er *Eraser) LeaveChores(ctx context.Context, chores any) error {
	if !er.Shared() {
		return nil
	}
	return er.exec(ctx, "UPDATE erasures SET chores = ? WHERE id = (SELECT max(id) FROM erasures)", toJSON(chores))
}

// ErasuresSince returns the news since an era, or all of it if the store has never been in that one.
func (r Reader) ErasuresSince(ctx context.Context, era Era) (news ErasureNews, err error) {
	if news, err = one(ctx, r, func(rows *sql.Rows) (n ErasureNews, err error) {
		err = rows.Scan(&n.Era, &n.Unfinished)
		return n, err
	}, "SELECT coalesce(max(id), 0), bool_or(NOT purged) IS TRUE OR EXISTS (SELECT 1 FROM tombstones WHERE pending) FROM erasures"); err != nil || news.Era == era {
		return news, err
	}
	if era > news.Era {
		era = 0
	}
	news.Chores, err = all(ctx, r, scanValue[string], "SELECT chores FROM erasures WHERE id > ? ORDER BY id", era)
	return news, err
}
