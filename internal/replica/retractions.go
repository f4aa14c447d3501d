package replica

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/forget"
	"github.com/baton/baton/internal/redact"
	"github.com/baton/baton/internal/replica/stream"
	"github.com/baton/baton/internal/store"
)

// retraction is an erasure as a team hears of it. It is of one project, and names only what the team has had.
type retraction struct {
	Tombstones []string `json:"tombstones"`
	// Writer is the member who asked for it, if they may not review. Its secrets then stay out of just their own records.
	Writer string `json:"writer,omitempty"`
}

// mostRetracted is as many tombstones as are sure to fit one record. They go together,
// since that of an event or a secret counts only beside one that names its session.
const mostRetracted = 20_000

func retractionsOf(project string) string { return "retractions of " + project }

func (s *settling) publishRetractions(ctx context.Context, queued []string) error {
	byProject := map[string][]string{}
	for _, line := range queued {
		project, tombstone, _ := strings.Cut(line, " ")
		byProject[project] = append(byProject[project], tombstone)
	}
	// It needs no outlet: one who has dropped the project, or left and joins again, still owes it.
	side, out := store.ToHub, outgoing{}
	if s.onHub() {
		side = store.OnHub
	}
	for project, tombstones := range byProject {
		out.add(side, project, entryOf(stream.Record[retraction]{Subject: retractionsOf(project), Value: retraction{tombstones, s.writer}}))
	}
	return s.send(ctx, store.RetractionRecord, out)
}

func tombstonesIn(e store.Entry) ([]store.Tombstone, error) {
	record, err := parse[retraction](e)
	tombstones, malformed := parseTombstones(record.Value.Tombstones)
	return slices.DeleteFunc(tombstones, func(t store.Tombstone) bool { return t.Kind == store.OfProject }), errors.Join(err, malformed)
}

// applyRetractions erases on a member's device just those of the team's things that the hub names. The member's own sessions stay.
func (s *settling) applyRetractions(ctx context.Context, l store.Link, entries []store.Entry) error {
	var tombstones []store.Tombstone
	for _, e := range entries {
		named, err := tombstonesIn(e)
		if tombstones = append(tombstones, named...); err != nil {
			s.Refuse("part of an erasure from the hub: %v", err)
		}
	}
	named, err := s.namedBy(ctx, l.Project, tombstones)
	if err != nil || len(named) == 0 {
		return err
	}
	return forget.Within(ctx, s.tx, s.env.Home, l.Project, tombstones, func(t forget.Thing) (bool, error) {
		if !named[t.Subject] || !slices.Contains(t.Projects, l.Project) || t.Session == nil {
			return named[t.Subject] && slices.Contains(t.Projects, l.Project), nil
		}
		teammate, _, err := s.ownerOf(ctx, *t.Session)
		return teammate != "", err
	})
}

// namedBy returns the subjects of a project's team that some tombstones name, themselves or by a record.
func (s *settling) namedBy(ctx context.Context, project string, tombstones []store.Tombstone) (map[string]bool, error) {
	names, named := store.NamesIn(tombstones), map[string]bool{}
	return named, s.tx.EachTraceIn(ctx, project, func(t store.Trace) {
		if names[t.Subject] || names[t.Sum] {
			named[t.Subject] = true
		}
	})
}

// retractedSecrets returns those that have been erased from a project, and are to stay out of what a member sends there.
func (s *settling) retractedSecrets(ctx context.Context, project, member string) (*redact.Forgotten, error) {
	stored, err := s.tx.Editions(ctx, store.RetractionRecord, []string{retractionsOf(project)}, true)
	if err != nil {
		return nil, err
	}
	var marks [][]byte
	for _, e := range stored[retractionsOf(project)] {
		if writer := gjson.Get(e.Payload, "value.writer").Str; writer != "" && writer != member {
			continue
		}
		tombstones, _ := tombstonesIn(e.Entry) // the hub wrote it
		for _, t := range tombstones {
			if t.Kind == store.OfSecret {
				marks = append(marks, []byte(t.Mark))
			}
		}
	}
	return redact.NewForgotten(marks)
}
