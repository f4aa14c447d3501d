package hermes

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/agent/livedb"
	"github.com/baton/baton/session"
)

// thread is what baton calls a session: one of Hermes's, and those in which it went on after compactions.
type thread struct {
	session.Session
	links []livedb.Row
	// original is the thread that it was branched from.
	original *thread
	setting
}

func (t *thread) ids() []string {
	var ids []string
	for _, link := range t.links {
		ids = append(ids, link.Text("id"))
	}
	return ids
}

// kinship is what a session is to its parent.
type kinship int

const (
	unrelated kinship = iota
	continuation
	branch
	subagent
)

// kinshipOf reads the marks that later versions leave, and otherwise goes by how and when the parent ended.
func kinshipOf(child, parent livedb.Row, youngest bool) kinship {
	// A continuation inherits its parent's marks.
	marked := func(mark string) bool {
		from := gjson.Get(child.Text("model_config"), mark)
		return from.Exists() && from.Raw != gjson.Get(parent.Text("model_config"), mark).Raw
	}
	const slack = 2 // seconds: the child may be written first
	after := !parent.IsNull("ended_at") && child.Float("started_at") >= parent.Float("ended_at")-slack
	source := child.Text("source")
	switch reason := parent.Text("end_reason"); {
	case marked("_delegate_from"), source != parent.Text("source") && (source == "subagent" || source == "tool"):
		return subagent
	case marked("_branched_from"), reason == "branched" && after:
		return branch
	case marked("_reset_from"):
		return unrelated
	case reason == "compression" && (after || youngest):
		return continuation
	case after:
		return unrelated
	}
	return subagent
}

// threadsOf joins the rows of the sessions table, and returns the oldest thread first.
func threadsOf(profile string, rows []livedb.Row) []*thread {
	slices.SortFunc(rows, func(a, b livedb.Row) int {
		return cmp.Or(cmp.Compare(a.Float("started_at"), b.Float("started_at")), cmp.Compare(a.Text("id"), b.Text("id")))
	})
	byID, youngest := map[string]livedb.Row{}, map[string]string{}
	for _, row := range rows {
		byID[row.Text("id")], youngest[row.Text("parent_session_id")] = row, row.Text("id")
	}
	var threads []*thread
	threadOf := map[string]*thread{}
	var place func(id string) *thread
	place = func(id string) *thread {
		row, exists := byID[id]
		if t, met := threadOf[id]; met || !exists || id == "" {
			return t
		}
		threadOf[id] = nil // so that sessions which name each other do not loop
		parentID, kin := row.Text("parent_session_id"), unrelated
		parent := place(parentID)
		if parent != nil {
			kin = kinshipOf(row, byID[parentID], youngest[parentID] == id)
		}
		t := parent
		if kin != continuation {
			t = newThread(profile, row, parent, kin)
			threads = append(threads, t)
		}
		t.links, threadOf[id] = append(t.links, row), t
		t.Title, t.Archived = cmp.Or(t.Title, row.Text("title")), row.Int("archived") != 0
		t.Cost += cmp.Or(row.Float("actual_cost_usd"), row.Float("estimated_cost_usd"))
		return t
	}
	for _, row := range rows {
		place(row.Text("id"))
	}
	return threads
}

func newThread(profile string, row livedb.Row, parent *thread, kin kinship) *thread {
	t := &thread{Session: session.Session{Key: session.Key{Agent: name, Source: sourceOf(profile), ID: row.Text("id")}}}
	t.Chat, t.setting = settingOf(profile, row)
	t.Scripted = t.Type == session.CronChat
	switch kin {
	case subagent:
		t.Parent, t.Chat, t.setting = cmp.Or(parent.Parent, parent.ID), parent.Chat, parent.setting
		t.origin, t.sender, t.author, t.shared = session.FromAssistant, "", "", false
		if t.Channel = row.Text("source"); t.Conversation != "" && !t.folderless {
			t.Type = session.SubagentChat
		}
	case branch:
		t.ForkOf, t.original = parent.ID, parent
		if t.folderless {
			t.Chat, t.setting = parent.Chat, parent.setting
		}
	}
	return t
}

// setting is where a thread takes place, and who speaks in it.
type setting struct {
	dir, branch string
	// folderless is set for the owner's own session if its folder was not recorded.
	folderless bool

	audience       session.Audience
	origin         session.Origin
	sender, author string
	// shared is set where several people write, each after a name in brackets.
	shared bool
}

// isLocal reports whether a source, or platform, is the owner at this machine.
func isLocal(source string) bool {
	return slices.Contains([]string{"", "cli", "tui", "desktop", "acp", "local"}, source)
}

func conversation(profile string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(append([]string{profile}, parts...), func(part string) bool { return part == "" }), ":")
}

func settingOf(profile string, row livedb.Row) (session.Chat, setting) {
	source := row.Text("source")
	chat, s := session.Chat{Channel: source}, setting{audience: session.OwnerOnly, origin: session.FromOwner}
	switch {
	case source == "cron":
		chat.Conversation, chat.Type = conversation(profile, source, jobOf(row.Text("id"))), session.CronChat
		chat.Name, _, _ = strings.Cut(row.Text("title"), " · ")
	case isLocal(source):
		s.dir = cmp.Or(row.Text("cwd"), row.Text("git_repo_root"), gjson.Get(row.Text("model_config"), "cwd").Str)
		if s.branch, s.folderless = row.Text("git_branch"), s.dir == "" || s.dir == "."; s.folderless {
			chat.Conversation, chat.Type, s.dir = conversation(profile, "cli"), session.LocalChat, ""
		}
	default:
		return chatOf(profile, row)
	}
	return chat, s
}

// jobOf returns the job of a run, whose id is cron_JOB_DATE_TIME.
func jobOf(run string) string {
	parts := strings.Split(strings.TrimPrefix(run, "cron_"), "_")
	return strings.Join(parts[:max(1, len(parts)-2)], "_")
}

// chatOf reads a session on a messaging service. Hermes does not record who its owner is there, so nobody is taken for them.
func chatOf(profile string, row livedb.Row) (session.Chat, setting) {
	source, origin := row.Text("source"), gjson.Parse(row.Text("origin_json"))
	field := func(column string) string { return cmp.Or(row.Text(column), origin.Get(column).String()) }
	user, room, kind := field("user_id"), field("chat_id"), field("chat_type")
	chat := session.Chat{Channel: source, Name: cmp.Or(origin.Get("chat_name").Str, row.Text("display_name"))}
	s := setting{origin: session.FromPerson, sender: user, author: origin.Get("user_name").Str}
	switch {
	case kind == "dm" && cmp.Or(user, room) != "":
		chat.Conversation, chat.Type = conversation(profile, source, "dm", cmp.Or(user, room), field("thread_id")), session.DirectChat
		s.audience = session.Contact(source, cmp.Or(user, room))
	case kind != "" && room != "":
		chat.Conversation, chat.Type = conversation(profile, source, "group", room, field("thread_id")), session.GroupChat
		s.audience = session.Group(source, room)
		// Unless a group's members each have a session, the user is only the one who began it.
		if key := row.Text("session_key"); key != "" && !strings.HasSuffix(key, ":"+cmp.Or(origin.Get("user_id_alt").Str, user)) {
			s.sender, s.author, s.shared = "", "", true
		}
	default:
		// Older versions record a person, but not whether they wrote alone or in a group.
		chat.Conversation, s.audience = conversation(profile, source, user), session.Unknown
	}
	if row.Text("handoff_platform") != "" {
		s.audience = session.Unknown // it began as the owner's, and was moved here
	}
	return chat, s
}
