package config

import (
	"errors"
	"fmt"
	"time"
)

// ConsultSettings is the [consult] table.
type ConsultSettings struct {
	// Enabled says whether the MCP tool is listed. Unset, that is worked out from the rest.
	Enabled *bool `toml:"enabled"`
	// Model serves every role, and Role answers when none is named.
	Model string `toml:"model"`
	Role  string `toml:"role"`

	Turns          int     `toml:"turns"`
	Decisions      int     `toml:"decisions"`
	Messages       int     `toml:"messages"`
	ToolCalls      int     `toml:"tool_calls"`
	WarnTokens     int     `toml:"warn_tokens"`
	CriticalTokens int     `toml:"critical_tokens"`
	WarnTurns      int     `toml:"warn_turns"`
	IdleMinutes    float64 `toml:"idle_minutes"`
	SweepMinutes   float64 `toml:"sweep_minutes"`

	Budgets Budgets `toml:"budgets"`
	// Services gives the address of each service that is to be probed.
	Services map[string]string `toml:"services"`
	// Roles changes the built-in roles, field by field, or adds to them.
	Roles map[string]RoleSettings `toml:"roles"`
}

// Budgets are the most tokens that each tier of an adviser's context may take.
type Budgets struct {
	Project  int `toml:"project"`
	Role     int `toml:"role"`
	Status   int `toml:"status"`
	Activity int `toml:"activity"`
	Git      int `toml:"git"`
	Summary  int `toml:"summary"`
}

// RoleSettings describes an adviser.
type RoleSettings struct {
	Title            string   `toml:"title" json:"title"`
	Model            string   `toml:"model" json:"model"`
	Enabled          *bool    `toml:"enabled" json:"enabled"`
	Responsibilities []string `toml:"responsibilities" json:"responsibilities"`
	MayApprove       []string `toml:"may_approve" json:"may_approve"`
	Escalates        []string `toml:"escalates" json:"escalates"`
	Collaborators    []string `toml:"collaborators" json:"collaborators"`
	Instructions     string   `toml:"instructions" json:"instructions,omitempty"`
	Temperature      *float64 `toml:"temperature" json:"temperature,omitempty"`
	MaxTokens        int      `toml:"max_tokens" json:"max_tokens"`
}

func usualConsult() ConsultSettings {
	return ConsultSettings{
		Turns: 5, Decisions: 5, Messages: 5, ToolCalls: 4,
		WarnTokens: 4000, CriticalTokens: 6000, WarnTurns: 8, IdleMinutes: 60, SweepMinutes: 15,
		Budgets: Budgets{Project: 1100, Role: 300, Status: 150, Activity: 400, Git: 80, Summary: 300},
	}
}

// Idle is how long a consultation lasts after its last answer.
func (s ConsultSettings) Idle() time.Duration {
	return time.Duration(s.IdleMinutes * float64(time.Minute))
}

// Sweep is the time between sweeps for those that have expired.
func (s ConsultSettings) Sweep() time.Duration {
	return time.Duration(s.SweepMinutes * float64(time.Minute))
}

func (s ConsultSettings) check() error {
	const year, mostTokens = 366 * 24 * 60, 1_000_000
	b := s.Budgets
	for _, minutes := range []float64{s.IdleMinutes, s.SweepMinutes} {
		if valid := minutes > 0 && minutes <= year; !valid {
			return errors.New("consult.idle_minutes and consult.sweep_minutes must be above 0, and at most a year")
		}
	}
	for _, n := range []int{s.Turns, s.Decisions, s.Messages, s.ToolCalls, s.WarnTokens, s.CriticalTokens, s.WarnTurns, b.Project, b.Role, b.Status, b.Activity, b.Git, b.Summary} {
		if n < 0 || n > mostTokens {
			return fmt.Errorf("the counts under [consult] must be from 0 to %d", mostTokens)
		}
	}
	for name, role := range s.Roles {
		if role.MaxTokens < 0 {
			return fmt.Errorf("consult.roles.%s.max_tokens must not be negative", name)
		}
	}
	return nil
}
