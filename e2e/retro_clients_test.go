//go:build unix && slow

package e2e_test

import (
	"io"
	"net/http"
	"path/filepath"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/e2e/rig"
)

// retroRig is a rig with Hermes's database, and a function that runs a retrospective of it.
func retroRig(t *testing.T, hindsight func(*rig.World) string) (w *rig.World, retro func(flags ...string) gjson.Result) {
	w = rig.New(t)
	w.Link(batonPath())
	w.Setenv("BATON_HINDSIGHT_URL", hindsight(w))
	writeHermes(t, filepath.Join(w.Home, ".hermes", "state.db"), retroScripts(t, "mailer", "certs", "payments", "readme"))
	return w, func(flags ...string) gjson.Result {
		return gjson.Parse(w.Run("baton", append([]string{"retro", "--agent", "hermes", "--json"}, flags...)...))
	}
}

func TestARealHindsightHasEachDocOnce(t *testing.T) {
	var url string
	w, retro := retroRig(t, func(w *rig.World) string {
		url = w.Hindsight()
		return url
	})
	get := func(path string) gjson.Result {
		response, err := http.Get(url + "/v1/default/banks/hermes/" + path)
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = response.Body.Close() }()
		body, _ := io.ReadAll(response.Body)
		return gjson.ParseBytes(body)
	}
	holdsTheDocs := func() (result gjson.Result) {
		t.Helper()
		w.Await("Hindsight to have every doc", func() bool {
			result = retro()
			t.Log(result.Get("hindsight.message"))
			return result.Get("hindsight.status").Str == "current"
		})
		held := map[string]bool{}
		for _, id := range get("documents").Get("items.#.id").Array() {
			held[get("documents/"+id.Str).Get("original_text").Str] = true
		}
		for _, path := range result.Get(`sessions.#(doc!="")#.doc`).Array() {
			if !held[w.ReadFile(path.Str)] {
				t.Errorf("Hindsight lacks %s; it has %v", path, held)
			}
		}
		if n := get("documents").Get("items.#").Int(); n != 3 {
			t.Errorf("Hindsight has %d documents, want 3", n)
		}
		return result
	}
	holdsTheDocs()
	path := findingOf(holdsTheDocs(), "mailer").Get("doc").Str
	w.WriteFile(path, w.ReadFile(path)+"\nThe mail team knows more.\n")
	holdsTheDocs()
	// Another machine, which has sent nothing yet.
	w.Setenv("BATON_HOME", filepath.Join(w.Home, "other"))
	holdsTheDocs()
}

func TestHermesReadsAndEditsAMemoryThatBatonWrote(t *testing.T) {
	w, retro := retroRig(t, func(*rig.World) string { return "off" })
	python := filepath.Join(filepath.Dir(rig.Installed(t, "hermes", "bin/hermes")), "python")
	hermes := func(script string) text {
		return text{t, w.Run(python, "-c", "from tools.memory_tool import MemoryStore\nm = MemoryStore()\nm.load_from_disk()\n"+script)}
	}
	hermes("print(m.add('memory', 'Zoë has two lines.\\nThis is the second.')['success'])").has("True")
	database := w.ReadFile(filepath.Join(w.Home, ".hermes", "state.db"))
	text{t, retro("--apply", factIDs(retro())).Get("suggestions").Raw}.hasTimes(3, `"applied": true`)

	hermes("print(len(m.memory_entries), m.format_for_system_prompt('memory'))").has("4 ", "This is the second.", "withHeartbeat").lacks("BLOCKED")
	hermes("print(m.replace('memory', 'withHeartbeat', 'Use the heartbeat.')['success'], m.remove('memory', 'Card payments')['success'], m.add('memory', 'New.')['success'])").
		has("True True True")
	text{t, w.ReadFile(filepath.Join(w.Home, ".hermes", "memories", "MEMORY.md"))}.has("Use the heartbeat.", "VPN certificates").lacks("Card payments").hasTimes(3, "\n§\n")
	if w.ReadFile(filepath.Join(w.Home, ".hermes", "state.db")) != database {
		t.Error("the database was changed")
	}
}
