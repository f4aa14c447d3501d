package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/baton/baton/internal/handoff"
	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/internal/retro"
	"github.com/baton/baton/internal/solution"
	"github.com/baton/baton/internal/worker"
)

// concludeRetro applies what the user accepts, and prints the result.
func (a *app) concludeRetro(ctx context.Context, result worker.Retrospect, f retroFlags, dir string) (err error) {
	for _, note := range result.Notes {
		a.warnf("%s", note)
	}
	if len(result.Sessions) == 0 {
		a.warnf("no session was found; --all looks in every project, and --agent hermes in that assistant's chats")
	}
	short := strings.NewReplacer(dir+string(filepath.Separator), "").Replace
	text := sessionsText(result, short)
	if result.Hindsight.Status == "current" {
		text += result.Hindsight.Message + "\n"
	} else if result.Hindsight.Message != "" {
		a.warnf("%s", result.Hindsight.Message)
	}
	var accepted []*retro.Suggestion
	for _, id := range f.apply {
		i := slices.IndexFunc(result.Suggestions, func(s *retro.Suggestion) bool { return s.ID == id && s.Target != "" })
		if i < 0 {
			return fmt.Errorf("no suggestion that can be applied has the id %q, so none was; give the flags of the run that showed it", id)
		}
		if !slices.Contains(accepted, result.Suggestions[i]) {
			accepted = append(accepted, result.Suggestions[i])
		}
	}
	switch {
	case f.review:
		a.sayf("%s", text)
		text = ""
		if accepted, err = a.reviewSuggestions(result, short); err != nil {
			return err
		}
	case len(accepted) == 0:
		text += suggestionsText(result.Suggestions, short)
	}
	err = retro.Apply(ctx, accepted)
	for _, s := range accepted {
		if s.Applied {
			text += fmt.Sprintf("Applied %s to %s.\n", s.ID, short(s.Target))
		}
	}
	return errors.Join(err, a.printHistory(result, text))
}

// reviewSuggestions asks about each, and returns those that are accepted.
func (a *app) reviewSuggestions(result worker.Retrospect, short func(string) string) (accepted []*retro.Suggestion, err error) {
	keys, record := newKeyboard(a.stdin, a.stderr), solution.RecordOf(a.env.Home, result.Dir)
	declined := len(record.Declined)
	for _, s := range result.Suggestions {
		if s.Target == "" {
			continue
		}
		shown := s.Diff
		if shown == "" {
			shown = "+ " + s.Text + "\n"
		}
		a.sayf("\n%s, from %s:\n%s", short(s.Target), strings.Join(s.Evidence, ", "), shown)
		key, err := keys.choose([]string{"apply", "skip", "never", "quit"})
		if errors.Is(err, io.EOF) || key == 'q' {
			break
		} else if err != nil {
			return nil, err
		}
		switch key {
		case 'a':
			accepted = append(accepted, s)
		case 'n':
			record.Declined = append(record.Declined, s.ID)
		}
	}
	if len(record.Declined) > declined {
		err = record.Save(a.env.Home)
	}
	return accepted, err
}

func sessionsText(result worker.Retrospect, short func(string) string) string {
	var text strings.Builder
	for _, s := range result.Sessions {
		about := []string{
			s.Agent + " " + s.Channel, s.Began.Local().Format("2006-01-02 15:04") + " to " + s.Ended.Local().Format("01-02 15:04"),
			handoff.Count(s.Messages, "message"), handoff.Count(s.ToolCalls, "tool call"),
		}
		if s.Cost > 0 {
			about = append(about, fmt.Sprintf("$%.2f", s.Cost))
		}
		fmt.Fprintf(&text, "%s  %s\n  %s\n  %s: %s\n", s.Ref, prose.Clip(s.Title, 80), strings.Join(about, ", "), s.Type, s.Reason)
		if action := string(s.Action); s.Doc != "" {
			if result.DryRun {
				action = "would be " + action
			}
			fmt.Fprintf(&text, "  %s: %s\n", action, short(s.Doc))
		}
	}
	return text.String()
}

func suggestionsText(suggestions []*retro.Suggestion, short func(string) string) string {
	if len(suggestions) == 0 {
		return ""
	}
	var table, diffs strings.Builder
	fmt.Fprintln(&table, "\nID\tKIND\tSUGGESTION")
	for _, s := range suggestions {
		what := s.Text
		if s.Diff != "" {
			what = "Patch the skill, as below."
			diffs.WriteString("\n" + s.ID + ":\n" + s.Diff)
		}
		fmt.Fprintf(&table, "%s\t%s\t%s\n\t\tevidence: %s\n", s.ID, s.Kind, what, strings.Join(s.Evidence, ", "))
		if s.Target != "" {
			fmt.Fprintf(&table, "\t\tfor: %s\n", short(s.Target))
		}
	}
	return aligned(table.String()) + diffs.String() + "\nTo accept some, run the same command with --apply ID,… or --review.\n"
}
