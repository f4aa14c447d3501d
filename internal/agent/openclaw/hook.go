package openclaw

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/session"
)

// ParseHook implements [agent.Dialect]. Without its key, a session is a conversation of its own, with no audience.
func (a Agent) ParseHook(payload []byte) (agent.Hook, bool) {
	hook, ours := a.Dialect.ParseHook(payload)
	more := gjson.GetManyBytes(payload, "key", "channel", "sender")
	hook.Chat, hook.Sender = parseKey(cmp.Or(more[0].Str, hook.Session)).Chat, more[2].String()
	if hook.Chat.Type == session.MainChat {
		hook.Chat.Channel = more[1].Str // until Identify has used it
	}
	// The id becomes part of a path.
	return hook, ours && !strings.ContainsAny(hook.Session, `/\`)
}

// Identify implements [agent.Identifier].
func (Agent) Identify(env config.Env, hook *agent.Hook) {
	r, channel := parseKey(hook.Chat.Conversation), hook.Chat.Channel
	hook.Chat, hook.Audience = r.Chat, r.audience()
	if hook.Transcript == "" && filepath.IsLocal(r.agentID) {
		hook.Transcript = store(filepath.Join(folder(env), "agents", r.agentID)).transcript(hook.Session)
	}
	// The settings are read only when there may be something to inject.
	if hook.Moment != session.Prompted && hook.Moment != session.TurnEnded || hook.Prompt != "" {
		hook.Audience, hook.Unguarded = readers(env, r, channel, hook.Sender)
	}
	if hook.Prompt != "" {
		s, _ := readSettings(settingsFile(env)) // a broken file names no owner
		// An early version names neither the channel nor the sender of a direct message in a shared main session.
		hook.FromOwner = s.isOwner(cmp.Or(r.Channel, channel), hook.Sender) || hook.Audience == session.OwnerOnly && (!hook.Unguarded || channel == "webchat")
	}
}

// transcript returns where a session's records are, or will be.
func (s store) transcript(id string) string {
	file := filepath.Join(s.sessions(), id+ending)
	if safefile.Exists(file) {
		return file
	}
	if e, n := readList(s.list()).find(func(e entry) bool { return e.current == id }); n > 0 {
		return filepath.Join(s.sessions(), e.fileName())
	}
	if safefile.Exists(s.database()) {
		return s.database()
	}
	return file
}

// readers returns who would read what is put into a turn, and whether others could join them.
func readers(env config.Env, r route, channel, senderID string) (audience session.Audience, unguarded bool) {
	s, err := readSettings(settingsFile(env))
	switch {
	case r.Type == session.DirectChat && s.isOwner(r.Channel, r.peer):
		return session.OwnerOnly, false
	case r.Type != session.MainChat:
		return cmp.Or(r.audience(), session.Unknown), false
	}
	atGateway := channel == "webchat" || channel == "" && senderID == ""
	if err != nil || s.sharesGroups() || s.sharesDirect() && s.letsOthersIn() || !atGateway && !s.isOwner(channel, senderID) {
		return session.Unknown, false
	}
	return session.OwnerOnly, s.sharesDirect()
}

// Caller implements [agent.Program]. The plugin tells the shell its session's key, in the versions that let it.
func (Agent) Caller(getenv func(string) string) agent.Caller {
	key, shell := getenv("BATON_OPENCLAW_KEY"), getenv("OPENCLAW_SHELL")
	// In tui-local a person types the command.
	if key == "" && shell != "exec" || shell == "tui-local" {
		return agent.Caller{}
	}
	caller := agent.Caller{Shell: true, Audience: session.Unknown}
	// A job's output may be sent to anyone. Who has written to a main session only its transcript could tell.
	if env, err := config.NewEnv(getenv); err == nil && parseKey(key).Type != session.CronChat {
		if audience, unguarded := readers(env, parseKey(key), "", ""); !unguarded {
			caller.Audience = audience
		}
	}
	return caller
}
