package setup

import (
	"testing"

	"github.com/baton/baton/internal/agent"
)

func TestADiffShowsAHookOnOneLine(t *testing.T) {
	const before = "{\n  \"theme\": \"dark\"\n}\n"
	const after = `{
  "theme": "dark",
  "Stop": [
    {
      "command": "baton hook",
      "timeout": 3
    }
  ]
}
`
	const hook = `   "Stop": [{"command": "baton hook", "timeout": 3}]` + "\n"
	if got := Diff(agent.Edit{Before: []byte(before), After: []byte(after)}); got != "  +"+hook {
		t.Errorf("adding it shows %q", got)
	}
	if got := Diff(agent.Edit{Before: []byte(after), After: []byte(before)}); got != "  -"+hook {
		t.Errorf("removing it shows %q", got)
	}
}
