package setup

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/tomledit"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/model"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/internal/store"
)

// CheckModel returns an error unless id is "off" or has the form of a model. It calls none.
func CheckModel(env config.Env, id string) error {
	if id == "off" {
		return nil
	}
	_, err := model.New(env, config.ModelSettings{}, id)
	return err
}

// ChooseModel writes the user's choice into config.toml, and leaves the rest of the file as it is.
func ChooseModel(env config.Env, id string) error {
	data, err := safefile.Read(env.SettingsFile)
	if err == nil {
		data, err = tomledit.Put(data, "model", tomledit.Pair{Key: "model", Value: tomledit.String(id)})
	}
	if err != nil {
		return fmt.Errorf("%s: %w", env.SettingsFile, err)
	}
	return safefile.WriteDurably(env.SettingsFile, data, safefile.FileMode)
}

// ModelHealth says how the chosen model has been doing. It is read from the ledger, and costs no call.
type ModelHealth struct {
	ID       string    `json:"id"`
	LastCall time.Time `json:"last_call,omitzero"`
	// Waiting counts the sessions that are yet to be compressed, and GivenUp has the REFs of those that failed too often.
	Waiting  int             `json:"waiting"`
	GivenUp  []string        `json:"given_up"`
	Problems []agent.Problem `json:"problems"`
}

// examineModel returns nil if no model is chosen. s is nil if the store cannot be read.
func examineModel(ctx context.Context, env config.Env, s *store.Store) *ModelHealth {
	settings, err := config.LoadSettings(env)
	m := &ModelHealth{ID: model.Choice(env, settings.Model), GivenUp: []string{}, Problems: []agent.Problem{}}
	if err != nil || m.ID == "" {
		return nil
	}
	client, err := model.Chosen(env, settings.Model)
	var calls []model.Call
	if err == nil {
		calls, err = model.Calls(env.Home, time.Now().AddDate(0, 0, -7))
	}
	if err != nil {
		m.Problems = append(m.Problems, agent.Problem{What: err.Error(), Fix: "mend that, or run: baton init --model off"})
		return m
	}
	var fault model.Fault
	for _, call := range calls {
		if call.Model == m.ID && call.Ended && call.Fault != model.Interrupted {
			m.LastCall, fault = call.Time, call.Fault
		}
	}
	var jobs []store.Job
	if s != nil {
		jobs, _ = s.Jobs(ctx, store.Everywhere()) // the store has just been verified
	}
	for _, job := range jobs {
		if job.Due.IsZero() {
			m.GivenUp = append(m.GivenUp, job.Ref())
			continue
		}
		// The ledger has neither a call that the cap turned away, nor what became of a reply.
		if m.Waiting++; fault == "" && slices.Contains([]model.Fault{model.OverCap, model.BadReply}, model.Fault(job.Fault)) {
			fault = model.Fault(job.Fault)
		}
	}
	if fault != "" {
		m.Problems = append(m.Problems, agent.Problem{
			What: "when last asked, " + m.ID + " " + string(fault), Fix: client.Remedy(fault) + "; baton close tries at once, and shows the whole error",
		})
	}
	return m
}
