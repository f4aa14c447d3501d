//go:build !windows

package setup

import (
	"os"
	"strings"
	"testing"
	"time"
)

func TestOneLinkedFileHoldsBothSettingsAndNoFolderIsLeft(t *testing.T) {
	m := newMachine(t, t.TempDir())
	m.check(os.Mkdir(m.path(".copilot"), 0o700))
	m.check(os.Mkdir(m.path(".gemini"), 0o700))
	m.write("dotfiles/gemini.json", "{\n  // mine\n  \"ui\": {}\n}\n", 0o644)
	m.check(os.Symlink(m.path("dotfiles/gemini.json"), m.path(".gemini/settings.json")))
	before := m.files()

	m.check(connect(m.env, Binary{Path: "/opt/baton"}).Apply(time.Now()))
	if linked := m.files()["dotfiles/gemini.json"]; !strings.Contains(linked, "BeforeAgent") || !strings.Contains(linked, "mcpServers") {
		t.Errorf("the linked file is %s", linked)
	}
	m.check(Disconnect(m.env).Apply(time.Now()))
	if m.expect(before); !isMissing(m.path(".copilot/hooks")) || isMissing(m.path(".copilot")) {
		t.Error("uninstall did not remove just the folder that init made")
	}

	m.write("dotfiles/gemini.json", "{\n  \"ui\" {}\n}\n", 0o644)
	if failures := Disconnect(m.env).Failures; len(failures) != 1 || !strings.Contains(failures[0].Error(), "line 2") {
		t.Errorf("a broken file gave %q", failures)
	}
}
