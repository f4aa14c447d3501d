package cli

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// exported is one line of an export. Type names the member that is set beside the key.
type exported struct {
	Type string `json:"type"`
	session.Key
	About    *session.Session  `json:"about,omitempty"`
	Event    *session.Event    `json:"event,omitempty"`
	Episode  *session.Episode  `json:"episode,omitempty"`
	Work     *session.Work     `json:"work,omitempty"`
	Snapshot *session.LogEntry `json:"snapshot,omitempty"`
	Memory   *session.Memory   `json:"memory,omitempty"`
	Strike   *session.Strike   `json:"strike,omitempty"`
}

func (a *app) exportCommand() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:     "export",
		Short:   "Write the history out as JSON Lines",
		Example: "  baton export --all > history.jsonl",
		Args:    cobra.NoArgs,
		RunE: a.run(func(ctx context.Context, _ []string) error {
			return a.readIn(ctx, all, func(r store.Reader, scope store.Scope) error {
				sessions, err := r.Sessions(ctx, scope)
				if err != nil {
					return err
				}
				out := bufio.NewWriter(a.stdout)
				encoder := json.NewEncoder(out)
				encoder.SetEscapeHTML(false)
				for _, s := range sessions {
					if err := export(ctx, r, scope, s, encoder); err != nil {
						return err
					}
				}
				return errors.Join(exportMemories(ctx, r, scope, encoder), out.Flush())
			})
		}),
	}
	allFlag(cmd, &all)
	return cmd
}

func export(ctx context.Context, r store.Reader, scope store.Scope, s store.Record, out *json.Encoder) error {
	lines := []exported{{Type: "about", About: &s.Session}}
	episodes, err := r.Episodes(ctx, s)
	if err != nil {
		return err
	}
	for _, episode := range episodes {
		lines = append(lines, exported{Type: "episode", Episode: &episode})
	}
	works, err := r.WorksOf(ctx, scope, s)
	if err != nil {
		return err
	}
	for _, w := range works {
		lines = append(lines, exported{Type: "work", Work: &w})
	}
	log, err := r.LogOf(ctx, scope, s)
	if err != nil {
		return err
	}
	for _, entry := range log {
		lines = append(lines, exported{Type: "snapshot", Snapshot: &entry})
	}
	for _, line := range lines {
		line.Key = s.Key
		if err := out.Encode(line); err != nil {
			return err
		}
	}
	return r.Events(ctx, scope, s, 1, s.LastSeq, func(e session.Event) error {
		return out.Encode(exported{Type: "event", Key: s.Key, Event: &e})
	})
}

func exportMemories(ctx context.Context, r store.Reader, scope store.Scope, out *json.Encoder) error {
	memories, err := r.Memories(ctx, scope, "")
	for _, m := range memories {
		err = cmp.Or(err, out.Encode(exported{Type: "memory", Memory: &m}))
	}
	if err != nil {
		return err
	}
	strikes, err := r.Strikes(ctx, scope)
	for _, s := range strikes {
		err = cmp.Or(err, out.Encode(exported{Type: "strike", Strike: &s}))
	}
	return err
}
