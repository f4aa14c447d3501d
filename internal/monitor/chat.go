package monitor

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/session"
)

// Request is something that the owner may ask for in a chat.
type Request string

// The requests.
const (
	AskSummary Request = "summarize"
	AskLearned Request = "learned"
	AskCleanUp Request = "cleanup"
	AskStats   Request = "stats"
)

// RequestIn returns what a message asks for, or "". The request must be all that it says.
func RequestIn(message string) Request {
	if _, rest, stamped := strings.Cut(message, "] "); stamped && strings.HasPrefix(message, "[") {
		message = rest
	}
	words := slices.DeleteFunc(strings.Fields(message), func(word string) bool { return strings.HasPrefix(word, "@") })
	words = slices.DeleteFunc(strings.Fields(string(prose.Words(strings.Join(words, " ")))), func(word string) bool {
		return slices.Contains([]string{"please", "can", "could", "you", "me", "the", "my", "our", "all", "now", "so", "far"}, word)
	})
	switch strings.Join(words, " ") {
	case "summarize this conversation", "summarise this conversation", "summarize this chat", "summarise this chat", "summarize conversation", "summarise conversation":
		return AskSummary
	case "what have we learned", "what have we learnt", "what did we learn":
		return AskLearned
	case "clean up sessions", "cleanup sessions":
		return AskCleanUp
	case "show session stats", "session stats", "show session statistics":
		return AskStats
	}
	return ""
}

// errand is the part of a request that takes too long for a hook.
type errand struct {
	Request Request `json:"request"`
	Key     string  `json:"key,omitempty"`
}

// Answer returns what the assistant needs to answer its owner, fenced, and leaves the slow part to [Monitor.RunErrands].
// Unless private is set others read the chat too, and so it tells of no other conversation.
func (m Monitor) Answer(ctx context.Context, request Request, warden agent.Warden, in session.Chat, private bool, room int) (string, error) {
	c := m.begin()
	about, kept := chat{warden.Name(), in, warden.Seat(m.Env, in.Conversation)}.subject()
	known := func(detailed bool) string {
		// A main chat that others read has no audience of its own to tell of.
		if !kept || !private && in.Type == session.MainChat {
			return ""
		}
		p := c.profile(about)
		p.Detailed = detailed
		return itemsText(p.lines())
	}
	var text string
	var err error
	switch request {
	case AskStats:
		text = c.statsFor(ctx, in, private)
	case AskCleanUp:
		text = outlook(c.rulesOf(about.Workspace)) + c.statsFor(ctx, in, private)
		err = writeJSON(filepath.Join(c.requests(), string(request)+".json"), errand{Request: request})
	case AskSummary:
		text = "After this turn, baton saves a summary of this conversation to its memory file.\n" + known(true)
		if c.rulesOf(about.Workspace) == nil {
			text = brokenConfig + known(true)
		}
		err = writeJSON(filepath.Join(c.requests(), session.Hash(in.Conversation)+".json"), errand{request, in.Conversation})
	case AskLearned:
		if text = known(false); private {
			var shared string
			shared, _, err = c.learning(about.Workspace).Read()
			text += prose.Tail(shared, room/2)
		}
		if strings.TrimSpace(text) == "" {
			text = "No lesson has been recorded yet.\n"
		}
	}
	const heading = "The owner's message is a request to baton's session monitor. This is its answer, for you to pass on:\n"
	return session.Fence(prose.Head(heading+text, room-session.FenceSize)), err
}

const brokenConfig = "The monitor's config is broken, so nothing is saved or retired until the owner mends it.\n"

// outlook says what a clean-up will do under a workspace's rules.
func outlook(r *rules) string {
	switch {
	case r == nil:
		return brokenConfig
	case r.retires:
		return "After this turn, baton saves the large sessions and retires those that are critical and idle. They now stand so:\n"
	case r.answered:
		return "Retiring is turned off by \"retire\": false in the monitor's config, so large sessions will only be saved.\n"
	}
	return "Retiring is not turned on, so large sessions will only be saved. The owner can agree by running `baton monitor --once --yes` in a terminal.\n"
}

// statsFor gives the sizes, and what kept any from being measured. An error may name another chat, so only the owner reads it.
func (c *check) statsFor(ctx context.Context, in session.Chat, private bool) (text string) {
	if c.measure(ctx, false); !private {
		c.report.Sessions = slices.DeleteFunc(c.report.Sessions, func(s *Session) bool { return s.Key != in.Conversation })
	}
	if c.report.Failed() {
		if text = "Not every session could be measured; `baton monitor stats` in a terminal says why.\n"; private {
			text = "Not every session could be measured: " + c.report.Errors[0] + "\n"
		}
		if len(c.report.Sessions) == 0 {
			return text
		}
	}
	return text + c.report.Text(true)
}

func itemsText(items []session.Item) (text string) {
	var section session.Section
	for _, item := range items {
		if item.Section != section {
			section, text = item.Section, text+"## "+string(item.Section)+"\n"
		}
		text += "- " + item.Text + "\n"
	}
	return text
}

// RunErrands does what the owner has asked for in chats. What goes wrong is in the log.
func (m Monitor) RunErrands(ctx context.Context) (err error) {
	f := folderOf(m.Env.Home)
	entries, _ := os.ReadDir(f.requests()) // there are seldom any
	for _, entry := range entries {
		path := filepath.Join(f.requests(), entry.Name())
		e := readJSON[errand](path)
		// Of two workers, the one that removes the file does the errand.
		if strings.HasSuffix(path, safefile.TempSuffix) || os.Remove(path) != nil {
			continue
		}
		var failure error
		switch e.Request {
		case AskSummary:
			_, _, failure = m.Summarize(ctx, e.Key)
		case AskCleanUp:
			var report Report
			if report, failure = m.Check(ctx); failure == nil && len(report.Errors) > 0 {
				failure = errors.New(report.Errors[0])
			}
		}
		if failure != nil {
			err = errors.Join(err, failure, f.note(logLine(&Session{Key: e.Key, Level: Level(e.Request)}, failure.Error())))
		}
	}
	return err
}
