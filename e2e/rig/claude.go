//go:build unix

package rig

import (
	"crypto/rand"
	"fmt"
	"path/filepath"
	"strings"
)

// Claude returns the World's Claude Code.
func (w *World) Claude() Client { return claude{w} }

type claude struct{ w *World }

func (w *World) setUpClaude() {
	w.claudeTools = []string{"Bash", "Read", "Edit", "Write"}
	w.Setenv("ANTHROPIC_BASE_URL", w.model.url)
	w.Setenv("ANTHROPIC_API_KEY", "dummy")
	w.Setenv("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
	w.Setenv("CLAUDE_CODE_MAX_RETRIES", "0")
	w.Setenv("CLAUDE_CODE_TMPDIR", filepath.Join(w.root, "tmp"))
}

func (claude) Name() string { return "claude" }

func (c claude) HooksFile() string { return filepath.Join(c.w.Home, ".claude", "settings.json") }

func (claude) TrustHooks() {}

func (c claude) AllowServer(name string) {
	c.w.claudeTools = append(c.w.claudeTools, "mcp__"+name)
}

func (c claude) Run(prompt string, steps ...Step) Turn {
	c.w.t.Helper()
	session := c.Open()
	defer session.Close()
	return session.Prompt(prompt, steps...)
}

func (c claude) Resume(sessionID, prompt string, steps ...Step) Turn {
	c.w.t.Helper()
	session := c.open("--resume", sessionID)
	defer session.Close()
	return session.Prompt(prompt, steps...)
}

func (c claude) Open() *Session {
	c.w.t.Helper()
	return c.open("--session-id", newUUID())
}

func (c claude) open(idFlag, id string) *Session {
	c.w.t.Helper()
	p := c.w.start("claude", "--print", "--verbose", idFlag, id,
		"--input-format", "stream-json", "--output-format", "stream-json",
		"--permission-mode", "default", "--allowedTools", strings.Join(c.w.claudeTools, ","))
	stream := &claudeStream{process: p, id: id}
	stream.initialize()
	return &Session{w: c.w, process: p, protocol: stream}
}

func newUUID() string {
	var b [16]byte
	rand.Read(b[:])
	b[6], b[8] = b[6]&0x0f|0x40, b[8]&0x3f|0x80 // version 4
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}
