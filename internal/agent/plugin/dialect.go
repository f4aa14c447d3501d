package plugin

import (
	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/session"
)

// Dialect is the Payload and Reply of hook.js. It implements [agent.Dialect].
type Dialect struct{}

// ParseHook implements [agent.Dialect].
func (Dialect) ParseHook(payload []byte) (agent.Hook, bool) {
	var hook agent.Hook
	gjson.ParseBytes(payload).ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "moment":
			hook.Event, hook.Moment = value.Str, session.Moment(value.Str)
		case "session":
			hook.Session = value.Str
		case "transcript":
			hook.Transcript = value.Str
		case "dir":
			hook.Dir = value.Str
		case "prompt":
			hook.Prompt = value.Str
		case "command":
			hook.Command = value.Str
		case "output":
			hook.Output = value.Str
		case "failed":
			hook.Failed = value.Bool()
		}
		return true
	})
	switch hook.Moment {
	case session.Started, session.Resumed, session.Compacted, session.Prompted, session.TurnEnded, session.Ended:
		return hook, hook.Session != ""
	case session.CommandRan:
		return hook, hook.Session != "" && hook.Command != ""
	}
	return hook, false
}

// HookReply implements [agent.Dialect].
func (Dialect) HookReply(_ agent.Hook, context, notice string) []byte {
	return agent.JSONLine(struct {
		Context string `json:"context,omitempty"`
		Notice  string `json:"notice,omitempty"`
	}{context, notice})
}
