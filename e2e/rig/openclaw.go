//go:build unix

package rig

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// The folders in which .ci/clients installs a version of OpenClaw for each of its stores.
const (
	OpenClawFiles  = "openclaw-files"
	OpenClawSQLite = "openclaw-sqlite"
)

// gatewayPatience is long because a gateway loads much of itself during its first turn.
const gatewayPatience = 6 * time.Minute

// OpenClaw is a gateway with the World's model, and a mock of Telegram on which anyone may write.
type OpenClaw struct {
	// State is its folder, and Workspace that of its one agent.
	State, Workspace string

	w        *World
	telegram *telegram
	log      string
	stop     func()
}

// OpenClaw sets up one of its versions, with owner as its owner and dmScope as that setting. It does not start it.
func (w *World) OpenClaw(version string, owner Person, dmScope string) *OpenClaw {
	w.t.Helper()
	w.LinkScript("openclaw", Installed(w.t, version, "node_modules/openclaw/openclaw.mjs"))
	w.Setenv("OPENCLAW_NO_RESPAWN", "1")
	state := filepath.Join(w.Home, ".openclaw")
	c := &OpenClaw{State: state, Workspace: filepath.Join(state, "workspace"), w: w, telegram: newTelegram(w.t), log: filepath.Join(w.root, "gateway.log")}
	w.check(os.MkdirAll(c.Workspace, 0o700))
	w.WriteFile(filepath.Join(state, "openclaw.json"), fmt.Sprintf(`// JSON5, as people write it.
{
  update: { checkOnStart: false },
  discovery: { mdns: { mode: 'off' } },
  browser: { enabled: false },
  logging: { file: %s },
  gateway: { mode: 'local', bind: 'loopback', port: %d, auth: { mode: 'token', token: 'dummy-token' }, controlUi: { enabled: false } },
  models: { mode: 'replace', providers: { mock: {
    baseUrl: '%s', apiKey: 'dummy', api: 'anthropic-messages', models: [{ id: 'demo', name: 'demo', contextWindow: 1000000, maxTokens: 4096 }],
  } } },
  agents: { defaults: { model: { primary: 'mock/demo' }, skipBootstrap: true, heartbeat: { every: '0m' } } },
  commands: { ownerAllowFrom: ['telegram:%d'] },
  session: { dmScope: '%s' },
  plugins: {
    allow: ['telegram'],
    slots: { memory: 'none' },
  },
  channels: { telegram: {
    enabled: true, botToken: '999:dummy', apiRoot: '%s', streaming: { mode: 'off' },
    dmPolicy: 'open', allowFrom: ['*'], groupPolicy: 'open', groups: { '*': { requireMention: false } },
    historyLimit: 0, dmHistoryLimit: 0,
  } },
}
`, quote(filepath.Join(w.root, "openclaw.log")), w.freePort(), w.model.url, owner.ID, dmScope, c.telegram.url))
	return c
}

func (w *World) freePort() int {
	w.t.Helper()
	listener, err := (&net.ListenConfig{}).Listen(w.t.Context(), "tcp", "127.0.0.1:0")
	w.check(err)
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

// Start runs the gateway until [OpenClaw.Stop] or the end of the test, and returns once it takes messages.
func (c *OpenClaw) Start() {
	c.w.t.Helper()
	// On a busy machine it can give up on a lease of its own.
	const tries = 3
	for range tries {
		exited := c.launch()
		c.await("the gateway to start", func() bool {
			_, polled := c.telegram.state()
			return exited.Err() != nil || polled && strings.Contains(c.w.ReadFile(c.log), "[gateway] ready")
		})
		if exited.Err() == nil {
			return
		}
	}
	c.w.t.Fatalf("the gateway did not start:\n%s", c.w.ReadFile(c.log))
}

// launch returns a context that ends when the gateway has.
func (c *OpenClaw) launch() context.Context {
	c.w.t.Helper()
	log, err := os.Create(c.log)
	c.w.check(err)
	defer log.Close()
	running, kill := context.WithCancel(c.w.t.Context())
	cmd := c.w.Command(running, "openclaw", "gateway", "run")
	cmd.Stdout, cmd.Stderr = log, log
	c.w.check(cmd.Start())
	exited, done := context.WithCancel(context.Background())
	go func(cmd *exec.Cmd) {
		_ = cmd.Wait() // reports our own signal, or what the log tells better
		done()
	}(cmd)
	c.stop = func() {
		kill()
		<-exited.Done()
	}
	c.w.t.Cleanup(c.stop)
	return exited
}

// Stop kills the gateway.
func (c *OpenClaw) Stop() { c.stop() }

func (c *OpenClaw) await(what string, done func() bool) {
	c.w.t.Helper()
	for deadline := time.Now().Add(gatewayPatience); !done(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			c.w.t.Fatalf("waited %v for %s:\n%s", gatewayPatience, what, c.w.ReadFile(c.log))
		}
	}
}

// Direct plays a turn in a person's direct chat. The last step must be a [Say] of plain words.
func (c *OpenClaw) Direct(from Person, text string, steps ...Step) Turn {
	c.w.t.Helper()
	return c.turn(from, fmt.Sprintf(`{"id":%d,"type":"private","first_name":%s}`, from.ID, quote(from.Name)), text, steps)
}

// InGroup is like [OpenClaw.Direct] for a group.
func (c *OpenClaw) InGroup(group Group, from Person, text string, steps ...Step) Turn {
	c.w.t.Helper()
	return c.turn(from, fmt.Sprintf(`{"id":%d,"type":"supergroup","title":%s}`, group.ID, quote(group.Title)), text, steps)
}

func (c *OpenClaw) turn(from Person, chat, text string, steps []Step) Turn {
	c.w.t.Helper()
	return c.w.play(steps, func() Turn {
		before, _ := c.telegram.state()
		reply := steps[len(steps)-1].text
		c.telegram.deliver(from, chat, text)
		c.await("the reply "+reply, func() bool {
			sent, _ := c.telegram.state()
			return slices.ContainsFunc(sent[len(before):], func(message string) bool { return strings.Contains(message, reply) })
		})
		return Turn{Reply: reply}
	})
}

// Key returns the key of a person's session, where dmScope is per-channel-peer.
func (p Person) Key() string { return fmt.Sprintf("agent:main:telegram:direct:%d", p.ID) }

// Key returns the key of a group's session.
func (g Group) Key() string { return fmt.Sprintf("agent:main:telegram:group:%d", g.ID) }

// Reset has the gateway begin a conversation afresh.
func (c *OpenClaw) Reset(key string) {
	c.w.t.Helper()
	ctx, cancel := context.WithTimeout(c.w.t.Context(), gatewayPatience)
	defer cancel()
	out, err := c.w.Command(ctx, "openclaw", "gateway", "call", "sessions.reset", "--json", "--timeout", "300000", "--params", `{"key":`+quote(key)+`}`).Output()
	if err != nil || !gjson.GetBytes(out, "ok").Bool() {
		c.w.t.Fatalf("sessions.reset: %v\n%s\n%s", err, out, c.w.ReadFile(c.log))
	}
}
