package openclaw

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/jsonl"
	"github.com/baton/baton/internal/agent/livedb"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/safefile"
)

const running = "running"

// Live implements [agent.Warden].
func (Agent) Live(ctx context.Context, env config.Env, known func(key, stamp string) (int64, bool)) (all []agent.Live, failed error) {
	s, err := readSettings(settingsFile(env))
	if err != nil {
		return nil, err // there is no telling where the workspaces are
	}
	for _, home := range stores(env) {
		found, migrated, err := home.liveRows(ctx, known)
		if !migrated && err == nil {
			found, err = home.liveFiles()
		}
		workspace := s.workspace(env, home.agentID())
		for i := range found {
			found[i].Workspace = workspace
		}
		all, failed = append(all, found...), errors.Join(failed, err)
	}
	return all, failed
}

func liveOf(key, object string) (agent.Live, entry) {
	e := parseEntry(key, object)
	return agent.Live{
		Key: key, ID: e.current, Chat: e.Chat, Seat: agent.Seat{With: e.audience()},
		Active: time.UnixMilli(jsonl.Member(object, "updatedAt").Int()), Busy: jsonl.Member(object, "status").Str == running,
	}, e
}

func (s store) liveFiles() (all []agent.Live, failed error) {
	if !s.isUsed() {
		return nil, nil
	}
	data, err := safefile.Read(s.list())
	list := strings.TrimSpace(strings.TrimPrefix(string(data), "\ufeff"))
	if err != nil || list == "" {
		return nil, err
	} else if !jsonl.IsRecord(list) {
		return nil, fmt.Errorf("%s is not valid JSON, so its sessions were not checked", s.list())
	}
	for key, object := range jsonl.Members(list) {
		live, e := liveOf(key, string(object))
		if live.ID == "" {
			continue
		}
		live.Transcript = filepath.Join(s.sessions(), e.fileName())
		// A session has no file until its first turn.
		if info, err := os.Stat(live.Transcript); err == nil {
			live.Bytes, live.Active = info.Size(), info.ModTime()
		} else if !errors.Is(err, fs.ErrNotExist) {
			failed = errors.Join(failed, err)
		}
		live.Stamp, live.Busy = fmt.Sprint(live.ID, " ", live.Bytes, " ", live.Active.UnixNano()), live.Busy || isLocked(live.Transcript)
		all = append(all, live)
	}
	return all, failed
}

// isLocked reports whether a turn holds a transcript's lock. One that a crash has left names a
// process that is gone, or is so old that the number may be another's.
func isLocked(transcript string) bool {
	const longestTurn = 2 * time.Hour
	info, err := os.Stat(transcript + ".lock")
	if err != nil || time.Since(info.ModTime()) > longestTurn {
		return false
	}
	data, _ := safefile.Read(transcript + ".lock") // one that names nobody may be half written
	pid := int(gjson.GetBytes(data, "pid").Int())
	return pid <= 0 || isAlive(pid)
}

// sinceReset is a condition on the rows of the session ?1: those from its last reset on.
const sinceReset = `session_id = ?1 AND seq >= coalesce((SELECT seq FROM ` + eventsTable + ` WHERE session_id = ?1 AND
	CASE WHEN instr(event_json, '"reset"') AND json_valid(event_json) THEN event_json ->> 'type' = 'reset' END ORDER BY seq DESC LIMIT 1), -1)`

// liveRows reports false for a store whose sessions are still files.
func (s store) liveRows(ctx context.Context, known func(key, stamp string) (int64, bool)) (all []agent.Live, migrated bool, err error) {
	if !safefile.Exists(s.database()) {
		return nil, false, nil
	}
	err = livedb.Glance(ctx, s.database(), func(db *livedb.DB) error {
		if all, migrated = nil, db.Has(eventsTable); !migrated {
			return nil
		}
		rows, err := readHeads(ctx, db)
		if err != nil {
			return err
		}
		events, err := db.Table(ctx, eventsTable, "session_id", "seq", "event_json")
		if err != nil {
			return err
		}
		size := "octet_length(event_json)"
		if events.Has("event_utf8_bytes") {
			size = "coalesce(event_utf8_bytes, " + size + ")"
		}
		for _, row := range rows {
			live, _ := liveOf(row.Text("session_key"), row.Text("entry_json"))
			live.ID, live.Transcript, live.Busy = row.Text("id"), s.database(), live.Busy || row.Text("status") == running
			live.Stamp = strings.Join([]string{live.ID, row.Text("last"), row.Text("generation")}, " ")
			var measured bool
			if live.Bytes, measured = known(live.Key, live.Stamp); !measured {
				sum, err := db.Query(ctx, "SELECT sum("+size+") AS bytes FROM "+eventsTable+" WHERE "+sinceReset, live.ID)
				if err != nil {
					return err
				}
				live.Bytes = sum[0].Int("bytes")
			}
			all = append(all, live)
		}
		return nil
	})
	return all, migrated, err
}

// readHeads returns each entry with what changes when its session does. It touches only the index of the events.
func readHeads(ctx context.Context, db *livedb.DB) ([]livedb.Row, error) {
	table := nameOf(db, nodesTable)
	nodes, err := db.Table(ctx, table, "session_key", "entry_json")
	if err != nil {
		return nil, err
	}
	id := "CASE WHEN json_valid(n.entry_json) THEN n.entry_json ->> 'sessionId' END"
	if nodes.Has("current_session_id") {
		id = "n.current_session_id"
	}
	columns := nodes.Select("session_key", "entry_json", "status") + ", " + id + " AS id" + stampColumns(ctx, db, id)
	return db.Query(ctx, "SELECT "+columns+" FROM "+table+" n ORDER BY session_key")
}
