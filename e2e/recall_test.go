//go:build unix

package e2e_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

// fails runs a command that fails, and leaves what the hook after it said in c.told.
func (c *chat) fails(command, output string) *chat {
	c.t.Helper()
	output = "Exit code 1\n" + output
	c.call("Bash", object{"command": command})
	c.record("user", []object{{"type": "tool_result", "tool_use_id": fmt.Sprint("call-", c.records), "content": output, "is_error": true}}, nil)
	payload, err := json.Marshal(object{
		"hook_event_name": "PostToolUseFailure", "session_id": c.id, "transcript_path": c.transcript, "cwd": c.dir,
		"tool_name": "Bash", "tool_input": object{"command": command}, "error": output,
	})
	c.check(err)
	hook := c.command("baton", "hook", "claude-code")
	hook.Stdin = strings.NewReader(string(payload))
	return c.hear(c.run(hook))
}

func (c *chat) passes(command string) *chat {
	c.t.Helper()
	return c.call("Bash", object{"command": command}).result("ok")
}

func keyError(folder, function, key string, line int) string {
	return fmt.Sprintf("Traceback (most recent call last):\n  File \"%s/cart.py\", line %d, in %s\n    return rates[region]\nKeyError: '%s'", folder, line, function, key)
}

func TestAnErrorSeenBeforeBringsItsFixOnce(t *testing.T) {
	w := newWorld(t)
	const command = "python3 checkout.py"
	met := keyError("/old/shop", "tax", "EU", 12)
	w.start().ask("Get checkout working.").fails(command, met).edit("cart.py").fails(command, met).edit("rates.json").passes(command).
		reply("The root cause was that `rates.json` had no EU key.").end()

	c := w.start().ask("Add coupons.").fails("python3 checkout.py --dry 2>&1", keyError("/new/worktree", "tax", "EU", 40))
	c.told.has("KeyError: 'EU'", "It passed after editing rates.json. The root cause", "It still failed after editing cart.py.").hasTimes(5, "\n")
	c.fails(command, met).told.isEmpty()

	w.write(w.path("blog/post.md"), "")
	w.in(w.path("blog")).start().ask("Publish.").fails(command, met).told.isEmpty()
}

func TestErrorsThatOnlyLookAlikeBringNothing(t *testing.T) {
	w := newWorld(t)
	goTest := func(name, message string) string {
		return fmt.Sprintf("--- FAIL: %s (0.02s)\n    cart_test.go:14: %s\nFAIL", name, message)
	}
	cases := []struct {
		met   string
		alike []string
	}{
		{keyError("/shop", "tax", "EU", 12), []string{keyError("/shop", "tax", "UK", 12), keyError("/shop", "shipping", "EU", 12)}},
		{"ModuleNotFoundError: No module named 'yaml'", []string{"ModuleNotFoundError: No module named 'toml'"}},
		{goTest("TestTotal", "got 1990, want 1800"), []string{goTest("TestTotal", "got 0, want 1800"), goTest("TestTax", "got 1990, want 1800")}},
		{"./cart.go:9:2: undefined: discount", []string{"./cart.go:9:2: undefined: discounts", "./order.go:9:2: undefined: discount"}},
	}
	earlier := w.start().ask("Fix the build.")
	for _, known := range cases {
		earlier.fails("make check", known.met).edit("cart.go").passes("make check")
	}
	earlier.fails("make check", "make: *** [check] Error 1").edit("cart.go").passes("make check").reply("Done.").end()

	c := w.start().ask("Carry on with the cart.")
	c.fails("make check", "make: *** [check] Error 1").told.isEmpty()
	for _, known := range cases {
		for _, alike := range known.alike {
			c.fails("make check", alike).told.isEmpty()
		}
		c.fails("grep -r Error build.log", known.met).told.isEmpty()
		c.fails("make check", known.met).told.has("Seen before")
	}
}

func TestAPassingStateOfTheMachineIsCuredOnlyByWhatClearsIt(t *testing.T) {
	w := newWorld(t)
	const cleared = "Error: listen EADDRINUSE: address already in use :::8080"
	faults := []string{
		"Error: listen EADDRINUSE: address already in use :::3000",
		"sqlite3.OperationalError: database is locked",
		"Error: EBUSY: resource busy or locked, rename 'cart.js'",
		"OSError: [Errno 28] No space left on device",
		"fatal: cannot allocate memory for the heap",
		"Error: EMFILE: too many open files, watch",
	}
	earlier := w.start().ask("Run the suite.")
	for _, met := range faults {
		earlier.fails("npm test", met).edit("cart.js").passes("npm install dayjs").passes("npm test")
	}
	earlier.fails("npm test", cleared).edit("cart.js").passes("kill 4242").passes("npm test").reply("Done.").end()

	c := w.start().ask("Run it again.")
	for _, met := range faults {
		c.fails("npm test", met).told.isEmpty()
	}
	c.fails("npm test", cleared).told.has("It passed after running `kill 4242`.")
}

func TestAFailureThatWentAwayByItselfIsNotRecalled(t *testing.T) {
	w := newWorld(t)
	const (
		flaky     = "Error: lock file is held by worker"
		network   = "Error: registry.example.com timed out"
		unrelated = "Error: fixture orders is stale"
		unfixed   = "Error: column price does not exist"
	)
	w.start().ask("Run the suite.").
		fails("npm test", flaky).passes("git status").passes("npm test").
		fails("npm test", flaky).edit("cart.js").passes("npm test").
		fails("npm test", network).edit("cart.js").passes("npm test").
		fails("npm test", unrelated).edit("README.md").passes("npm test").
		fails("npm test", unfixed).edit("cart.js").passes("npm run lint").reply("Done.").end()

	c := w.start().ask("Run it again.")
	for _, met := range []string{flaky, network, unrelated, unfixed} {
		c.fails("npm test", met).told.isEmpty()
	}
}
