package monitor

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/livedb"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/session"
)

// The types of the sessions that are no chats, and of the chats whose keys say nothing.
const (
	codingType session.ChatType = "coding"
	otherType  session.ChatType = "other"
)

// transcript is what is remembered of a file or a database of an agent that is only measured.
type transcript struct {
	Size     int64 `json:"size"`
	Modified int64 `json:"modified"`
	// Cursor is where the reading of a database stopped.
	Cursor   []byte           `json:"cursor,omitempty"`
	Sessions map[string]sized `json:"sessions"`
	// Subagent is set for a file whose session is left out as a subagent's.
	Subagent bool `json:"subagent,omitempty"`
}

type sized struct {
	Type  session.ChatType `json:"type"`
	Bytes int64            `json:"bytes"`
}

// measureOthers takes a file's size as its session's. In a database, a session's size is that of its text.
func (c *check) measureOthers(ctx context.Context, hosts []agent.Host) {
	before, now, changed := readJSON[map[string]transcript](c.folder.sizes()), map[string]transcript{}, false
	for _, host := range hosts {
		for _, path := range host.Transcripts(c.Env) {
			info, err := livedb.Stat(path)
			if err != nil {
				continue // it has been cleared away since it was listed
			}
			id, file := session.Hash(path), ingest.File{Reader: host, Path: path}
			t := before[id]
			if t.Size != info.Size() || t.Modified != info.ModTime().UnixNano() {
				if err = t.refresh(ctx, file, info.Size()); err != nil {
					// Such an agent's files are not the monitor's to keep readable.
					c.report.Notes = append(c.report.Notes, "Not measured: "+ingest.Clean(err.Error()))
					continue
				}
				t.Size, t.Modified, changed = info.Size(), info.ModTime().UnixNano(), true
			}
			now[id] = t
			for _, key := range slices.Sorted(maps.Keys(t.Sessions)) {
				s := t.Sessions[key]
				c.report.Sessions = append(c.report.Sessions, &Session{
					Key: key, Agent: host.Name(), Session: key, Type: s.Type, Bytes: s.Bytes, Level: c.first.level(s.Type, s.Bytes), Steps: []string{}, Files: []string{},
					id: id + key, weigh: func(ctx context.Context) (Bloat, error) { return weighEvents(ctx, file, key, s.Bytes) },
				})
			}
		}
	}
	if changed || len(now) != len(before) {
		c.sizes = now
	}
}

func (t *transcript) refresh(ctx context.Context, file ingest.File, size int64) (err error) {
	if t.Sessions == nil {
		t.Sessions = map[string]sized{}
	}
	if livedb.Is(file.Path) {
		return file.Reader.Read(ctx, file.Path, t.Cursor, func(batch agent.Batch) error {
			t.Cursor = batch.Cursor
			for _, part := range batch.Parts {
				t.add(part)
			}
			return nil
		})
	}
	// Only the start of a file is ever read, to learn whose it is.
	if len(t.Sessions) == 0 && !t.Subagent {
		_, err = file.Has(ctx, func(part *agent.Part) bool {
			t.add(part)
			t.Subagent = part.Session.Parent != ""
			return true
		})
	}
	for id, s := range t.Sessions {
		s.Bytes = size
		t.Sessions[id] = s
	}
	return err
}

func (t *transcript) add(part *agent.Part) {
	id := ingest.Clean(part.Session.ID)
	if part.Session.Parent != "" {
		return
	}
	s := t.Sessions[id]
	if s.Type = cmp.Or(part.Session.Type, s.Type, codingType); part.Whole {
		s.Bytes = 0
	}
	for _, e := range part.Events {
		if s.Bytes += loadOf(e).Bytes; e.Kind == session.Reset {
			s.Bytes = 0
		}
	}
	t.Sessions[id] = s
}

func loadOf(e session.Event) agent.Load {
	l := agent.Load{Kind: agent.OtherLoad, Bytes: int64(len(e.Text))}
	switch {
	case e.Tool != nil:
		l.Kind, l.Name = agent.ToolLoad, e.Tool.Name
		for _, arg := range e.Tool.Args {
			l.Bytes += int64(len(arg.Value))
		}
	case e.Kind == session.Prompt:
		l.Kind, l.Name, l.Sender = agent.SenderLoad, e.Author, e.Sender
	case e.Kind == session.Reply:
		l.Kind = agent.ReplyLoad
	case e.Kind == session.Summary:
		l.Kind = agent.SummaryLoad
	}
	return l
}

// weighEvents counts what events leave out, such as images, reasoning and bookkeeping, as other records.
func weighEvents(ctx context.Context, file ingest.File, id string, size int64) (Bloat, error) {
	s, tools := scale{}, map[string]string{}
	_, err := file.Has(ctx, func(part *agent.Part) bool {
		if part.Session.ID != id {
			return false
		}
		for _, e := range part.Events {
			l := loadOf(e)
			// A result may not repeat the name of its call.
			if e.Tool != nil {
				l.Name = cmp.Or(l.Name, tools[e.Tool.CallID])
				tools[e.Tool.CallID] = l.Name
			}
			if s.add(l); e.Kind == session.Reset {
				clear(s)
			}
		}
		return false
	})
	s.add(agent.Load{Kind: agent.OtherLoad, Bytes: max(0, size-s.bloat().total())})
	return s.bloat(), errors.Join(err, ctx.Err())
}
