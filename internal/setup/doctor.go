package setup

import (
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/all"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/forget"
	"github.com/baton/baton/internal/replica"
	"github.com/baton/baton/internal/retention"
	"github.com/baton/baton/internal/store"
)

// Health says whether baton works.
type Health struct {
	OK     bool   `json:"ok"`
	Home   string `json:"home"`
	Paused bool   `json:"paused"`
	// Only lists the repositories that capture is limited to.
	Only      []string            `json:"only"`
	Agents    []AgentHealth       `json:"agents"`
	Model     *ModelHealth        `json:"model,omitempty"`
	Sync      *replica.Status     `json:"sync,omitempty"`
	Hub       *replica.TeamStatus `json:"hub,omitempty"`
	Retention retention.Status    `json:"retention"`
	Problems  []agent.Problem     `json:"problems"`
}

// AgentHealth says whether capture works for one agent, and whether it has the MCP server.
type AgentHealth struct {
	Agent    string    `json:"agent"`
	Present  bool      `json:"present"`
	Works    bool      `json:"works"`
	MCP      bool      `json:"mcp"`
	LastHook time.Time `json:"last_hook,omitzero"`
	store.Reading
	Problems []agent.Problem `json:"problems"`
	// Advice is about the agent's own settings, and is no failure.
	Advice []agent.Problem `json:"advice"`
}

// Examine checks baton's own state and each agent's connection.
func Examine(ctx context.Context, env config.Env) Health {
	h := Health{Home: string(env.Home), Only: []string{}, Problems: []agent.Problem{}}
	policy, err := config.LoadPolicy(env)
	h.report(err, "mend that file; nothing is captured until then")
	pauses, err := config.Pauses(env.Home)
	h.report(err, "make that file readable")
	h.Paused, h.Only = pauses.Off(), append(h.Only, policy.Only...)
	h.report(checkWritable(env.Home), "make that folder writable, or set BATON_HOME and run: baton init")

	s, err := store.OpenReadOnly(ctx, env)
	if err == nil {
		defer s.Close()
		err = s.Verify(ctx)
	}
	toMend, toClose := "if it is damaged, run: baton check --repair", "close any other program that has "+env.Home.Database()+" open"
	if env.DatabaseURL() != "" {
		toMend, toClose = "check BATON_DATABASE_URL and that server; hooks keep what is said until it answers", "end any long transaction on "+store.Place(env)
	}
	h.report(err, toMend)
	if err != nil {
		s = nil
	}
	if problem, err := os.ReadFile(env.Home.Problem()); err == nil {
		h.report(errors.New(string(problem)), "mend the cause, then run: baton import")
	}
	ownTrouble := len(h.Problems) > 0 || h.Paused
	if forget.Pending(env.Home) {
		h.report(errors.New("an erasure is pending, so the store's files may still hold what was forgotten"), toClose+", then run: baton doctor")
	}
	h.Sync, h.Hub = h.examineSync(ctx, env, s), h.examineTeam(ctx, env, s)
	h.Retention = h.examineUpkeep(ctx, env, s)
	h.OK = len(h.Problems) == 0
	for _, host := range all.Hosts() {
		a := examineAgent(ctx, env, host, s, !h.Paused && len(policy.Only)+len(policy.Exclude) == 0)
		a.Works = a.Works && !ownTrouble
		h.Agents, h.OK = append(h.Agents, a), h.OK && len(a.Problems) == 0
	}
	if h.Model = examineModel(ctx, env, s); h.Model != nil {
		h.OK = h.OK && len(h.Model.Problems) == 0
	}
	return h
}

// report adds a problem, unless err is nil or has been told already.
func (h *Health) report(err error, fix string) {
	if err != nil && !slices.ContainsFunc(h.Problems, func(p agent.Problem) bool { return p.What == err.Error() }) {
		h.Problems = append(h.Problems, agent.Problem{What: err.Error(), Fix: fix})
	}
}

func checkWritable(home config.Home) error {
	if _, err := os.Stat(string(home)); os.IsNotExist(err) {
		return nil
	}
	probe, err := os.CreateTemp(string(home), "probe")
	if err != nil {
		return err
	}
	_ = probe.Close() // nothing was written
	return os.Remove(probe.Name())
}

// examineAgent checks one agent. s is nil if the store cannot be read, and
// everywhere says that each of the agent's sessions should have reached baton.
func examineAgent(ctx context.Context, env config.Env, host agent.Host, s *store.Store, everywhere bool) AgentHealth {
	a := AgentHealth{Agent: host.Name(), Present: host.Present(env), Problems: []agent.Problem{}, Advice: []agent.Problem{}}
	if s != nil {
		a.LastHook, _ = s.LastHook(ctx, a.Agent) // the store has just been verified
		a.Reading, _ = s.ReadingOf(ctx, a.Agent)
	}
	if !a.Present {
		return a
	}
	if assistant, ok := host.(agent.Assistant); ok {
		a.Advice = append(a.Advice, assistant.Advise(env)...)
	}
	hooks, server := diagnose(env, host)
	if len(hooks) == 0 && everywhere && s != nil {
		if path := unhookedTranscript(env, host, ConnectedAt(env.Home, a.Agent), a.LastHook); path != "" {
			hooks = append(hooks, agent.Problem{
				What: "its latest session fired no hook: " + path,
				Fix:  "check that no project or managed setting turns hooks off, start the agent again, then run: baton import",
			})
		}
	}
	a.Works, a.MCP, a.Problems = len(hooks) == 0, len(server) == 0 && host.Server(env) != nil, joinProblems(hooks, server)
	return a
}

// Diagnose returns what in an agent's settings keeps it from calling baton's hooks or its MCP server.
func Diagnose(env config.Env, agentName string) []agent.Problem {
	host, known := all.Host(agentName)
	if !known {
		return nil
	}
	hooks, server := diagnose(env, host)
	return joinProblems(hooks, server)
}

func diagnose(env config.Env, host agent.Host) (hooks, server []agent.Problem) {
	r := readRecord(env.Home)
	baton := command(env, r.binary(env.Home))
	if _, err := os.Stat(baton.Binary); err != nil && !r.Connected[host.Name()].IsZero() {
		gone := []agent.Problem{{What: "its settings name " + baton.Binary + ", which is gone", Fix: "run: baton init"}}
		return gone, gone
	}
	if setting := host.Server(env); setting != nil {
		server = setting.Diagnose(baton)
	}
	return host.Hooks(env).Diagnose(baton), server
}

// joinProblems lists each problem once: one broken file can stop both hooks and server.
func joinProblems(hooks, server []agent.Problem) []agent.Problem {
	return slices.Compact(append(append([]agent.Problem{}, hooks...), server...))
}

// unhookedTranscript returns the agent's latest transcript if it began after both baton's connection and its last hook.
func unhookedTranscript(env config.Env, host agent.Host, connected, lastHook time.Time) string {
	var latest string
	var modified time.Time
	for _, path := range host.Transcripts(env) {
		if info, err := os.Stat(path); err == nil && info.ModTime().After(modified) {
			latest, modified = path, info.ModTime()
		}
	}
	// A subagent's transcript may begin long after the prompt that its session is on.
	const longestTurn = 2 * time.Hour
	probe, err := host.Probe(latest)
	if err != nil || connected.IsZero() || !probe.Created.After(connected) || probe.Created.Sub(lastHook) < longestTurn {
		return ""
	}
	if gaps, err := os.Stat(env.Home.Gaps()); err == nil && gaps.ModTime().After(lastHook) {
		return "" // it may have run under BATON_OFF
	}
	return latest
}
