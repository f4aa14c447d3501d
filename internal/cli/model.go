package cli

import (
	"cmp"
	"fmt"
	"os/exec"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/handoff"
	"github.com/baton/baton/internal/model"
	"github.com/baton/baton/internal/setup"
)

const modelForms = "claude, codex, ollama/NAME, openai/NAME or anthropic/NAME"

// offerModel saves the model that --model names, or else offers the choice. Only a person or that flag chooses one.
func (a *app) offerModel(id string, f editFlags) error {
	settings, err := config.LoadSettings(a.env)
	switch {
	case err != nil:
		return err
	case id != "":
	case settings.Model.Model != "" || a.getenv("BATON_MODEL") != "":
		return nil
	case f.yes || f.dryRun || a.json || !a.atTerminal():
		a.sayf("No model is chosen, and none is needed. To have one write up each session: baton init --model MODEL\nMODEL is %s.\n", modelForms)
		return nil
	default:
		if id = a.askForModel(); id == "" {
			return nil
		}
	}
	if f.dryRun {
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

// askForModel returns the user's choice, or "" for none.
func (a *app) askForModel() string {
	a.sayf("\nbaton needs no model. With one, each session that ends is also sent to it, redacted, to be written up.\n")
	for _, command := range []string{"claude", "codex"} {
		if _, err := exec.LookPath(command); err == nil {
			a.sayf("  %-15s your own %s command: it needs no key, and counts against your plan\n", command, command)
		}
	}
	a.sayf("  ollama/NAME     a model on this machine\n  openai/NAME     OpenAI, or a server like it\n  anthropic/NAME  Anthropic's API\n")
	for {
		a.sayf("Model (Enter for none): ")
		line, err := a.readLine()
		if err != nil {
			a.sayf("\n")
		}
		id := strings.TrimSpace(line)
		if err != nil || id == "" || id == "none" {
			return ""
		}
		if err = setup.CheckModel(a.env, id); err == nil {
			return id
		}
		a.warnf("%v", err)
	}
}

// spending is the ledger's part of stats. It covers every project.
type spending struct {
	Model       string      `json:"model"`
	TokensToday int         `json:"tokens_today"`
	DailyTokens int         `json:"daily_tokens"`
	Uses        []model.Use `json:"uses"`
}

func (a *app) spending() (spending, error) {
	settings, err := config.LoadSettings(a.env)
	if err != nil {
		a.warnf("%v", err) // the ledger can be read all the same
	}
	calls, err := model.Calls(a.env.Home, time.Time{})
	return spending{model.Choice(a.env, settings.Model), model.SpentOn(time.Now(), calls), settings.Model.DailyTokens, model.Uses(calls)}, err
}

func (s spending) text() string {
	if s.Model == "" && len(s.Uses) == 0 {
		return ""
	}
	var text strings.Builder
	fmt.Fprintf(&text, "\nModel: %s. Tokens today: %d of %d.\n", cmp.Or(s.Model, "none"), s.TokensToday, s.DailyTokens)
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for i, u := range s.Uses {
		if i == 0 {
			fmt.Fprintln(table, "model\tfor\tcalls\tfailed\ttokens in\ttokens out\tmean in\tmean time")
		}
		fmt.Fprintf(table, "%s\t%s\t%d\t%d\t%d\t%d\t%d\t%.1f s\n", u.Model, strings.TrimSpace(u.Purpose+" "+u.Role), u.Calls, u.Failed,
			u.InputTokens, u.OutputTokens, u.MeanInputTokens, float64(u.MeanMillis)/1000)
	}
	_ = table.Flush() // it writes to memory
	return text.String()
}

func modelHealthText(m setup.ModelHealth, now time.Time) string {
	text := "Model " + m.ID + ": "
	switch {
	case len(m.Problems) > 0:
		text += "failing; handoffs are written without it\n"
	case m.LastCall.IsZero():
		text += "chosen; no call lately\n"
	default:
		text += "works; last call " + handoff.Age(m.LastCall, now) + "\n"
	}
	if m.Waiting > 0 {
		text += "  Waiting for it: " + handoff.Count(m.Waiting, "session") + "\n"
	}
	if len(m.GivenUp) > 0 {
		text += fmt.Sprintf("  Given up on: %s. To try the latest again: baton close %s\n", handoff.Count(len(m.GivenUp), "session"), m.GivenUp[0])
	}
	return text
}
