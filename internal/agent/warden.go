package agent

import (
	"context"
	"os"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/session"
)

// Warden is a [Host] whose sessions go on for good, and can be begun afresh.
type Warden interface {
	Host
	// Workspaces returns the folders in which it keeps memory files, the default one first.
	Workspaces(env config.Env) []string
	// Variables names those of the environment that say where it and its files are. None holds a secret.
	Variables() []string
	// Connected reports whether the hooks that hand a fresh session its summary are installed.
	Connected(env config.Env) bool
	// Seat says where a conversation's memory files go.
	Seat(env config.Env, conversation string) Seat
	// Live returns each conversation's present session. It reads none whose size known gives.
	// A store that cannot be read is an error, and the sessions of the others are returned with it.
	Live(ctx context.Context, env config.Env, known func(key, stamp string) (bytes int64, ok bool)) ([]Live, error)
	// Weigh calls add for each piece of a session's size.
	Weigh(ctx context.Context, s Live, add func(Load)) error
	// Retire empties an idle session's context, and says how. A program that it starts
	// keeps hold open, so a lock on that file outlives a caller who is killed.
	Retire(ctx context.Context, env config.Env, s Live, hold *os.File) (how string, err error)
}

// Seat is a conversation's place with its agent.
type Seat struct {
	Workspace string
	// With is the contact or the group at the other end, even if that is the owner. A main chat has none.
	With session.Audience
}

// Live is a conversation's present session.
type Live struct {
	// Key is the agent's name for it in commands, and ID that of its transcript.
	Key, ID string
	session.Chat
	Seat
	// Transcript is its file or database.
	Transcript string
	// Bytes is the size of its records since it last began afresh.
	Bytes int64
	// Stamp changes when its records do.
	Stamp  string
	Active time.Time
	// Busy is set during a turn.
	Busy bool
}

// Load is some of a session's size, and what it is due to.
type Load struct {
	Kind LoadKind `json:"kind"`
	// Name is that of the tool or the sender, or an attachment's type.
	Name  string `json:"name,omitempty"`
	Bytes int64  `json:"bytes"`
	// Sender is the id of whoever sent a message or an attachment.
	Sender string `json:"-"`
}

// LoadKind says what takes up room.
type LoadKind string

// The kinds of load.
const (
	ToolLoad       LoadKind = "tool"
	SenderLoad     LoadKind = "sender"
	AttachmentLoad LoadKind = "attachment"
	ReplyLoad      LoadKind = "replies"
	SummaryLoad    LoadKind = "compaction"
	OtherLoad      LoadKind = "other"
)
