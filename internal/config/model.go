package config

import (
	"errors"
	"fmt"
)

// ModelSettings is the [model] table.
type ModelSettings struct {
	// Model is PROVIDER/NAME, or empty while no model is chosen.
	Model string `toml:"model"`
	// URL is the chosen provider's server, and KeyEnv the variable that holds the key for it.
	URL    string `toml:"url"`
	KeyEnv string `toml:"key_env"`
	// Window is the number of tokens that the model can see, or 0 for the provider's usual.
	Window      int `toml:"window"`
	DailyTokens int `toml:"daily_tokens"`
	Retries     int `toml:"retries"`
	// The time-outs are in seconds: for the first byte of a reply, between bytes, and for a whole call.
	FirstByteTimeout float64 `toml:"first_byte_timeout"`
	StallTimeout     float64 `toml:"stall_timeout"`
	Timeout          float64 `toml:"timeout"`
}

// SmallestWindow is the fewest tokens in which a model can be asked anything useful.
const SmallestWindow = 2048

func usualModel() ModelSettings {
	return ModelSettings{DailyTokens: 1_000_000, Retries: 2, FirstByteTimeout: 180, StallTimeout: 60, Timeout: 600}
}

func (s ModelSettings) check() error {
	const mostRetries, day = 10, 24 * 60 * 60
	for _, seconds := range []float64{s.FirstByteTimeout, s.StallTimeout, s.Timeout} {
		if valid := seconds > 0 && seconds <= day; !valid {
			return errors.New("the time-outs under [model] are in seconds, and must be above 0 and at most a day")
		}
	}
	switch {
	case s.Window != 0 && s.Window < SmallestWindow:
		return fmt.Errorf("model.window must be at least %d", SmallestWindow)
	case s.DailyTokens < 0:
		return errors.New("model.daily_tokens must not be negative")
	case s.Retries < 0 || s.Retries > mostRetries:
		return fmt.Errorf("model.retries must be from 0 to %d", mostRetries)
	}
	return nil
}
