package ingest

import (
	"context"
	"encoding/binary"
	"os"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/klauspost/compress/zstd"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

func TestAFiftyMegabyteLineIsKeptWhole(t *testing.T) {
	w := newWorld(t)
	const row = "the kiln is warm and the shelf is full of bowls and jugs\n"
	output := strings.Repeat(row, 50<<20/len(row)+1) + "tenmoku"
	report := w.load(w.write("s1.jsonl", w.user("Dump it")+w.tool("Bash", object{"command": "dump"}, output)+w.reply("Dumped.")))
	if events := w.events(); len(events) != 4 || events[2].Text != output || report.Skipped != 0 || w.hits("tenmoku") != 1 {
		t.Errorf("got %d events and %+v", len(events), report)
	}
}

func TestWhateverBecomesOfATranscriptNothingIsLostOrDoubled(t *testing.T) {
	for name, change := range map[string]func(w *world, one, two, three string){
		"appended to":  func(w *world, one, two, three string) { w.write("logs/s1.jsonl", one+two+three) },
		"trimmed":      func(w *world, _, two, three string) { w.write("logs/s1.jsonl", two+three) },
		"replaced":     func(w *world, _, _, three string) { w.write("logs/s1.jsonl", three) },
		"reordered":    func(w *world, one, two, three string) { w.write("logs/s1.jsonl", three+two+one) },
		"left in both": func(w *world, one, two, three string) { w.write("logs/copy.jsonl", one+two+three) },
		"moved": func(w *world, one, two, three string) {
			w.check(os.Remove(w.path("logs/s1.jsonl")))
			w.write("logs/old/s1.jsonl", one+two+three)
		},
		"compressed": func(w *world, one, two, three string) {
			w.check(os.Remove(w.path("logs/s1.jsonl")))
			w.write("logs/s1.jsonl.zst", string(must(zstd.NewWriter(nil)).EncodeAll([]byte(one+two+three), nil)))
		},
	} {
		for _, format := range []string{"claude-code", "codex", "generic"} {
			t.Run(name+"/"+format, func(t *testing.T) {
				w := newWorld(t)
				say := func(text string) string {
					switch format {
					case "codex":
						return line(object{"type": "session_meta", "payload": object{"id": "s1"}}) +
							line(object{"type": "event_msg", "payload": object{"type": "user_message", "message": text}})
					case "generic":
						return line(object{"session": "s1", "role": "user", "text": text})
					}
					return w.user(text)
				}
				one, two, three := say("one"), say("two"), say("six")
				w.load(w.write("logs/s1.jsonl", one+two))
				change(w, one, two, three)
				if report := w.load(w.path("logs")); report.Events != 1 || len(w.sessions()) != 1 {
					t.Errorf("got %d sessions and %+v", len(w.sessions()), report)
				}
				w.expect("one", "two", "six")
			})
		}
	}
}

func TestADeletedTranscriptIsNoRequestToForget(t *testing.T) {
	w := newWorld(t)
	files := must(Detect(w.write("s1.jsonl", w.user("Mix the celadon"))))
	w.ingest(nil, files...)
	if again := w.ingest(nil, files...); again.Files != 0 {
		t.Errorf("an unchanged file was read again: %+v", again)
	}
	w.check(os.Remove(files[0].Path))
	w.ingest(nil, files...)
	if w.expect("Mix the celadon"); w.hits("celadon") != 1 {
		t.Error("it cannot be found")
	}
}

func TestDamagedLinesAreCountedOnceAndAHalfWrittenOneIsAwaited(t *testing.T) {
	w := newWorld(t)
	damaged, last := "\x00\x00"+w.user("one")+`{"type":"us`+w.reply("two")+`{"type":"novel"}`+"\n", w.user("three")
	if report := w.load(w.write("s1.jsonl", damaged+last[:50])); report.Skipped != 2 || report.Events != 2 {
		t.Errorf("got %+v", report)
	}
	if report := w.load(w.write("s1.jsonl", damaged+last)); report.Skipped != 0 {
		t.Errorf("then got %+v", report)
	}
	w.expect("one", "two", "three")
}

func TestAFileThatIsNoTranscriptIsNamedWithTheCause(t *testing.T) {
	w := newWorld(t)
	for path, cause := range map[string]string{
		w.write("empty.jsonl", "\n"):                   "it is empty",
		w.write("logo.png", "\x89PNG\x00\x00"):         "binary",
		w.write("notes.txt", "Buy clay.\n"):            "not JSON Lines",
		w.write("chat.json", "[\n  1\n]\n"):            "one JSON document",
		w.write("log.jsonl", `{"level":"info"}`):       `"session", "role" and "text"`,
		w.write("cut.zst", "\x28\xb5\x2f\xfd\x04\x00"): "unexpected EOF",
		w.repo:               "holds no transcripts",
		w.path("gone.jsonl"): "gone.jsonl: ",
	} {
		if files, err := Detect(path); len(files) > 0 || err == nil || !strings.Contains(err.Error(), path) || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %v and the error %v, want %q", path, files, err, cause)
		}
	}
}

func TestGenericFilesReadTheSameHoweverTheyWereSaved(t *testing.T) {
	const clean = `{"session":"a","role":"user","text":"Heat to 1200 °C 🔥","time":"2026-01-31T09:30:00Z"}` + "\n" +
		`{"session":"a","role":"assistant","text":"Done.","time":"2026-01-31T09:31:00Z"}` + "\n"
	wide := func(order binary.ByteOrder) string {
		return string(must(binary.Append(nil, order, utf16.Encode([]rune("\ufeff"+clean)))))
	}
	for name, saved := range map[string]string{
		"BOM and CRLF":   "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"blank lines":    "\n" + strings.ReplaceAll(clean, "\n", "\n\n  \n"),
		"no last break":  strings.TrimSpace(clean),
		"UTF-16":         wide(binary.LittleEndian),
		"UTF-16 swapped": wide(binary.BigEndian),
		"other dates":    strings.NewReplacer("2026-01-31T", "31.01.2026 ", ":00Z", "").Replace(clean),
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			if report := w.load(w.write("saved.jsonl", saved)); report.Skipped != 0 || len(report.Warnings) > 0 {
				t.Errorf("got %+v", report)
			}
			w.load(w.write("clean.jsonl", clean))
			w.expect("Heat to 1200 °C 🔥", "Done.")
			w.expectSame("end", w.sessions()[0].Ended, "2026-01-31T09:31:00Z")
		})
	}
}

func TestUnrelatedGenericFilesWithTheSameIdsStayApart(t *testing.T) {
	w := newWorld(t)
	chat := func(greeting, reply string) string {
		return line(object{"session": "1", "id": "1", "role": "user", "text": greeting, "time": w.tick()}) +
			line(object{"session": "1", "id": "2", "role": "assistant", "text": reply})
	}
	w.load(w.write("a.jsonl", chat("hello", "clay")), w.write("b.jsonl", chat("hello", "glass")), w.write("c.jsonl", chat("hi", "glass")))
	if w.expect("hello", "clay", "hello", "glass", "hi", "glass"); len(w.sessions()) != 3 {
		t.Errorf("got %d sessions", len(w.sessions()))
	}
}

func TestUndatedLinesTakeTheTimeThatTheyWereWritten(t *testing.T) {
	w := newWorld(t)
	text := ""
	for _, said := range []string{"one", "two"} {
		text += line(object{"session": "a", "role": "user", "text": said})
		w.check(os.Chtimes(w.write("chat.jsonl", text), time.Time{}, w.tick()))
		w.load(w.path("chat.jsonl"))
	}
	w.expectSame("end", w.sessions()[0].Ended, w.now)
}

// forked writes a session, and a fork of it whose name sorts first.
func (w *world) forked(folder string) (original, fork string) {
	shared := w.user("Cap the kiln") + w.tool("Edit", object{"file_path": "heat.go"}, "ok") + w.reply("Capped.")
	own := object{"sessionId": "fork"}
	fork = w.write(folder+"/fork.jsonl", line(object{"type": "queue-operation", "timestamp": w.tick()})+
		strings.ReplaceAll(shared, `"s1"`, `"fork"`)+w.user("Try 1250", own)+w.reply("Tried.", own))
	return w.write(folder+"/s1.jsonl", shared), fork
}

func TestAForksCopiedHistoryIsKeptOnceUnderTheOriginal(t *testing.T) {
	for name, load := range map[string]func(w *world, original, fork string){
		"original first": func(w *world, original, fork string) { w.load(original, fork) },
		"fork first":     func(w *world, original, fork string) { w.load(fork, original) },
		"fork later":     func(w *world, original, fork string) { w.load(original); w.load(fork) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			original, fork := w.forked("logs")
			load(w, original, fork)
			w.expect("Cap the kiln", "", "ok", "Capped.", "Try 1250", "Tried.")
			if s := w.sessions(); s[0].ID != "s1" || s[0].LastSeq != 4 || s[0].ForkOf != "" || s[1].ForkOf != "s1" {
				t.Errorf("got %+v", s)
			}
		})
	}
}

func TestAnOriginalImportedAfterItsForkDoublesNothing(t *testing.T) {
	w := newWorld(t)
	original, fork := w.forked("logs")
	w.load(fork)
	w.load(original)
	w.expect("Cap the kiln", "", "ok", "Capped.", "Try 1250", "Tried.")
}

func TestASubagentsEditsCountAsItsParents(t *testing.T) {
	w := newWorld(t)
	request := w.user("Cap the kiln")
	edit := strings.ReplaceAll(w.tool("Edit", object{"file_path": "heat.go"}, "ok"), `"cwd"`, `"isSidechain":true,"agentId":"a7","cwd"`)
	w.write("s1/subagents/agent-a7.jsonl", edit)
	report := w.load(w.write("s1.jsonl", request+w.reply("Capped.")))
	index := must(w.store.Index(t.Context(), store.Everywhere(), 0))
	if report.Sessions != 1 || report.Subagents != 1 || len(index) != 1 {
		t.Fatalf("got %+v and %+v", report, index)
	}
	w.expectSame("files", index[0].Files, []string{"heat.go"})
}

// rows stands for an agent whose messages change in place. It passes on one part.
type rows struct{ part agent.Part }

func (rows) Name() string                      { return "rows" }
func (rows) Probe(string) (agent.Probe, error) { return agent.Probe{Recognised: true}, nil }
func (r rows) Read(_ context.Context, _ string, _ []byte, emit func(agent.Batch) error) error {
	return emit(agent.Batch{Parts: []*agent.Part{&r.part}, Cursor: []byte("end")})
}

func (w *world) feed(retract []string, events ...session.Event) {
	part := agent.Part{Session: session.Session{Key: session.Key{Agent: "rows", ID: "r1"}}, Retract: retract, Events: events}
	path := w.write("rows.db", "")
	w.check(os.Chtimes(path, time.Time{}, w.tick()))
	w.ingest(nil, File{Reader: rows{part}, Path: path})
}

func TestAReaderCanReviseAndRetractEvents(t *testing.T) {
	w := newWorld(t)
	reply := func(text string) session.Event {
		return session.Event{ID: "2", Kind: session.Reply, Origin: session.FromAssistant, Text: text}
	}
	index := func() []session.IndexLine { return must(w.store.Index(t.Context(), store.Everywhere(), 0)) }
	w.feed(nil, session.Event{ID: "1", Kind: session.Prompt, Origin: session.FromOwner, Text: "Which glaze is it?"}, reply("The glaze is celadon."))

	w.feed([]string{"2"}, reply("The glaze is tenmoku."))
	w.expect("Which glaze is it?", "The glaze is tenmoku.")
	if w.hits("celadon") != 0 || w.hits("tenmoku") != 1 || !strings.Contains(index()[0].Outcome, "tenmoku") {
		t.Errorf("the revision did not reach search and the index: %+v", index())
	}

	w.feed([]string{"1", "2", "never stored"})
	works := must(w.store.Works(t.Context(), store.Everywhere(), store.WorkQuery{Limit: 9}))
	if w.expect(); len(index()) != 0 || len(works) != 0 {
		t.Errorf("all was retracted, yet there are %+v and %+v", index(), works)
	}
}
