package cli

import (
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/setup"
)

const modelForms = "claude, codex, ollama/NAME, openai/NAME or anthropic/NAME"

// chooseModel saves the model that --model names.
func (a *app) chooseModel(id string, dryRun bool) error {
	settings, err := config.LoadSettings(a.env)
	if err != nil {
		return err
	}
	if dryRun {
		a.sayf("The model would be set to %s in %s\n", id, a.env.SettingsFile)
		return nil
	}
	if err := setup.ChooseModel(a.env, id); err != nil {
		return err
	}
	if a.sayf("The model is set to %s in %s\n", id, a.env.SettingsFile); id != "off" {
		a.sayf("It reads each session as that ends, up to %d tokens a day. For past sessions: baton close --all\n", settings.Model.DailyTokens)
	}
	return nil
}
