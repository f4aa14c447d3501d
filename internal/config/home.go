package config

import "path/filepath"

// Home is the folder that holds everything baton stores. Its methods are the
// whole layout; docs/storage.md describes it for users.
type Home string

func (h Home) path(name string) string { return filepath.Join(string(h), name) }

// Database is the store, which only SQLite may open.
func (h Home) Database() string { return h.path("baton.db") }

// Spool is the folder of hook entries that wait for the worker.
func (h Home) Spool() string { return h.path("spool") }

// Lock is held by the one process that reads transcripts into the store.
func (h Home) Lock() string { return h.path("worker.lock") }

// TurnLock is held by the one worker that waits for [Home.Lock].
func (h Home) TurnLock() string { return h.path("turn.lock") }

// EmbedLock is held by the one process that embeds.
func (h Home) EmbedLock() string { return h.path("embed.lock") }

// CloseLock is held by the one process that has a model compress sessions.
func (h Home) CloseLock() string { return h.path("close.lock") }

// Ledger is the folder that records every call to a model.
func (h Home) Ledger() string { return h.path("ledger") }

// Problem holds the worker's last error, and is absent while all is well.
func (h Home) Problem() string { return h.path("problem.txt") }

// Erasing exists while an erasure is pending, and says which files are still to be cleared.
func (h Home) Erasing() string { return h.path("erasing.json") }

// Noticed holds the number of the last erasure of a shared store that this home has taken on.
func (h Home) Noticed() string { return h.path("noticed.txt") }

// Handoffs is the folder of plain copies, served when the store cannot be read.
func (h Home) Handoffs() string { return h.path("handoffs") }

// Notes holds a folder of live notes for each session.
func (h Home) Notes() string { return h.path("notes") }

// Monitor holds what the session monitor knows of sessions, contacts and groups.
func (h Home) Monitor() string { return h.path("monitor") }

// Consulting holds a lock for each live consultation.
func (h Home) Consulting() string { return h.path("consulting") }

// Retro is the folder that records where solution docs have been written.
func (h Home) Retro() string { return h.path("retro") }

// RetroLock is held by the one process that writes solution docs.
func (h Home) RetroLock() string { return filepath.Join(h.Retro(), "retro.lock") }

// Checks is the folder that remembers what git last said about each branch.
func (h Home) Checks() string { return h.path("checks") }

// Activity is the folder of journals that say which sessions were active when.
func (h Home) Activity() string { return h.path("activity") }

// Gaps is the folder that records when capture was off.
func (h Home) Gaps() string { return h.path("gaps") }

// Only lists the repositories that capture is limited to, one a line.
func (h Home) Only() string { return h.path("only.txt") }

// Installed records what init did.
func (h Home) Installed() string { return h.path("installed.json") }

// Schedules is the folder of commands that the system runs at intervals.
func (h Home) Schedules() string { return h.path("schedules") }

// Sync is the folder of this device's keys, its ways to its peers, and its last contacts.
func (h Home) Sync() string { return h.path("sync") }

// Paired holds this device's keys, and is absent until it has paired.
func (h Home) Paired() string { return filepath.Join(h.Sync(), "device.json") }

// Joined holds the address of this device's hub and its token, and is absent until it has joined one.
func (h Home) Joined() string { return h.path("hub.json") }

// Forgotten holds a copy of the tombstones, which outlasts damage to the store.
func (h Home) Forgotten() string { return h.path("forgotten.json") }

// Backups is the folder of the copies of the store that baton makes before it migrates, repairs or replaces it.
func (h Home) Backups() string { return h.path("backups") }

// Retention says when the retention settings were last applied, and how that went.
func (h Home) Retention() string { return h.path("retention.json") }

// Bin is the folder for a copy of a binary whose own path would not last.
func (h Home) Bin() string { return h.path("bin") }

// Contents lists all that baton may have put in the folder, which the user may
// share with other files. Bin is left out, since it may well be the user's own.
func (h Home) Contents() []string {
	return []string{
		h.Schedules(), h.Sync(), h.Joined(), h.Retro(), h.Ledger(), h.CloseLock(), h.Erasing(), h.Noticed(), h.Monitor(), h.Forgotten(), h.Backups(), h.Retention(),
		h.Database(), h.Database() + "-wal", h.Database() + "-shm", h.Spool(), h.Problem(), h.Handoffs(), h.Notes(), h.Consulting(),
		h.Checks(), h.Activity(), h.Gaps(), h.Only(), h.Installed(), h.EmbedLock(), h.TurnLock(), h.Lock(),
	}
}
