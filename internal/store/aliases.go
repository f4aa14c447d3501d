package store

import "context"

// SaveAliases records further ids of a session.
func (tx *Tx) SaveAliases(ctx context.Context, s Record, ids []string) error {
	for _, id := range ids {
		if err := tx.exec(ctx, "INSERT INTO aliases (native_id, session) VALUES (?, ?) ON CONFLICT DO NOTHING", id, s.Row); err != nil {
			return err
		}
	}
	return nil
}
