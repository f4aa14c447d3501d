package config

// Forgotten holds a copy of the tombstones, which outlasts damage to the store.
func (h Home) Forgotten() string { return h.path("forgotten.json") }

// Backups is the folder of the copies of the store that baton makes before it migrates, repairs or replaces it.
func (h Home) Backups() string { return h.path("backups") }

// Retention says when the retention settings were last applied, and how that went.
func (h Home) Retention() string { return h.path("retention.json") }
