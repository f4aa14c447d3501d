package config

import (
	"errors"
	"fmt"
)

// NotesSettings is the [notes] table.
type NotesSettings struct {
	// Enabled lets the worker keep notes. They can be asked for either way.
	Enabled bool `toml:"enabled"`
	// UseModel lets the chosen model write them.
	UseModel     bool `toml:"use_model"`
	StartTokens  int  `toml:"start_tokens"`
	UpdateTokens int  `toml:"update_tokens"`
	ToolCalls    int  `toml:"tool_calls"`
	MaxBytes     int  `toml:"max_bytes"`
}

func usualNotes() NotesSettings {
	return NotesSettings{Enabled: true, UseModel: true, StartTokens: 10_000, UpdateTokens: 5_000, ToolCalls: 3, MaxBytes: 8_000}
}

func (s NotesSettings) check() error {
	const leastBytes = 500
	switch {
	case min(s.StartTokens, s.UpdateTokens, s.ToolCalls) < 0:
		return errors.New("notes.start_tokens, notes.update_tokens and notes.tool_calls must not be negative")
	case s.MaxBytes < leastBytes:
		return fmt.Errorf("notes.max_bytes must be at least %d", leastBytes)
	}
	return nil
}
