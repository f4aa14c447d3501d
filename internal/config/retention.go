package config

import (
	"errors"
	"time"
)

// RetentionSettings is the [retention] table. Zero turns either limit off.
type RetentionSettings struct {
	// Days is how long after its end a session's events are kept.
	Days int `toml:"days" json:"days"`
	// MaxMB is the size, in millions of bytes, above which the oldest events go.
	MaxMB float64 `toml:"max_mb" json:"max_mb"`
}

// On reports whether anything ever expires.
func (s RetentionSettings) On() bool { return s.Days > 0 || s.MaxMB > 0 }

// Outlived reports whether something that ended at a time is too old to keep.
func (s RetentionSettings) Outlived(ended, now time.Time) bool {
	return s.Days > 0 && !ended.IsZero() && ended.Before(now.AddDate(0, 0, -s.Days))
}

// Excess returns by how many bytes a size is above the cap, or 0.
func (s RetentionSettings) Excess(size int64) int64 {
	if s.MaxMB == 0 {
		return 0
	}
	return max(0, size-int64(s.MaxMB*1e6))
}

func (s RetentionSettings) check() error {
	const mostDays, mostMB = 100_000, 1e9
	if valid := s.Days >= 0 && s.Days <= mostDays && s.MaxMB >= 0 && s.MaxMB <= mostMB; !valid {
		return errors.New("retention.days must be from 0 to 100000, and retention.max_mb from 0 to 1000000000; 0 turns either off")
	}
	return nil
}
