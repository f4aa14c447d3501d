package session

import "strings"

// Chat says where an assistant is talked to. Coding agents leave it empty.
type Chat struct {
	// Conversation is the agent's name for a chat, which outlasts its sessions. A
	// session that has one has no repository: its work is filed under [Chat.Project].
	Conversation string   `json:"conversation,omitempty"`
	Type         ChatType `json:"type,omitempty"`
	// Channel is the service, such as telegram, or whatever else the agent gives as the source.
	Channel string `json:"channel,omitempty"`
	// Name is that of the contact or the group, as last seen.
	Name string `json:"name,omitempty"`
}

// ChatType says who takes part in a conversation.
type ChatType string

// The types of conversation.
const (
	MainChat     ChatType = "main" // the owner's, which some agents share with everyone's direct messages
	DirectChat   ChatType = "dm"
	GroupChat    ChatType = "group"
	CronChat     ChatType = "cron" // the runs of one scheduled job
	SubagentChat ChatType = "subagent"
	LocalChat    ChatType = "local" // the owner's work at this machine, in a folder that was not recorded
)

const chatProject = "chat-"

// Project returns the key that stands in for a project's in one of an agent's conversations.
func (c Chat) Project(agent string) string { return chatProject + Hash(agent, c.Conversation) }

// InChat reports whether the place is a conversation, and not a folder.
func (p Place) InChat() bool { return strings.HasPrefix(p.Project, chatProject) }

// Audience says whose conversation a turn belongs to.
type Audience string

const (
	// OwnerOnly is the audience of the person whose machine this is, who may see all others.
	OwnerOnly Audience = "owner"
	// Unknown stands for an audience that cannot be told, or for several. What is
	// said there only the owner may see, and whoever asks from there sees nothing.
	Unknown Audience = "unknown"
)

// Contact returns the audience of one person, by their id on a channel.
func Contact(channel, id string) Audience { return audience("contact", channel, id) }

// Group returns the audience of one group or room, by its id on a channel.
func Group(channel, id string) Audience { return audience("group", channel, id) }

func audience(kind, channel, id string) Audience {
	if channel == "" || id == "" {
		return Unknown // one id may be two people on two channels
	}
	return Audience(kind + ":" + strings.ToLower(channel) + ":" + id)
}
