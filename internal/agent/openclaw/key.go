package openclaw

import (
	"cmp"
	"slices"
	"strings"

	"github.com/baton/baton/session"
)

// route is what a session key says. The keys are
//
//	agent:AGENT:main
//	agent:AGENT:[CHANNEL:[ACCOUNT:]]direct:PEER
//	agent:AGENT:CHANNEL:group:ID, or channel or room; :topic:N or :thread:N may follow
//	agent:AGENT:cron:JOB[:run:ID]
//	agent:AGENT:subagent:ID
//
// Any other, such as a webhook's, has no type.
type route struct {
	session.Chat
	agentID string
	// peer is the id of the contact or the group.
	peer string
}

// anyChannel stands in where dmScope has a person's chats on all channels share a session.
const anyChannel = "any"

func parseKey(key string) route {
	r := route{Chat: session.Chat{Conversation: key}, agentID: "main"}
	parts := strings.Split(key, ":")
	if len(parts) > 2 && parts[0] == "agent" {
		r.agentID, parts = parts[1], parts[2:]
	}
	switch parts[0] {
	case "main", "global", "dashboard":
		r.Type = session.MainChat
		return r
	case "cron":
		r.Conversation, _, _ = strings.Cut(key, ":run:")
		r.Type = session.CronChat
		return r
	case "subagent":
		r.Type = session.SubagentChat
		return r
	}
	i := slices.IndexFunc(parts, func(part string) bool {
		return slices.Contains([]string{"direct", "dm", "group", "channel", "room"}, part)
	})
	if i < 0 || i+1 == len(parts) {
		return r
	}
	if r.Type = session.GroupChat; parts[i] == "direct" || parts[i] == "dm" {
		r.Type = session.DirectChat
	}
	if i > 0 {
		r.Channel = parts[0]
	}
	// An id may have colons of its own. The threads of a chat share its audience.
	r.peer, _, _ = strings.Cut(strings.Join(parts[i+1:], ":"), ":topic:")
	r.peer, _, _ = strings.Cut(r.peer, ":thread:")
	return r
}

// audience returns who takes part, or "" if that is not the same for each turn.
func (r route) audience() session.Audience {
	switch r.Type {
	case session.DirectChat:
		return contact(cmp.Or(r.Channel, anyChannel), r.peer)
	case session.GroupChat:
		return session.Group(r.Channel, r.peer)
	case session.CronChat:
		return session.OwnerOnly
	}
	return ""
}

// contact spells an id as keys do.
func contact(channel, id string) session.Audience {
	return session.Contact(channel, strings.ToLower(id))
}

// isOperator reports whether a channel is the gateway's own, which takes its token to use.
func isOperator(channel string) bool { return channel == "" || channel == "webchat" }
