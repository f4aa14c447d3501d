package config

import "errors"

// RetroSettings is the [retro] table.
type RetroSettings struct {
	// HindsightURL is the server's address, or "off".
	HindsightURL  string `toml:"hindsight_url"`
	HindsightBank string `toml:"hindsight_bank"`
	// HindsightTimeout is how many seconds a run may spend on the server.
	HindsightTimeout float64 `toml:"hindsight_timeout"`
	// UseModel lets the chosen model word the docs.
	UseModel bool `toml:"use_model"`
}

func usualRetro() RetroSettings {
	return RetroSettings{HindsightURL: "http://127.0.0.1:9177", HindsightTimeout: 20, UseModel: true}
}

func (s RetroSettings) check() error {
	const hour = 60 * 60
	if valid := s.HindsightTimeout > 0 && s.HindsightTimeout <= hour; !valid {
		return errors.New("retro.hindsight_timeout is in seconds, and must be above 0 and at most an hour")
	}
	return nil
}
