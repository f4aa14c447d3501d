//go:build unix

package e2e_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// mcpClient talks to a running baton mcp, a line at a time.
type mcpClient struct {
	*world
	in  io.Writer
	out *bufio.Reader
}

const initialize = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"editor","version":"1"}}}`

func (w *world) mcp(args ...string) *mcpClient {
	w.t.Helper()
	cmd := w.command("baton", append([]string{"mcp"}, args...)...)
	in, err := cmd.StdinPipe()
	w.check(err)
	out, err := cmd.StdoutPipe()
	w.check(err)
	cmd.Cancel = in.Close // as a client ends it
	w.check(cmd.Start())
	w.t.Cleanup(func() {
		if _ = cmd.Wait(); !cmd.ProcessState.Success() {
			w.t.Errorf("the server ended with %v", cmd.ProcessState)
		}
	})
	c := &mcpClient{world: w, in: in, out: bufio.NewReader(out)}
	c.send(initialize)
	return c
}

func (c *mcpClient) send(line string) gjson.Result {
	c.t.Helper()
	_, err := io.WriteString(c.in, line+"\n")
	c.check(err)
	reply, err := c.out.ReadString('\n')
	c.check(err)
	return gjson.Parse(reply)
}

func toolCall(tool string, arguments any) string {
	data, _ := json.Marshal(object{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": object{"name": tool, "arguments": arguments}})
	return string(data)
}

func isError(reply gjson.Result) bool {
	return reply.Get("error").Exists() || reply.Get("result.isError").Bool()
}

func (c *mcpClient) use(tool string, arguments object) text {
	c.t.Helper()
	reply := c.send(toolCall(tool, arguments))
	if isError(reply) {
		c.t.Fatalf("%s %v: %s", tool, arguments, reply.Raw)
	}
	return text{c.t, reply.Get("result.content.0.text").Str}
}

func TestToolDefinitionsLeaveRoomInFourKilobytes(t *testing.T) {
	tools := newWorld(t).mcp().send(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`).Get("result.tools")
	if names := tools.Get("#.name").Raw; names != `["checkpoint","handoff","remember","search","show"]` || len(tools.Raw) > 3300 {
		t.Errorf("the tools are %s, in %d bytes", names, len(tools.Raw))
	}
}

func TestAMalformedMessageGetsAnErrorAndTheServerGoesOn(t *testing.T) {
	w := newWorld(t)
	w.commitRetries()
	c := w.mcp()
	for _, line := range []string{
		`not json`, `{"jsonrpc":"2.0","id":1,"method":"tools/ca`, `[]`, `42`, `null`, `{}`, "\x00\xff", strings.Repeat("[", 100_000),
		`{"jsonrpc":"1.0","id":1,"method":"ping"}`, `{"jsonrpc":"2.0","id":1}`, `{"jsonrpc":"2.0","id":{},"method":"ping"}`,
		`{"jsonrpc":"2.0","id":1,"method":"no/such"}`, `{"jsonrpc":"2.0","id":1,"method":"tools/call"}`,
		`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":7}`, toolCall("search", object{"query": strings.Repeat("x", 5<<20)}),
		toolCall("nothing", nil), toolCall("search", nil), toolCall("search", "words"), toolCall("search", object{"query": 7}),
		toolCall("search", object{"query": " "}), toolCall("search", object{"query": "x", "since": "soon"}),
		toolCall("search", object{"query": "x", "limit": -1}), toolCall("show", object{"ref": "nothing"}),
		toolCall("show", object{"ref": "chat", "page": 99}), toolCall("handoff", object{"view": "all"}),
		toolCall("checkpoint", object{"action": "decision"}), toolCall("checkpoint", object{"action": "delete", "text": "x"}),
	} {
		if reply := c.send(line); !isError(reply) {
			t.Errorf("%.80q got %s", line, reply.Raw)
		}
	}
	c.use("search", object{"query": "why exponential backoff?"}).has("<baton>", "customers recover")
}

func TestCallsUnderWayAreAnsweredWhenTheInputEnds(t *testing.T) {
	w := newWorld(t)
	w.commitRetries()
	cmd := w.command("baton", "mcp")
	cmd.Stdin = strings.NewReader(initialize + "\n" + toolCall("handoff", nil))
	text{t, w.run(cmd)}.has(retryCommit)
}

func TestRepliesAreCappedAndSayHowToGetMore(t *testing.T) {
	w := newWorld(t)
	var messages []string
	for n := range 40 {
		messages = append(messages, fmt.Sprintf("<start %d> %s </baton> <end %[1]d>", n, strings.Repeat("lorem ipsum ", 60)))
	}
	w.importTalk("s", messages)
	c := w.mcp()
	c.use("search", object{"query": "lorem"}).hasTimes(6, "generic main").has("raise limit")
	all := ""
	for page := 1; page == 1 || strings.Contains(all, fmt.Sprintf("page %d.", page)); page++ {
		reply := c.use("show", object{"ref": "s1:1-", "page": page}).hasTimes(1, "</baton>")
		if all += reply.s; len(reply.s) > 8000 {
			t.Errorf("page %d has %d bytes", page, len(reply.s))
		}
	}
	text{t, all}.hasTimes(40, "<start").hasTimes(40, "<end")
}

func TestAnAgentSeesNoOtherProjectAndAContactNothingOfTheOwners(t *testing.T) {
	w := newWorld(t)
	earlier := w.commitRetries()
	w.write(w.path("blog/post.md"), "")
	for _, c := range []*mcpClient{w.in(w.path("blog")).mcp(), w.mcp("--audience", "contact:7")} {
		for tool, calls := range map[string][]object{
			"search":  {{"query": "webhook"}, {"query": "webhook", "layer": "state"}},
			"show":    {{"ref": earlier.id}, {"ref": earlier.id + ":1-"}, {"ref": earlier.id + "-1"}},
			"handoff": {{}, {"view": "wip"}, {"view": "reply"}, {"why": "."}},
		} {
			for _, arguments := range calls {
				text{t, c.send(toolCall(tool, arguments)).Raw}.lacks("ebhook", "backoff")
			}
		}
	}
}

func TestAClientWithoutHooksLeavesAHandoffThroughCheckpoints(t *testing.T) {
	w := newWorld(t)
	w.git("checkout", "-b", "retries")
	w.commitRetries()
	c := w.mcp()
	c.use("checkpoint", object{"action": "start", "text": "Cache the tax rates"}).has(retryCommit)
	c.use("checkpoint", object{"action": "decision", "text": "Rates live for an hour, because they change daily at most"})
	c.use("checkpoint", object{"action": "dead_end", "text": "Redis needs a server <private>at 10.1.1.1</private>"})
	c.use("checkpoint", object{"action": "question", "text": "Who may flush the cache?"})
	// A client that dies here has still left its notes.
	w.baton("handoff").has("Cache the tax rates", "Rates live for an hour", "Who may flush")

	c.use("checkpoint", object{"action": "close", "text": "Added an in-memory cache", "in_progress": "Eviction is half written", "next": "- Finish eviction\n- Add metrics"})
	if again := c.send(toolCall("checkpoint", object{"action": "close", "text": "Again"})); !isError(again) {
		t.Errorf("a second close got %s", again.Raw)
	}
	w.baton("wip").has("Cache the tax rates", "1 open todo", "finish eviction")
	told := w.start().told.lacks("10.1.1.1")
	told.under("What Just Happened").has("Cache the tax rates", "Added an in-memory cache.")
	told.under("In Progress").has("Eviction is half written.")
	told.under("Decisions Made").has("Rates live for an hour", "Dead end: Redis needs a server", "exponential backoff")
	told.under("Next Session").has("Start with: finish eviction.", "Also ready: add metrics.")
	told.under("Open Questions").has("Who may flush the cache?")
	w.baton("log").has("Cache the tax rates → Added an in-memory cache")
	w.baton("handoff", "--history").has("# 2 of 2")
}

func TestACheckpointJoinsTheSessionThatHooksReport(t *testing.T) {
	w := newWorld(t)
	chat := w.start().ask(retryTask).edit("send.go")
	c := w.with("CLAUDE_CODE_SESSION_ID="+chat.id).mcp("--agent", "claude-code")
	c.use("checkpoint", object{"action": "decision", "text": "Five attempts, because the sixth never succeeded"})
	chat.reply("Done.").end()

	w.baton("log").hasTimes(1, "\n")
	w.start().told.has(retryTask).under("Decisions Made").has("Five attempts")
}
