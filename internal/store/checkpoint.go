package store

import "context"

// CheckpointAside begins to move what has been committed from SQLite's log to its database, unless that is under way.
// A commit does so by itself once the log is long, but then a long job stands still while the disk is waited for.
func (s *Store) CheckpointAside() {
	e, local := s.engine.(sqlite)
	if !local || !e.checkpointing.TryLock() {
		return
	}
	go func() {
		defer e.checkpointing.Unlock()
		// Were it to take the job's connection, the job would fill another with cached pages.
		if own, err := connect(e.path, "mode=rw"); err == nil {
			_, _ = own.db.ExecContext(context.Background(), "PRAGMA wal_checkpoint(PASSIVE)") // the log keeps all until one succeeds
			_ = own.Close()
		}
	}()
}
