package ingest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/baton/baton/internal/digest"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// manySessions writes more transcripts than are read ahead, or compressed in one go.
func (w *world) manySessions() (files []File, texts []string) {
	for i := range 3 * usualLead / (piece{file: &unreadFile{}}).weight() {
		text := fmt.Sprint("Fire batch ", i, " of the celadon")
		path := w.write(fmt.Sprintf("logs/s%d.jsonl", i), w.user(text, object{"sessionId": fmt.Sprint("s", i)}))
		files, texts = append(files, must(Detect(path))...), append(texts, text)
	}
	return files, texts
}

func TestAnImportThatIsStoppedIsFinishedByTheNext(t *testing.T) {
	w := newWorld(t)
	files, texts := w.manySessions()
	in := must(New(w.store, w.env, w.policy, w.repo))
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	in.Progress = func(done, total int64) {
		if done > total/2 {
			stop()
		}
	}
	if err := in.Import(ctx, files); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	w.ingest(nil, files...)
	if w.expect(texts...); w.hits("celadon") != len(texts) {
		t.Errorf("got %d hits, want %d", w.hits("celadon"), len(texts))
	}
}

func TestALineThatOneSessionStrikesIsGoneFromTheNextInTheSameImport(t *testing.T) {
	w := newWorld(t)
	in := must(New(w.store, w.env, w.policy, w.repo))
	for _, id := range []string{"s1", "s2"} {
		own := object{"sessionId": id}
		path := w.write(id+".jsonl", w.user("Speed up the firing schedule", own)+w.reply("I chose cone six instead of cone ten because it saves gas.", own))
		w.check(in.Import(t.Context(), must(Detect(path))))
	}
	isChoice := func(item session.Item) bool { return strings.Contains(item.Text, "cone six") }
	var later []session.Item
	in.Outlined = func(tx *store.Tx, s store.Record, out digest.Outline) error {
		if s.Key != s1 {
			later = out.Whole.Items
			return nil
		}
		line := out.Whole.Items[slices.IndexFunc(out.Whole.Items, isChoice)]
		line.From = &s1
		return tx.SaveStrike(t.Context(), session.Strike{ID: "x", Project: s.Project, Audience: s.Audience, Line: line, Status: session.Hidden, Time: w.tick()})
	}
	if must(in.Outline(t.Context())); len(later) == 0 || slices.ContainsFunc(later, isChoice) {
		t.Errorf("got %+v", later)
	}
}

func TestAnUpdateOfTheTodosLeavesTheCallThatSetThem(t *testing.T) {
	w := newWorld(t)
	w.load(w.write("s1.jsonl", w.user("Glaze the bowls")+
		w.tool("TodoWrite", object{"todos": []object{{"content": "Mix", "status": "pending"}}}, "ok")+w.tool("TaskUpdate", object{"status": "completed"}, "ok")))
	w.expectSame("the todos", w.events()[1].Tool.Todos, []session.Todo{{Text: "Mix", Status: session.TodoPending}})
}
