package hermes

import (
	"bytes"
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/livedb"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/session"
)

// The events that baton hooks. Only the first can add to what the model sees.
const beforeTurn, afterTurn, afterSession = "pre_llm_call", "on_session_end", "on_session_finalize"

// ParseHook implements [agent.Dialect]. Anywhere but at this machine, it names a
// conversation that is told nothing until [Agent.Identify] has found its audience.
func (Agent) ParseHook(payload []byte) (agent.Hook, bool) {
	top := gjson.GetManyBytes(payload, "hook_event_name", "session_id", "cwd", "extra")
	hook, extra := agent.Hook{Event: top[0].Str, Session: top[1].Str, Dir: top[2].Str}, top[3]
	switch hook.Event {
	case beforeTurn:
		if hook.Moment = session.Prompted; extra.Get("is_first_turn").Bool() {
			hook.Moment = session.Started
		}
		hook.Prompt = requestIn(extra.Get("user_message").Str)
	case afterTurn:
		hook.Moment = session.TurnEnded
	case afterSession:
		hook.Moment = session.Ended
	}
	platform := extra.Get("platform").Str
	// The platform follows the whole history, and is lost if that is too long to read.
	if !isLocal(platform) || !bytes.HasSuffix(bytes.TrimSpace(payload), []byte("}")) {
		hook.Chat = session.Chat{Conversation: conversation(mainProfile, platform), Channel: platform}
	}
	return hook, hook.Moment != "" && hook.Session != "" && platform != "subagent" && platform != "curator"
}

// Identify implements [agent.Identifier]. A gateway may serve several profiles, so each is asked.
func (a Agent) Identify(env config.Env, hook *agent.Hook) {
	ctx, stop := context.WithTimeout(context.Background(), 300*time.Millisecond)
	defer stop()
	// The database may not exist until the first turn is under way.
	if homes := homesOf(env); len(homes) > 0 {
		hook.Source, hook.Transcript = sourceIn(homes[0]), filepath.Join(homes[0], databaseName)
	}
	for _, path := range a.Transcripts(env) {
		t := findThread(ctx, path, hook.Session)
		if t == nil {
			continue
		}
		hook.Session, hook.Source, hook.Transcript = t.ID, t.Source, path
		if t.Conversation == "" || t.folderless {
			hook.Dir = cmp.Or(hook.Dir, t.dir)
			return
		}
		// A session may be taken up on another service than the one that it is filed under.
		if hook.Chat.Conversation == "" || hook.Chat.Channel == t.Channel {
			hook.Audience = t.audience
		}
		hook.Chat = t.Chat
		return
	}
}

// findThread returns nil if the database does not have the session, or cannot be read just now.
func findThread(ctx context.Context, path, id string) (found *thread) {
	_ = livedb.Glance(ctx, path, func(db *livedb.DB) error { // the worker reports what is wrong
		d, err := probe(ctx, db)
		if err != nil {
			return err
		}
		threads, err := d.threads(ctx, d.withKin("SELECT ? AS id"), id)
		if i := slices.IndexFunc(threads, func(t *thread) bool { return slices.Contains(t.ids(), id) }); i >= 0 {
			found = threads[i]
		}
		return err
	})
	return found
}

// HookReply implements [agent.Dialect]. Hermes shows the user nothing of a hook.
func (Agent) HookReply(hook agent.Hook, context, _ string) []byte {
	if context == "" || hook.Event != beforeTurn {
		return nil
	}
	return agent.JSONLine(struct {
		Context string `json:"context"`
	}{context})
}
