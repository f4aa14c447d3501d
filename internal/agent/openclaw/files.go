package openclaw

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/jsonl"
	"github.com/baton/baton/internal/agent/pilog"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/session"
)

// store is an agent's folder, agents/ID in the state folder.
type store string

// storeOf returns the store that a transcript or a database is in.
func storeOf(path string) store { return store(filepath.Dir(filepath.Dir(path))) }

func (s store) sessions() string { return filepath.Join(string(s), "sessions") }
func (s store) list() string     { return filepath.Join(s.sessions(), listName) }
func (s store) database() string { return filepath.Join(string(s), "agent", databaseName) }
func (s store) agentID() string  { return filepath.Base(string(s)) }

func (s store) isUsed() bool { return safefile.Exists(s.list()) || safefile.Exists(s.database()) }

// settings returns those of the state folder. Where they are elsewhere or broken, they name no owner.
func (s store) settings() settings {
	found, _ := readSettings(filepath.Join(filepath.Dir(filepath.Dir(string(s))), settingsName))
	return found
}

const (
	listName     = "sessions.json"
	databaseName = "openclaw-agent.sqlite"
	ending       = ".jsonl"
)

// files returns the store's transcripts. Trajectories and checkpoints repeat them.
func (s store) files() []string {
	return slices.DeleteFunc(agent.FilesIn(s.sessions(), ""), func(path string) bool {
		stem, _, _ := strings.Cut(filepath.Base(path), ending)
		return !strings.HasSuffix(path, ending) && !pilog.IsRetired(path) || strings.HasSuffix(stem, ".trajectory") || strings.Contains(stem, ".checkpoint.")
	})
}

// databases returns the store's database, if it has one.
func (s store) databases() []string {
	if !safefile.Exists(s.database()) {
		return nil
	}
	return []string{s.database()}
}

func readFile(ctx context.Context, path string, cursor []byte, emit func(agent.Batch) error) error {
	start, err := readStart(path)
	if err != nil {
		return err
	}
	stem, _, _ := strings.Cut(filepath.Base(path), ending)
	inName, _, _ := strings.Cut(stem, "-topic-")
	id, home := cmp.Or(start.id, inName), storeOf(path)
	all := readList(filepath.Join(filepath.Dir(path), listName))
	e, listed := all.find(func(e entry) bool { return e.current == id || e.file == filepath.Base(path) })
	if listed == 0 {
		if key, stored := lookUp(ctx, home.database(), id); key != "" {
			e = stored.of(key)
		} else {
			all = slices.Concat(stored, all)
			e = start.guess(id, home.agentID(), all)
		}
	}
	p := newParser(id, e, all, home.settings())
	p.archived = pilog.IsRetired(path)
	return jsonl.Read(ctx, path, cursor, p, emit)
}

// start is what the first records of a transcript tell of its session.
type start struct {
	id string
	// prompt is the first, and from its sender.
	prompt string
	from   sender
	// delivered is the receipt of a reply, which has the session's key in it.
	delivered string
}

func readStart(path string) (s start, err error) {
	prompted := false
	_, err = jsonl.Probe(path, func(record gjson.Result) bool {
		switch message := jsonl.Member(record.Raw, "message"); {
		case jsonl.Member(record.Raw, "type").Str == "session":
			s.id = record.Get("id").Str
		case !prompted && jsonl.Member(message.Raw, "role").Str == "user":
			s.prompt, s.from = readPrompt(message, jsonl.Text(message.Get("content")))
			prompted = true
		default:
			s.delivered = jsonl.Member(message.Raw, "openclawDeliveryMirror").Get("sourceMessageId").Str
		}
		return s.delivered != ""
	})
	return s, err
}

// guess finds the conversation of a transcript that its entry has moved on from. It goes only
// by what OpenClaw wrote and one conversation fits: a wrong guess would show a chat to strangers.
func (s start) guess(id, agentID string, all entries) entry {
	// A receipt is CHANNEL-final:KEY:CHAT:MESSAGE:N.
	if parts := strings.Split(s.delivered, ":"); len(parts) > 6 && parts[1] == "agent" {
		if e := all.of(strings.Join(parts[1:len(parts)-3], ":")); e.Type != "" {
			return e
		}
	}
	if job, _, _, ok := cronTask(s.prompt); ok && !s.from.external {
		return all.of("agent:" + agentID + ":cron:" + job)
	}
	if _, ok := subagentTask(s.prompt); ok && s.from.id == "" {
		return entry{route: route{Chat: session.Chat{Conversation: id, Type: session.SubagentChat}}}
	}
	if s.from.group == "" {
		return entry{}
	}
	if e, n := all.find(func(e entry) bool { return e.Type == session.GroupChat && e.label == s.from.group }); n == 1 {
		return e
	}
	return entry{route: route{Chat: session.Chat{Type: session.GroupChat, Name: nameIn(s.from.group)}}}
}
