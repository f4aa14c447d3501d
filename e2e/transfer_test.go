//go:build unix

package e2e_test

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// exportTo writes an export beside the repository.
func (w *world) exportTo(name string) (path, content string) {
	w.t.Helper()
	content = w.run(w.command("baton", "export", "--all"))
	w.write(w.path(name), content)
	return w.path(name), content
}

func TestAnImportedExportIsTheSameStore(t *testing.T) {
	w := newWorld(t)
	first := w.commitRetries()
	first.restart("resume").work("Never log the payloads. From now on, sign commits.", "log.go", "Removed the logging.")
	second := w.start().ask("The quokka token is lost.").reply("Noted.").work(parkTask, "park.go", "Parked them in dead_letters.")
	w.start().work("Rename the config.", "config.go", "Renamed it.")
	first.restart("resume").work("Log the status instead.", "log.go", "It logs the status.")
	w.baton("drop", "chat-004")
	w.baton("forget", "--yes", second.id+"#"+second.id+"-1")
	w.baton("remember", "--yes", pnpmRule)
	w.baton("strike", "Removed the logging")
	w.baton("promote", second.id)
	path, exported := w.exportTo("export.jsonl")

	copied := w.with("BATON_HOME=" + w.path("copy"))
	copied.baton("import", path).has("3 sessions")
	if _, again := copied.exportTo("again.jsonl"); again != exported {
		t.Errorf("exported:\n%s\nand from the copy:\n%s", exported, again)
	}
	for _, command := range [][]string{{"handoff"}, {"log", "--json"}, {"search", "--json", "dead_letters"}, {"show", second.id}, {"review", "--json"}} {
		if want, got := w.baton(command...).s, copied.baton(command...).s; got != want {
			t.Errorf("%v gives\n%s\nand gave\n%s", command, got, want)
		}
	}
	copied.baton("import", path).has("Nothing new")
	copied.baton("import").has("Nothing new")
	copied.baton("search", "quokka").lacks("quokka")
}

func TestAnExportBringsNothingForgottenBackAndItsDamageIsNamed(t *testing.T) {
	w := newWorld(t)
	w.start().work("Rotate the key zebra-7731-kiwi in the vault.", "vault.go", "Rotated zebra-7731-kiwi instead of revoking it, because jobs still use it.")
	memory := gjson.Get(w.baton("remember", "--yes", "--json", pnpmRule).s, "id").Str
	path, exported := w.exportTo("export.jsonl")

	other := w.with("BATON_HOME=" + w.path("other"))
	other.baton("remember", "--yes", "The key zebra-7731-kiwi is old.")
	other.baton("forget", "--yes", "--secret", "zebra-7731-kiwi")
	other.baton("import", path)
	other.baton("export", "--all").has("Rotate the key").lacks("zebra")
	w.baton("forget", "--yes", memory)
	w.baton("import", path)
	w.baton("export", "--all").lacks("pnpm")

	w.write(path, "\ufeff"+strings.ReplaceAll(exported, "\n", "\r\n")+`{"type":"event","agent":"codex","sess`)
	fresh := w.with("BATON_HOME=" + w.path("fresh"))
	out, err := fresh.command("baton", "import", path).CombinedOutput()
	if err == nil {
		t.Error("the import did not fail")
	}
	text{t, string(out)}.has("1 session", "is damaged")
	fresh.baton("memories").has(pnpmRule)
	if out, err := w.with("CLAUDECODE=1").command("baton", "import", path).CombinedOutput(); err == nil || !strings.Contains(string(out), "only a person") {
		t.Errorf("an agent got %s", out)
	}
}
