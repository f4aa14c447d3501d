package ingest

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"time"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/all"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/spool"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// abandonedAfter is how long a silent session's transcript is watched for more.
const abandonedAfter = 7 * 24 * time.Hour

// Drain stores what hooks have reported. A session's start also closes the
// project's other sessions, since one that crashed has no end hook to do it.
// Closing only writes history, so a session that is still running loses nothing.
func (in *Ingester) Drain(ctx context.Context, entries []spool.Entry) error {
	files := in.expect(entries)
	for _, e := range entries {
		if e.Moment == session.Started || e.Moment == session.Resumed {
			near, err := in.closeOthers(ctx, e)
			if err != nil {
				return err
			}
			files = append(files, near...)
		}
	}
	if err := in.Import(ctx, files); err != nil {
		return err
	}
	// Capture has not failed if a database is busy, or is that of an agent which is not at work.
	in.report.Failures = slices.DeleteFunc(in.report.Failures, func(failure error) bool {
		db := AsDatabase(failure)
		return db != nil && (db.Passing || !slices.ContainsFunc(entries, func(e spool.Entry) bool { return in.places.realPath(e.Transcript) == db.Path }))
	})
	return in.store.Update(ctx, func(tx *store.Tx) error {
		for _, e := range entries {
			if err := in.conclude(ctx, tx, e); err != nil {
				return err
			}
			if err := in.recordTold(ctx, tx, e); err != nil {
				return err
			}
		}
		return nil
	})
}

// expect queues the entries' deltas, and returns the transcripts that they name.
func (fo *folder) expect(entries []spool.Entry) []File {
	var files []File
	for _, e := range entries {
		host, known := all.Host(e.Session.Agent)
		if !known || e.Moment == "" {
			continue
		}
		files = append(files, withSubagents(host, e.Transcript)...)
		fo.deltas[e.Session] = append(fo.deltas[e.Session], session.Event{
			ID: "hook-" + session.Hash(e.Name), Time: e.Time, Kind: session.Observed, Origin: session.FromTool,
			Place: session.Place{Project: fo.places.keyOf(e), Dir: Clean(e.Dir), Branch: Clean(e.Branch), Audience: e.Audience},
			Delta: &session.Delta{Moment: e.Moment, Head: Clean(e.Head)},
		})
	}
	return files
}

func withSubagents(host agent.Host, transcript string) []File {
	if transcript == "" {
		return nil
	}
	return filesOf(host, append(host.Subagents(transcript), transcript)...)
}

// leftover returns the deltas that are younger than all of their session's events.
func (fo *folder) leftover(e spool.Entry) (*agent.Part, *unreadFile) {
	part := &agent.Part{Session: session.Session{Key: e.Session, Chat: e.Chat}, Events: fo.deltas[e.Session]}
	delete(fo.deltas, e.Session)
	return part, &unreadFile{File: File{Path: e.Transcript}}
}

func (in *Ingester) conclude(ctx context.Context, tx *store.Tx, e spool.Entry) error {
	if _, known := all.Host(e.Session.Agent); !known || e.Moment == "" {
		return nil
	}
	part, from := in.leftover(e)
	f, err := in.append(ctx, tx, part, from)
	if err != nil {
		return err
	}
	// A turn has ended, yet all we found were lines that we could not read.
	if _, _, spoken := f.digest.Span(); !spoken && e.Moment == session.TurnEnded && in.report.Skipped > 0 && in.withheld == 0 && !f.sifted && f.ForkOf == "" {
		in.report.Failures = append(in.report.Failures, fmt.Errorf("%s has no message that this baton can read; %s may have changed its format", e.Transcript, e.Session.Agent))
	}
	return tx.SaveHook(ctx, e.Session.Agent, e.Time)
}

// closeOthers marks the other open sessions of a start's project for closing,
// and returns the transcripts in which they and any others may have left more.
func (in *Ingester) closeOthers(ctx context.Context, start spool.Entry) ([]File, error) {
	p, chats := in.places.project(start.Dir), ""
	if start.Chat.Conversation != "" {
		p, chats = project.Project{Key: in.places.keyOf(start)}, start.Session.Agent
	}
	scope, err := in.store.ScopeOf(ctx, p.Checkout(), p.Keys())
	if err != nil {
		return nil, err
	}
	open, err := in.store.OpenSessions(ctx, scope)
	if err != nil {
		return nil, err
	}
	for key := range in.deltas {
		if deltas := in.deltas[key]; key != start.Session && deltas[0].Time.Before(start.Time) && deltas[0].Project == p.Key {
			in.presumedOver[key] = true
		}
	}
	files := append(withTheirSubagents(transcriptsOf(open)), near(in.env, start.Dir, in.places.project(start.Dir).Root, chats, start.Time)...)
	return files, in.store.Update(ctx, func(tx *store.Tx) error {
		for _, s := range open {
			if in.presumedOver[s.Key] = s.Key != start.Session; s.Stage == store.Outlined {
				if err := tx.SetStage(ctx, s.Key, store.Archived); err != nil {
					return err
				}
			}
		}
		return tx.GiveUpOn(ctx, scope, start.Time.Add(-abandonedAfter))
	})
}

// OpenTranscript is the transcript of a session that has not ended.
type OpenTranscript struct{ Agent, Path string }

func transcriptsOf(open []store.Record) (transcripts []OpenTranscript) {
	for _, s := range open {
		transcripts = append(transcripts, OpenTranscript{s.Agent, s.Transcript})
	}
	return transcripts
}

func withTheirSubagents(open []OpenTranscript) (files []File) {
	for _, t := range open {
		if host, known := all.Host(t.Agent); known {
			files = append(files, withSubagents(host, t.Path)...)
		}
	}
	return files
}

// near returns the transcripts that may hold work in a folder of a worktree, even if no hook has fired.
// If chats names an agent, its conversations take the place of the folder.
func near(env config.Env, dir, root, chats string, now time.Time) (files []File) {
	if host, known := all.Host(chats); known {
		return filesOf(host, host.Near(env, "", now.Local())...)
	}
	for _, host := range all.Hosts() {
		for _, folder := range slices.Compact([]string{dir, root}) {
			files = append(files, filesOf(host, host.Near(env, folder, now.Local())...)...)
		}
	}
	return files
}

// Observation stands in for a hook, where a session has none.
func Observation(moment session.Moment, p project.Project) session.Event {
	return session.Event{
		ID: "hook-" + rand.Text(), Time: time.Now().UTC(), Kind: session.Observed, Origin: session.FromTool,
		Delta: &session.Delta{Moment: moment, Head: p.Head()},
	}
}
