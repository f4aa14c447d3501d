package transfer_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/internal/transfer"
)

// FuzzImport checks that whatever an export brings in can be outlined and exported, and is not added twice.
func FuzzImport(f *testing.F) {
	const of = `"agent":"generic","session":"s",`
	f.Add([]byte(`{"type":"about",` + of + `"about":{"title":"Kiln"},"filed":{"aliases":["t"]}}
{"type":"episode",` + of + `"episode":{"items":[{"text":"Capped."}]},"number":1}
{"type":"snapshot",` + of + `"snapshot":{"episode":1}}
{"type":"event",` + of + `"event":{"id":"1","seq":1,"kind":"prompt","origin":"owner","text":"Cap it","project":"p"},"identity":"AAAAAAAAAAA="}
{"type":"event",` + of + `"event":{"id":"2","seq":2,"kind":"call","origin":"assistant","text":"ls","tool":{"action":"run"}}}
{"type":"event",` + of + `"event":{"id":"3","seq":3,"kind":"note","text":"Next","note":{"section":"Next"}}}
{"type":"event",` + of + `"event":{"id":"4","seq":4,"kind":"result","tool":{"outcome":"failed"}}}
{"type":"event",` + of + `"event":{"id":"5","seq":5,"kind":"plan"}}`))
	f.Add([]byte(`{"type":"memory","memory":{"id":"m1","text":"Use tabs","project":"p"}}
{"type":"checkout","checkout":{"id":"c","project":"p","name":"n"}}
{"type":"strike","strike":{"id":"k","line":{"text":"No"}}}
{"type":"memo","memo":{"subject":"a","body":"b"}}
{"type":"forgotten","forgotten":{}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		check := func(err error) {
			t.Helper()
			if err != nil {
				t.Fatal(err)
			}
		}
		dir := t.TempDir()
		env, path := config.Env{Home: config.Home(dir), Getenv: func(string) string { return "" }}, filepath.Join(dir, "export.jsonl")
		s, err := store.Open(t.Context(), env)
		check(err)
		defer s.Close()
		check(os.WriteFile(path, data, 0o600))
		var events [2]int
		for i := range events {
			in, err := ingest.New(s, env, config.Policy{}, dir)
			check(err)
			_ = transfer.Import(t.Context(), s, in, path) // it names the damaged lines, and stores the rest
			_, err = in.Outline(t.Context())
			check(err)
			var out bytes.Buffer
			check(transfer.Export(t.Context(), s.Reader, store.Everywhere(), &out))
			events[i] = bytes.Count(out.Bytes(), []byte(`{"type":"event"`))
		}
		if events[0] != events[1] {
			t.Errorf("%d events became %d", events[0], events[1])
		}
	})
}
