package model

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/model/wire"
	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/internal/safefile"
)

func (c *Client) isCommand() bool { return c.provider == claude || c.provider == codex }

// run asks the user's own claude or codex command, with its hooks, tools and history turned off.
// Both retry by themselves, and neither streams.
func (c *Client) run(ctx context.Context, r Request) (reply Reply, err error) {
	// An empty folder has no project's instructions or settings.
	dir, err := os.MkdirTemp("", "baton-model-")
	if err != nil {
		return reply, c.fail(Broken, err.Error())
	}
	defer func() { _ = os.RemoveAll(dir) }() // the reply is good all the same
	if c.provider == claude {
		reply, err = c.runClaude(ctx, r, dir)
	} else {
		reply, err = c.runCodex(ctx, r, dir)
	}
	if err == nil && r.Stream != nil {
		r.Stream(reply.Text)
	}
	return reply, err
}

func (c *Client) runClaude(ctx context.Context, r Request, dir string) (Reply, error) {
	// The real instructions go on stdin: arguments are short, and other users can read them.
	args := []string{
		"-p", "--safe-mode", "--no-session-persistence", "--tools", "", "--strict-mcp-config",
		"--system-prompt", "Follow the instructions that open the message.", "--output-format", "json",
	}
	if r.Schema != nil {
		args = append(args, "--json-schema", string(r.Schema))
	}
	output, err := c.execute(ctx, dir, args, r)
	result := gjson.ParseBytes(output)
	if result.IsArray() { // as with the setting "verbose"
		result = result.Get(`#(type=="result")`)
	}
	reply := Reply{InputTokens: int(anthropicInput(result.Get("usage"))), OutputTokens: int(result.Get("usage.output_tokens").Int())}
	if result.Get("is_error").Bool() {
		return reply, c.refusal(int(result.Get("api_error_status").Int()), cmp.Or(result.Get("result").Str, result.Get("subtype").Str))
	}
	if reply.Text = result.Get("result").Str; result.Get("structured_output").IsObject() {
		reply.Text = result.Get("structured_output").Raw
	}
	return reply, err
}

func (c *Client) runCodex(ctx context.Context, r Request, dir string) (reply Reply, err error) {
	answer, schema := filepath.Join(dir, "answer"), filepath.Join(dir, "schema.json")
	args := append([]string{
		"exec", "--ephemeral", "--disable", "hooks", "--disable", "shell_tool", "--skip-git-repo-check", "-s", "read-only", "--json", "-o", answer,
	}, c.codexWithoutTools(ctx, dir)...)
	if r.Schema != nil {
		if err := safefile.Write(schema, r.Schema); err != nil {
			return reply, c.fail(Broken, err.Error())
		}
		args = append(args, "--output-schema", schema)
	}
	output, err := c.execute(ctx, dir, args, r)
	for line := range bytes.Lines(output) {
		switch event := gjson.ParseBytes(line); event.Get("type").Str {
		case "turn.completed":
			reply.InputTokens, reply.OutputTokens = int(event.Get("usage.input_tokens").Int()), int(event.Get("usage.output_tokens").Int())
		case "turn.failed":
			err = c.refusal(0, event.Get("error.message").Str)
		}
	}
	if err != nil {
		return reply, err
	}
	text, _ := os.ReadFile(answer) // without it the reply is empty, which is reported
	reply.Text = string(text)
	return reply, nil
}

// codexWithoutTools returns the flags that take the user's tools from a model which is about to read untrusted text.
func (c *Client) codexWithoutTools(ctx context.Context, dir string) []string {
	flags := []string{"-c", `web_search="disabled"`}
	for _, feature := range []string{"apps", "plugins", "browser_use", "computer_use", "image_generation", "view_image", "multi_agent"} {
		flags = append(flags, "-c", "features."+feature+"=false")
	}
	// MCP servers can be turned off only by name.
	listing, _ := c.command(ctx, dir, append([]string{"mcp", "list", "--json"}, flags...)).Output() // the run itself will meet the cause
	var off []string
	for _, name := range gjson.GetBytes(listing, "#.name").Array() {
		off = append(off, name.Raw+"={enabled=false}")
	}
	return append(flags, "-c", "mcp_servers={"+strings.Join(off, ",")+"}")
}

func (c *Client) command(ctx context.Context, dir string, args []string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, c.provider, args...)
	// Started from a hook, it would take itself for a part of that session. BATON_OFF is
	// for the hooks that an administrator has made impossible to turn off.
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(v string) bool {
		name, _, _ := strings.Cut(v, "=")
		return slices.Contains([]string{"CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID"}, name)
	}), "BATON_OFF=1")
	cmd.Dir, cmd.WaitDelay = dir, time.Second
	EndWithChildren(cmd)
	return cmd
}

// execute runs the command on the request, and returns what it printed.
func (c *Client) execute(ctx context.Context, dir string, args []string, r Request) ([]byte, error) {
	if c.name != "" {
		args = append(args, "--model", c.name)
	}
	if c.provider == codex {
		args = append(args, "-")
	}
	var complaint strings.Builder
	cmd := c.command(ctx, dir, args)
	cmd.Stdin, cmd.Stderr = strings.NewReader(r.asText()), &complaint
	output, err := cmd.Output()
	if _, ran := errors.AsType[*exec.ExitError](err); ran {
		return output, c.refusal(0, cmp.Or(strings.TrimSpace(complaint.String()), err.Error()))
	} else if errors.Is(err, exec.ErrWaitDelay) {
		return output, nil // it succeeded, and left a child behind
	}
	return output, err
}

// refusal reads a command's complaint as a server's would be.
func (c *Client) refusal(status int, complaint string) error {
	const longest = 300
	r := &wire.Refusal{Status: status, Message: prose.ClipMiddle(strings.Join(strings.Fields(c.server.Scrub(complaint)), " "), longest)}
	switch {
	case mentions(complaint, "/login", "not logged in", "401 unauthorized"):
		return c.fail(BadKey, r.Error())
	case mentions(complaint, "429 too many"):
		return c.fail(Busy, r.Error())
	}
	return r
}

// asText returns the whole request as one message.
func (r Request) asText() string {
	parts := []string{r.System}
	for _, m := range r.Messages {
		if len(r.Messages) > 1 {
			m.Content = "<" + m.Role + ">\n" + m.Content + "\n</" + m.Role + ">"
		}
		parts = append(parts, m.Content)
	}
	return strings.TrimSpace(strings.Join(parts, "\n\n"))
}
