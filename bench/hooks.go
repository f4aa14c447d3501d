//go:build unix

package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/internal/worker"
)

const (
	rounds = 101
	// turnOutput is how much a command prints in an ordinary turn.
	turnOutput = 8 << 10
)

// live is a session that the benchmark plays.
type live struct {
	*bench
	id     string
	events int
	// folder is where its transcript goes, if not in the bench's live folder.
	folder string
}

func (b *bench) liveFolder() string { return filepath.Join(b.scratch, "live") }

func (s *live) transcript() string {
	return filepath.Join(cmp.Or(s.folder, s.liveFolder()), s.id+".jsonl")
}

func (s *live) record(role, content string) string {
	s.events++
	return fmt.Sprintf(`{"type":%q,"uuid":"%s-%d","sessionId":%[2]q,"timestamp":%[4]q,"cwd":%q,"message":{"role":%[1]q,"content":[%[6]s]}}`+"\n",
		role, s.id, s.events, time.Now().UTC().Format(time.RFC3339Nano), s.repo, content)
}

// turn adds a prompt, an edit, a test run with some output, and a reply.
func (s *live) turn(outputBytes int) {
	text := func(t string) string { return fmt.Sprintf(`{"type":"text","text":%q}`, t) }
	tool := func(name, input, output string) string {
		id := fmt.Sprint("call-", s.events)
		return s.record("assistant", fmt.Sprintf(`{"type":"tool_use","id":%q,"name":%q,"input":%s}`, id, name, input)) +
			s.record("user", fmt.Sprintf(`{"type":"tool_result","tool_use_id":%q,"content":%q}`, id, output))
	}
	const passed = "ok  \texample.com/shop/cart\t0.012s\n"
	s.check(safefile.Append(s.transcript(), s.record("user", text(fmt.Sprintf("Make the cart handle case %d of the discount rules.", s.events)))+
		tool("Edit", fmt.Sprintf(`{"file_path":%q}`, filepath.Join(s.repo, "go.mod")), "The file has been updated.")+
		tool("Bash", `{"command":"go test ./..."}`, strings.Repeat(passed, outputBytes/len(passed)))+
		s.record("assistant", text(fmt.Sprintf("The cart now rounds case %d down, because the till does.", s.events)))))
}

func (s *live) fire(event string) cost {
	payload := fmt.Sprintf(`{"session_id":%q,"transcript_path":%q,"cwd":%q,"hook_event_name":%q}`, s.id, s.transcript(), s.repo, event)
	return s.run(payload, s.baton, "hook", "claude-code")
}

// timed fires a hook, and checks that a start was told of the work.
func (s *live) timed(event string) time.Duration {
	c := s.fire(event)
	if event == "SessionStart" && !strings.Contains(c.output, "discount") {
		s.check(fmt.Errorf("the start hook gave no handoff: %q", c.output))
	}
	return c.wall
}

// workerTurn returns the CPU time that a worker takes for a turn.
func (s *live) workerTurn() time.Duration {
	s.turn(turnOutput)
	turn := flock.New(config.Home(s.home()).TurnLock())
	s.check(turn.Lock())
	s.fire("Stop") // with the lock taken it starts no worker
	s.check(turn.Close())
	return s.run("", s.baton, worker.Command).cpu
}

func (s *live) endTurn() time.Duration {
	s.turn(turnOutput)
	return s.timed("Stop")
}

func (b *bench) hooks() {
	const unreadTail = 256 << 10
	s := &live{bench: b, id: "working"}
	s.endTurn()
	took := b.medians(rounds, b.emptyProgram,
		// An event that baton ignores costs what it takes to start the binary and read the payload.
		func() time.Duration { return s.timed("Notification") },
		func() time.Duration { return s.timed("UserPromptSubmit") },
		s.endTurn)
	b.ratio("prompt hook, to an empty Go program", took[2], took[0], "4x")
	b.row("  our own work in it", ms(took[2]-took[1]), "1 ms", "")
	b.ratio("end-of-turn hook, likewise", took[3], took[0], "4x")
	b.row("  our own work in it", ms(took[3]-took[1]), "1 ms", "")

	took = b.medians(rounds/4, b.emptyProgram, s.workerTurn)
	b.ratio(fmt.Sprintf("worker's CPU time for a turn, after %d, likewise", rounds), took[1], took[0], "")

	s.timed("SessionEnd")
	next := &live{bench: b, id: "starting"}
	took = b.medians(rounds, b.emptyProgram, func() time.Duration { return next.timed("SessionStart") })
	b.ratio("start hook, all read and HEAD unmoved, likewise", took[1], took[0], "5x")

	// That turn outdates the answer that the worker has prepared, so this start has to ask the store.
	other := *b
	other.repo = b.scratch
	elsewhere := &live{bench: &other, id: "elsewhere"}
	took = b.medians(rounds, b.emptyProgram, func() time.Duration {
		elsewhere.endTurn()
		return next.timed("SessionStart")
	})
	b.check(other.err)
	b.ratio("  after a turn in another project, likewise", took[1], took[0], "5x")

	s.timed("UserPromptSubmit")
	took = b.medians(rounds/4, b.emptyProgram, func() time.Duration {
		s.turn(unreadTail)
		b.check(os.WriteFile(filepath.Join(b.repo, "bench.txt"), fmt.Append(nil, time.Now()), 0o600))
		b.run("", "git", "add", "bench.txt")
		b.run("", "git", "-c", "user.name=bench", "-c", "user.email=bench@example.com", "commit", "--quiet", "-m", "Move HEAD")
		return next.timed("SessionStart")
	})
	b.ratio("start hook, 256 KB unread and HEAD moved, likewise", took[1], took[0], "500 ms")
	b.longBranch()
}

// longBranch times a start on a feature branch as its sessions pile up. Their
// transcripts are where Claude Code keeps them, since a start looks at each one there.
func (b *bench) longBranch() {
	own := *b // with a home of its own, so that the history stays as it was
	own.history = filepath.Join(b.scratch, "long")
	folder := filepath.Join(own.history, ".claude", "projects", regexp.MustCompile(`[^A-Za-z0-9]`).ReplaceAllString(b.repo, "-"))
	own.run("", "git", "switch", "--quiet", "--force-create", "long-feature")
	played := 0
	for _, sessions := range []int{20, 100} {
		for ; played < sessions; played++ {
			s := &live{bench: &own, id: fmt.Sprint("feature-", played), folder: folder}
			for range 3 {
				s.turn(1 << 10)
			}
			s.timed("SessionEnd")
		}
		next := &live{bench: &own, folder: folder}
		took := own.medians(rounds, own.emptyProgram, func() time.Duration {
			next.id, next.events = fmt.Sprint("starting-", sessions, "-", next.events), next.events+1
			defer next.timed("SessionEnd")
			return next.timed("SessionStart")
		})
		own.ratio(fmt.Sprintf("start hook, on a feature branch of %d sessions, likewise", sessions), took[1], took[0], "5x")
	}
	own.run("", "git", "switch", "--quiet", "-")
	b.check(own.err)
}
