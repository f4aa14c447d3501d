package replica

import (
	"context"
	"errors"
	"slices"

	"github.com/baton/baton/internal/replica/stream"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// outlet is somewhere that this store's records go, and the user's choice of what goes there.
type outlet struct {
	side                             store.Side
	projects, snapshots, transcripts Shares
}

// outletsOf returns those that a store has: its paired devices, and either its hub or, if it is one, its members.
func (d Device) outletsOf(ctx context.Context, reader store.Reader) (outlets []outlet, err error) {
	if d.isPaired() {
		outlets = append(outlets, outlet{side: store.AmongDevices, snapshots: d.Snapshots, transcripts: d.Transcripts})
	}
	hub, hubErr := isHub(ctx, reader)
	state, err := teamOf(ctx, reader)
	switch {
	case hub:
		// Whatever is written on a hub is written for the team.
		outlets = append(outlets, outlet{side: store.OnHub, projects: Shares{Everything: true}, snapshots: Shares{Everything: true}})
	case state.Projects != nil:
		o := outlet{store.ToHub, Shares{}, Shares{}, Shares{}}
		for key, p := range state.Projects {
			o.projects[key], o.snapshots[key], o.transcripts[key] = !p.Dropped, p.Snapshots, p.Transcripts
		}
		outlets = append(outlets, o)
	}
	return outlets, errors.Join(hubErr, err)
}

func (o outlet) isTeam() bool { return o.side != store.AmongDevices }

// admits reports whether anything from a place may go out. No team has a part in a chat, or in what holds in every project.
func (o outlet) admits(project string, audience session.Audience) bool {
	return !o.isTeam() || isTeams(project, audience) && o.projects.Has(project)
}

func isTeams(project string, audience session.Audience) bool {
	return project != "" && audience == session.OwnerOnly && !session.Place{Project: project}.InChat()
}

// sendsAll reports whether a session's snapshots and episode go out without a review.
func (o outlet) sendsAll(subject, project string) bool {
	return o.snapshots.Has(subject, project) || o.transcripts.Has(subject, project)
}

// has reports whether a record has been through the outlet, in either direction.
func (o outlet) has(e store.Edition) bool {
	return (store.SideOf(e.Stream) != store.AmongDevices) == o.isTeam()
}

// outgoing collects records by their side and project, so that they share links.
type outgoing map[store.Side]map[string][]store.Entry

func (out outgoing) add(side store.Side, project string, e store.Entry) {
	if out[side] == nil {
		out[side] = map[string][]store.Entry{}
	}
	out[side][project] = append(out[side][project], e)
}

// send writes each project's records, unless this device may not.
func (s *settling) send(ctx context.Context, kind store.RecordKind, out outgoing) (err error) {
	for side, byProject := range out {
		for project, entries := range byProject {
			switch {
			case err != nil:
			case side != store.AmongDevices:
				err = s.writeForTeam(ctx, side, store.Link{Kind: kind, Project: project}, entries, true)
			case s.roster[s.Key()].Limit.Writes(project):
				err = s.write(ctx, s.tx, kind, project, entries)
			}
		}
	}
	return err
}

// writeForTeam appends records to a project's stream, in as many links like l as they need.
func (s *settling) writeForTeam(ctx context.Context, side store.Side, l store.Link, entries []store.Entry, applied bool) (err error) {
	for len(entries) > 0 && err == nil {
		n := oneLink(entries)
		_, err = s.tx.AddTeamLink(ctx, side, l, entries[:n], applied)
		entries = entries[n:]
	}
	return err
}

// oneLink returns how many of some records go into the next link.
func oneLink(entries []store.Entry) (n int) {
	for size := 0; size < linkBytes && n < min(linkRecords, len(entries)); n++ {
		size += len(entries[n].Payload)
	}
	return n
}

// spread gives each outlet those of a subject's latest editions that it lacks and that are due there. A record keeps its sum
// wherever it goes, so one that arrives by two ways counts once. What a hub has given out is never passed on.
// due is told whether the outlet has had any edition of the subject.
func spread[T any](s *settling, out outgoing, stored []store.Edition, editions []edition[T], due func(o outlet, e edition[T], known bool) bool) {
	for _, e := range heads(editions) {
		if side := store.SideOf(e.from.Stream); side == store.FromHub || side == store.OnHub {
			continue
		}
		for _, o := range s.outlets {
			had := slices.ContainsFunc(stored, func(other store.Edition) bool { return other.Sum == e.from.Sum && o.has(other) })
			if !had && due(o, e, slices.ContainsFunc(stored, o.has)) {
				out.add(o.side, e.from.Project, e.from.Entry)
			}
		}
	}
}

// withSuccessor adds to some editions that of a value which replaces them all, and all that those replaced. It is in no stream yet.
func withSuccessor[T any](editions []edition[T], subject, project string, value T, unpublished ...store.Entry) []edition[T] {
	record := stream.Record[T]{Subject: subject, Rank: 1, Value: value}
	for _, e := range editions {
		record.Rank, record.Seen = max(record.Rank, e.Rank+1), union(record.Seen, append(e.Seen, e.from.Sum))
	}
	for _, e := range unpublished {
		record.Rank, record.Seen = max(record.Rank, e.Rank+1), union(record.Seen, []string{e.Sum})
	}
	return append(editions, edition[T]{record, store.Edition{Entry: entryOf(record), Project: project}})
}
