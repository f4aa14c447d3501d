package codex

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/baton/baton/internal/agent/hooks"
)

// The hashes are those that Codex 0.177.3 reported for the same hooks.
var (
	start     = hooks.Handler{Event: "SessionStart", Group: 1, Timeout: 10, Command: "[ -x '/p/x' ] || exit 0; exec '/p/x' hook codex"}
	startHash = "sha256:f40877941cc2e2fea7767cb745b7af5f63f67aeda3d1e87bebfd1f1deb29bb17"
	end       = hooks.Handler{Event: "SessionEnd", Timeout: 10, Command: "a"}
	endHash   = "sha256:42a5307396a3311376788cd874aae704206cb585b4da5dbcc11a59a23e824111"
)

func TestHooksThatCodexWouldSkipAreReported(t *testing.T) {
	const hooksPath = "/h/hooks.json"
	trust := func(position, hash string) string {
		return fmt.Sprintf("[hooks.state.'%s:%s']\ntrusted_hash = %q\n", hooksPath, position, hash)
	}
	both := trust("session_start:1:0", startHash) + trust("session_end:0:0", endHash)
	for name, c := range map[string]struct{ settings, want string }{
		"trusted":    {"model = 'm'\n" + both, ""},
		"on Windows": {"\ufeff" + strings.ReplaceAll(both, "\n", "\r\n"), ""},
		"never seen": {"", "not trusted: SessionStart, SessionEnd"},
		"edited":     {strings.Replace(both, "f408", "0000", 1), "not trusted: SessionStart"},
		"moved":      {strings.Replace(both, "end:0", "end:1", 1), "not trusted: SessionEnd"},
		"disabled":   {both + "enabled = false\n", "not trusted: SessionEnd"},
		"all off":    {"[features]\nhooks = false\n" + both, "all hooks are turned off"},
		"broken":     {"model = 'm'\n[hooks\n", "line 2"},
	} {
		path := filepath.Join(t.TempDir(), "config.toml")
		if err := os.WriteFile(path, []byte(c.settings), 0o600); err != nil {
			t.Fatal(err)
		}
		got := ""
		for _, problem := range checkTrust(path, hooksPath, []hooks.Handler{start, end}) {
			got += problem.What
		}
		if !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
