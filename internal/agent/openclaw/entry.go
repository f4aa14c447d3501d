package openclaw

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/agent/jsonl"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/session"
)

// entry is what OpenClaw keeps beside a conversation's transcripts, in either store.
type entry struct {
	route
	// current is the id of its latest session, and file the name of that one's transcript.
	current, file string
	// label is how OpenClaw names the other end to the model, and title a job's or a subagent's name.
	label, title string
	// lastChannel is where the last message came from.
	lastChannel string
	spawnedBy   string
}

func parseEntry(key, object string) entry {
	e := entry{route: parseKey(key)}
	var origin gjson.Result
	var subject, room string
	for name, member := range jsonl.Members(object) {
		switch name {
		case "sessionId":
			e.current = member.Parse().Str
		case "sessionFile":
			path := member.Parse().Str
			e.file = path[strings.LastIndexAny(path, `/\`)+1:]
		case "subject":
			subject = member.Parse().Str
		case "groupChannel":
			room = member.Parse().Str
		case "label":
			e.title = member.Parse().Str
		case "spawnedBy":
			e.spawnedBy = member.Parse().Str
		case "origin":
			origin = member.Parse()
		case "delivery":
			if nested := member.Parse().Get("origin"); nested.Exists() {
				origin = nested
			}
		}
	}
	e.label, e.lastChannel = origin.Get("label").Str, origin.Get("provider").Str
	switch e.Type {
	case session.GroupChat:
		e.Name = cmp.Or(subject, room, nameIn(e.label))
	case session.DirectChat:
		e.Name = nameIn(e.label)
	case session.CronChat, session.SubagentChat:
		e.Name = strings.TrimPrefix(strings.TrimPrefix(e.title, "Cron: "), "Automation: ")
	}
	return e
}

// fileName returns that of the latest session's transcript.
func (e entry) fileName() string { return cmp.Or(e.file, filepath.Base(e.current)+ending) }

// nameIn takes the name from "Mira Example (@mira) id:1002", or from IRC's "mira!user@host".
func nameIn(label string) string {
	for _, mark := range []string{" id:", " (@"} {
		if i := strings.LastIndex(label, mark); i > 0 {
			label = label[:i]
		}
	}
	if nick, host, ok := strings.Cut(label, "!"); ok && strings.Contains(host, "@") && !strings.Contains(label, " ") {
		return nick
	}
	return label
}

// entries are those of one agent.
type entries []entry

func (all entries) find(matches func(entry) bool) (found entry, n int) {
	for _, e := range all {
		if matches(e) {
			if n++; n == 1 {
				found = e
			}
		}
	}
	return found, n
}

// of returns the entry of a key, or what the key says alone.
func (all entries) of(key string) entry {
	r := parseKey(key)
	if e, n := all.find(func(e entry) bool { return e.Conversation == r.Conversation }); n > 0 {
		return e
	}
	return entry{route: r}
}

// lastList spares an import from parsing one sessions.json, which runs to megabytes, for each transcript.
var lastList struct {
	sync.Mutex
	info    os.FileInfo
	entries entries
}

// readList reads a sessions.json. One that is missing or half written has no entries.
func readList(path string) entries {
	info, err := os.Stat(path)
	if err != nil {
		return nil
	}
	lastList.Lock()
	defer lastList.Unlock()
	if last := lastList.info; last != nil && os.SameFile(last, info) && last.Size() == info.Size() && last.ModTime().Equal(info.ModTime()) {
		return lastList.entries
	}
	data, _ := safefile.Read(path)
	var all entries
	for key, object := range jsonl.Members(strings.TrimSpace(strings.TrimPrefix(string(data), "\ufeff"))) {
		all = append(all, parseEntry(key, string(object)))
	}
	lastList.info, lastList.entries = info, all
	return all
}
