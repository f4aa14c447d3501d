//go:build unix

package e2e_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/safefile"
)

type object = map[string]any

// chat plays Claude Code: it writes a transcript, makes its edits and commits for real, and fires the hooks.
type chat struct {
	*world
	id, transcript string
	// told is what the last start or prompt gave the model, and notice what it showed the user.
	told, notice text
	// age is set for a session of the past, which fires no hooks and is left for an import to find.
	age        time.Duration
	entrypoint string
	records    int
}

var notInFolderName = regexp.MustCompile(`[^A-Za-z0-9]`)

// past returns a session that has not started, or with an age one of the past.
func (w *world) past(age time.Duration) *chat {
	*w.made++
	id := fmt.Sprintf("chat-%03d", *w.made)
	folder := filepath.Join(w.path("home/.claude/projects"), notInFolderName.ReplaceAllString(w.dir, "-"))
	return &chat{world: w, id: id, transcript: filepath.Join(folder, id+".jsonl"), age: age, entrypoint: "cli"}
}

// start opens a new session.
func (w *world) start() *chat {
	w.t.Helper()
	return w.past(0).restart("startup")
}

// restart fires the start hook, as at a "resume", "compact" or "clear".
func (c *chat) restart(source string) *chat {
	c.t.Helper()
	return c.hear(c.fire("SessionStart", source))
}

func (c *chat) hear(reply string) *chat {
	c.t.Helper()
	c.told = text{c.t, gjson.Get(reply, "hookSpecificOutput.additionalContext").Str}
	c.notice = text{c.t, gjson.Get(reply, "systemMessage").Str}
	if reply != "" {
		c.t.Logf("%s is told\n%s\n%s", c.id, c.told.s, c.notice.s)
	}
	return c
}

func (c *chat) payload(event, source string) string {
	data, err := json.Marshal(object{"hook_event_name": event, "source": source, "session_id": c.id, "transcript_path": c.transcript, "cwd": c.dir})
	c.check(err)
	return string(data)
}

func (c *chat) hook(event, source string) *exec.Cmd {
	cmd := c.command("baton", "hook", "claude-code")
	cmd.Stdin = strings.NewReader(c.payload(event, source))
	return cmd
}

func (c *chat) fire(event, source string) string {
	c.t.Helper()
	if c.age != 0 {
		return ""
	}
	return c.run(c.hook(event, source))
}

func (c *chat) record(role string, content any, more object) {
	c.t.Helper()
	c.records++
	record := object{
		"type": role, "uuid": fmt.Sprint(c.id, "-", c.records), "sessionId": c.id, "cwd": c.dir, "entrypoint": c.entrypoint,
		"timestamp": time.Now().Add(-c.age).UTC(), "gitBranch": c.branch(), "message": object{"role": role, "content": content},
	}
	for key, value := range more {
		record[key] = value
	}
	line, err := json.Marshal(record)
	c.check(err)
	c.check(safefile.Append(c.transcript, string(line)+"\n"))
}

// branch is "HEAD" when that is detached, as the client writes it.
func (c *chat) branch() string {
	p := project.Locate(c.dir)
	if p.BranchTip(p.Branch()) != p.Head() {
		return "HEAD"
	}
	return p.Branch()
}

func (c *chat) ask(prompt string) *chat {
	c.t.Helper()
	c.hear(c.fire("UserPromptSubmit", "")).record("user", prompt, nil)
	return c
}

// reply ends the turn.
func (c *chat) reply(words string) *chat {
	c.t.Helper()
	c.record("assistant", []object{{"type": "text", "text": words}}, nil)
	c.fire("Stop", "")
	return c
}

func (c *chat) hitLimit() *chat {
	c.t.Helper()
	c.record("assistant", []object{{"type": "text", "text": "You've hit your 5-hour limit"}}, object{"isApiErrorMessage": true})
	c.fire("StopFailure", "")
	return c
}

// call starts a tool, which never finishes unless result follows.
func (c *chat) call(tool string, input object) *chat {
	c.t.Helper()
	c.record("assistant", []object{{"type": "tool_use", "id": fmt.Sprint("call-", c.records+1), "name": tool, "input": input}}, nil)
	return c
}

func (c *chat) result(output string) *chat {
	c.t.Helper()
	c.record("user", []object{{"type": "tool_result", "tool_use_id": fmt.Sprint("call-", c.records), "content": output}}, nil)
	return c
}

func (c *chat) edit(file string) *chat {
	c.t.Helper()
	content := fmt.Sprintln(c.id, c.records)
	c.write(file, content)
	return c.call("Write", object{"file_path": c.abs(file), "content": content}).result("File created successfully.")
}

func (c *chat) commit(subject string) *chat {
	c.t.Helper()
	return c.call("Bash", object{"command": fmt.Sprintf("git add -A && git commit -m %q", subject)}).result(c.world.commit(subject))
}

func (c *chat) planApproved(plan string) *chat {
	c.t.Helper()
	return c.call("ExitPlanMode", object{"plan": plan}).result("User has approved your plan.")
}

func (c *chat) end() *chat {
	c.t.Helper()
	c.fire("SessionEnd", "")
	return c
}

// work is a whole session of one turn that edits one file.
func (c *chat) work(prompt, file, reply string) *chat {
	c.t.Helper()
	return c.ask(prompt).edit(file).reply(reply).end()
}

// Two tasks that tests share.
const (
	retryTask     = "Make webhook delivery retry when the endpoint is down."
	retryDecision = "Retries use exponential backoff instead of a fixed delay, because customers recover at different speeds."
	retryCommit   = "Retry webhook deliveries"
	parkTask      = "Park deliveries that fail every attempt in a dead_letters table, so support can replay them."
)

// commitRetries is a whole session that commits the retry task.
func (w *world) commitRetries() *chat {
	w.t.Helper()
	return w.start().ask(retryTask).edit("send.go").commit(retryCommit).reply("Deliveries now retry.\n\n" + retryDecision).end()
}

// spyOnGit returns a world whose git leaves a trace, and a function that reports whether it ran.
func (w *world) spyOnGit() (*world, func() bool) {
	trace := w.path("git-trace")
	return w.with("GIT_TRACE=" + trace), func() bool { return os.Remove(trace) == nil }
}
