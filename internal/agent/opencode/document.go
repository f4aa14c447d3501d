package opencode

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/jsonl"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/session"
)

// A document is what "opencode export" prints, or a session's file in the storage folder of versions before 1.2.
const documentEnding = ".json"

func isDocument(path string) bool { return strings.HasSuffix(path, documentEnding) }

// infoIn returns a document's description of its session, and what else it holds.
func infoIn(text string) (info, document gjson.Result) {
	_, text, _ = strings.Cut(text, "{") // a line of progress may come first
	document = gjson.Parse("{" + text)
	if info = document.Get("info"); !info.Exists() {
		info = document
	}
	return info, document
}

func probeDocument(path string) (agent.Probe, error) {
	start, err := jsonl.Head(path, 64<<10)
	info, _ := infoIn(start)
	recognised := strings.HasPrefix(info.Get("id").Str, "ses_") && info.Get("projectID").Exists()
	return agent.Probe{Recognised: recognised, Created: at(info.Get("time.created").Int())}, err
}

// readDocument needs no cursor: a document is written anew, and the store keeps each event once.
func readDocument(path string, emit func(agent.Batch) error) error {
	text, err := jsonl.Whole(path)
	if err != nil {
		return err
	}
	info, document := infoIn(text)
	if !jsonl.IsRecord(strings.TrimSpace(document.Raw)) {
		return fmt.Errorf("%s is damaged or cut short; export the session again", path)
	}
	s := story{
		Session: session.Session{
			Key: session.Key{Agent: name, ID: info.Get("id").Str}, Parent: info.Get("parentID").Str, ForkOf: info.Get("fork.sessionID").Str,
			Title: info.Get("title").Str, Cost: info.Get("cost").Float(), Archived: info.Get("time.archived").Int() != 0,
		},
		dir: cmp.Or(info.Get("directory").Str, info.Get("location.directory").Str), undoneFrom: info.Get("revert.messageID").Str,
	}
	if messages := document.Get("messages"); messages.Exists() {
		s.addExported(messages)
	} else {
		s.addV1(stored(filepath.Join(path, "..", "..", ".."), s.ID))
	}
	content := s.content(nil)
	return emit(agent.Batch{Parts: []*agent.Part{&content.Part}, Cursor: []byte("{}"), Skipped: content.Skipped})
}

func (s *story) addExported(messages gjson.Result) {
	var older, newer []record
	for _, m := range messages.Array() {
		info := m.Get("info")
		if !info.Exists() {
			newer = append(newer, record{id: m.Get("id").Str, kind: m.Get("type").Str, data: m.Raw})
			continue
		}
		r := record{id: info.Get("id").Str, data: info.Raw}
		for _, part := range m.Get("parts").Array() {
			r.parts = append(r.parts, part.Raw)
		}
		older = append(older, r)
	}
	s.addV1(older)
	s.addV2(newer)
}

// stored reads a session's messages from the storage folder, which has a file for each, and for each part.
func stored(storage, id string) []record {
	var records []record
	for _, path := range agent.FilesIn(filepath.Join(storage, "message", filepath.Base(id)), documentEnding) {
		r := record{id: strings.TrimSuffix(filepath.Base(path), documentEnding), data: textOf(path)}
		for _, part := range agent.FilesIn(filepath.Join(storage, "part", r.id), documentEnding) {
			r.parts = append(r.parts, textOf(part))
		}
		records = append(records, r)
	}
	slices.SortStableFunc(records, func(a, b record) int { return cmp.Compare(a.get("time.created").Int(), b.get("time.created").Int()) })
	return records
}

func textOf(path string) string {
	data, _ := safefile.Read(path) // it is then counted as damaged
	return strings.TrimSpace(string(data))
}
