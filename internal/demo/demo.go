// Package demo plays an invented afternoon's work through baton's real hooks,
// in a temporary folder with a home and a repository of its own.
package demo

import (
	"bytes"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/internal/worker"
)

//go:embed example
var example embed.FS

// Scene is a step of the demo, with what baton printed in it.
type Scene struct {
	Title  string `json:"title"`
	Output string `json:"output"`
}

// actor is a session, and the example that is its transcript.
type actor struct{ agent, session, script string }

var (
	claude  = actor{"claude-code", "7c1e5a20-4b7d-4e0a-9d55-2f6b8a31c9e4", "claude-code"}
	codex   = actor{"codex", "019b54f2-66d0-7a41-8c3e-5d90e7b2a1f6", "codex"}
	signing = actor{"claude-code", "d24f81b6-90ac-4c37-b1e8-6a5c03f7d92b", "signing"}
	labels  = actor{"claude-code", "3b9e07c4-e512-4f68-a0d3-81c7f46b25ae", "labels"}
)

// Run plays the demo.
func Run(ctx context.Context, getenv func(string) string) (scenes []Scene, err error) {
	err = staged(ctx, getenv, func(s *stage) error {
		scenes = s.afternoon(ctx)
		return s.err
	})
	return scenes, err
}

// staged runs body on a stage, which it then clears away.
func staged(ctx context.Context, getenv func(string) string, body func(*stage) error) (err error) {
	root, err := os.MkdirTemp("", "baton-demo")
	if err != nil {
		return err
	}
	s := newStage(project.RealPath(root), getenv)
	defer func() {
		// The lock is free once the last worker is done.
		err = errors.Join(err, worker.Locked(context.WithoutCancel(ctx), s.home, func() error { return nil }), os.RemoveAll(root))
	}()
	return body(s)
}

func (s *stage) afternoon(ctx context.Context) (scenes []Scene) {
	scene := func(title, output string) { scenes = append(scenes, Scene{Title: title, Output: output}) }

	s.write("webhook/send.go", "package webhook\n")
	s.run(ctx, "", "git", "init", "--quiet")
	s.run(ctx, "", "git", "checkout", "--quiet", "-b", "retry-webhooks")
	s.hook(ctx, claude, "SessionStart")
	s.commit(ctx, "Retry webhook deliveries with backoff")
	s.play(claude, 25*time.Minute)
	s.write("webhook/dead.go", "package webhook\n")
	scene("Claude Code has been at work, and hits its usage limit halfway through a request.\n   You start Codex in the same folder. Before its first word, it is told:",
		s.hook(ctx, codex, "SessionStart"))

	s.commit(ctx, "Park undeliverable webhooks in dead_letters")
	s.play(codex, 5*time.Minute)
	s.hook(ctx, codex, "SessionEnd")
	scene("Codex finishes the job. Back in Claude Code, your next prompt brings this along, once:", s.hook(ctx, claude, "UserPromptSubmit"))
	scene("Both sessions are kept: baton log", s.run(ctx, "", s.baton, "log"))
	scene("And all of it can be found: baton search jitter", s.run(ctx, "", s.baton, "search", "--limit", "2", "jitter"))
	return scenes
}

// stage is where the demo is played. After its first error, its methods do nothing.
type stage struct {
	root, repo, baton string
	home              config.Home
	environment       []string
	head              string
	err               error
}

func newStage(root string, getenv func(string) string) *stage {
	s := &stage{root: root, repo: filepath.Join(root, "parcel"), home: config.Home(filepath.Join(root, "baton"))}
	s.baton, s.err = os.Executable()
	s.environment = []string{
		"PATH=" + getenv("PATH"), "SYSTEMROOT=" + getenv("SYSTEMROOT"),
		"HOME=" + root, "USERPROFILE=" + root, "BATON_HOME=" + string(s.home), "GIT_CONFIG_NOSYSTEM=1",
	}
	return s
}

func (s *stage) run(ctx context.Context, input, program string, args ...string) string {
	if s.err != nil {
		return ""
	}
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stderr = s.repo, s.environment, strings.NewReader(input), &stderr
	out, err := cmd.Output()
	if err != nil {
		s.err = fmt.Errorf("demo: %s %s: %w %s", filepath.Base(program), args[0], err, stderr.String())
	}
	return string(out)
}

func (s *stage) write(file, content string) {
	if s.err == nil {
		s.err = safefile.Write(filepath.Join(s.repo, file), []byte(content))
	}
}

func (s *stage) commit(ctx context.Context, subject string) {
	s.run(ctx, "", "git", "add", "--all")
	s.run(ctx, "", "git", "-c", "user.name=demo", "-c", "user.email=demo@example.com", "commit", "--quiet", "--message", subject)
	s.head = strings.TrimSpace(s.run(ctx, "", "git", "rev-parse", "--short", "HEAD"))
}

// transcript returns where the agent would keep it.
func (s *stage) transcript(a actor) string {
	if a == codex {
		return filepath.Join(s.root, ".codex", "sessions", "rollout-"+a.session+".jsonl")
	}
	return filepath.Join(s.root, ".claude", "projects", "parcel", a.session+".jsonl")
}

// play writes an agent's transcript as if its session had begun a while ago.
func (s *stage) play(a actor, ago time.Duration) {
	script, err := example.ReadFile("example/" + a.script + ".jsonl")
	var transcript strings.Builder
	at := time.Now().Add(-ago)
	for line := range strings.Lines(string(script)) {
		at = at.Add(15 * time.Second)
		transcript.WriteString(strings.NewReplacer(
			"$TIME", at.UTC().Format(time.RFC3339), "$DIR", filepath.ToSlash(s.repo), "$SESSION", a.session, "$HEAD", s.head).Replace(line))
	}
	s.err = errors.Join(s.err, err, safefile.Write(s.transcript(a), []byte(transcript.String())))
}

// hook fires a hook as the agent would, and returns what the model is given.
func (s *stage) hook(ctx context.Context, a actor, event string) string {
	payload, err := json.Marshal(map[string]string{
		"hook_event_name": event, "session_id": a.session, "transcript_path": s.transcript(a), "cwd": s.repo,
	})
	s.err = errors.Join(s.err, err)
	return gjson.Get(s.run(ctx, string(payload), s.baton, "hook", a.agent), "hookSpecificOutput.additionalContext").Str
}
