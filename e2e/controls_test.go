//go:build unix

package e2e_test

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

const (
	// unseen is the part of controls that git allows in a branch's name.
	unseen   = "\u009b2J\u202e\u2066"
	controls = "\x1b]0;owned\a\x1b[2J\x1bc\b\r\x7f" + unseen
)

// isHarmless checks that text has nothing that a terminal would obey.
func (x text) isHarmless() text {
	x.t.Helper()
	drives := func(r rune) bool {
		return unicode.IsControl(r) && r != '\n' && r != '\t' || unicode.Is(unicode.Bidi_Control, r)
	}
	if i := strings.IndexFunc(x.s, drives); i >= 0 || !utf8.ValidString(x.s) {
		x.t.Errorf("it can drive a terminal: %q", x.s[max(0, i-100):min(len(x.s), i+100)])
	}
	return x
}

func TestNothingThatIsStoredCanDriveATerminal(t *testing.T) {
	_, w, desktop := pairedPair(t)
	tainted := func(word string) string { return word + controls + " kiln" }
	c := w.start().types(tainted("Fix the prompt")).edit("heat" + controls + ".go")
	c.call("TodoWrite", object{"todos": []object{{"content": tainted("todo"), "status": "pending"}}}).result(tainted("output"))
	c.commit("Cap the heat").reply(tainted("We decided on a reply"))
	c.record("user", "Go on", object{"uuid": tainted("id"), "gitBranch": tainted("branch")})
	c.reply("Done.")
	line, err := json.Marshal(object{
		"session": tainted("s"), "role": "user", "text": tainted("generic"), "id": tainted("m"), "author": tainted("author"),
		"source": tainted("source"), "branch": tainted("b"), "cwd": w.abs(tainted("folder")), "time": tainted("time"),
	})
	w.check(err)
	w.write(w.path(tainted("file")+".jsonl"), string(line))
	w.tries(0, "", "import", w.path(tainted("file")+".jsonl")).isHarmless().has("unreadable")
	w.tries(1, "", "import", tainted("missing")).isHarmless().has("missing")
	server := w.mcp()
	server.use("checkpoint", object{"action": "decision", "text": tainted("Keep the note")}).isHarmless()
	server.use("remember", object{"text": tainted("Always propose a")}).isHarmless()
	w.remember(tainted("Always remember the"))
	w.baton("notes", "--now", "--session", c.id).isHarmless()
	w.write(w.notesFile(), w.notes().s+"- "+tainted("typed by hand")+"\n")
	w.write("docs/solutions/bug-fix/kiln.md", "# "+tainted("A title")+"\n\n## Problem\n\n"+tainted("A problem")+"\n")

	// An export can be edited, so it carries them into every field.
	_, export := w.exportTo("clean.jsonl")
	escaped, err := json.Marshal(controls)
	w.check(err)
	w.write(w.path("tainted.jsonl"), strings.NewReplacer(c.id, "copy", "kiln", "kiln"+strings.Trim(string(escaped), `"`)).Replace(export))
	desktop.tries(0, "", "import", w.path("tainted.jsonl")).isHarmless()
	syncAll(w, desktop)

	w.baton("notes", "--session", c.id).isHarmless().has("typed by hand")
	w.baton("why", "heat"+controls+".go").isHarmless()
	w.review("s\ns\n").isHarmless().has("kiln")
	w.tries(1, "n\n", "forget", c.id).isHarmless()
	for _, args := range [][]string{{"handoff"}, {"wip"}, {"doctor"}, {"stats"}, {"show", c.id}, {"retro", "--dry-run"}, {"show", tainted("nothing")}} {
		for _, args := range [][]string{args, append(args, "--json")} {
			out, _ := w.command("baton", args...).CombinedOutput() // some fail, and say why
			text{t, string(out)}.isHarmless()
		}
	}
	for _, device := range []*world{w, desktop} {
		for _, args := range [][]string{{"log", "--all"}, {"search", "--all", "--limit", "50", "kiln"}, {"memories", "--all"}} {
			device.baton(args...).isHarmless().has("kiln")
			text{t, stringsIn(gjson.Parse(device.baton(append(args, "--json")...).isHarmless().s))}.isHarmless()
		}
		text{t, stringsIn(gjson.Get(device.baton("export", "--all").isHarmless().s, "..#.event"))}.isHarmless().has("kiln")
	}
	server.use("search", object{"query": "kiln"}).isHarmless().has("kiln")
	server.use("handoff", object{}).isHarmless().has("Fix the prompt")

	// These are never stored, and are read from the repository each time.
	w.commitByHand("by"+controls+".go", tainted("By hand"))
	w.write("docs/solutions/bug-fix/"+tainted("doc")+".md", "# Tenmoku\n")
	w.baton("search", "tenmoku").isHarmless().has("Tenmoku")
	w.baton("search", "--json", "tenmoku").isHarmless().has("Tenmoku")
	next := w.start()
	next.told.isHarmless().has("Fix the prompt", "By hand")
	next.notice.isHarmless()
	w.git("switch", "--create", "glaze"+unseen)
	w.start().told.isHarmless()
	w.tries(0, "", "handoff").isHarmless().has("glaze")
}

// stringsIn returns all the strings in a value, as jq -r would print them.
func stringsIn(value gjson.Result) (all string) {
	if value.Type != gjson.JSON {
		return value.Str + "\n"
	}
	for _, inner := range value.Get("@values").Array() {
		all += stringsIn(inner)
	}
	return all
}
