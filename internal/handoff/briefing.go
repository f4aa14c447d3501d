package handoff

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// goOn opens a briefing. It is all that is captured of one, and tells [relay] which work was taken up.
const goOn = "Continue the work of session "

// Briefing is the first prompt of a session that a person starts on a piece of work.
type Briefing struct {
	// Dir is the folder to start in.
	Dir    string `json:"dir"`
	Branch string `json:"branch"`
	// From is the session whose work it is.
	From   session.Key `json:"from"`
	Prompt string      `json:"prompt"`
	// Warning is set if the folder has another branch checked out.
	Warning string `json:"warning,omitempty"`
	// Era is the store's when the prompt was read from it.
	Era store.Era `json:"-"`
}

// BriefOnBranch returns the briefing for a branch of the desk's project.
func (d *Desk) BriefOnBranch(ctx context.Context, branch string) (Briefing, error) {
	there := d.onBranch(ctx, branch)
	h, err := there.Branch(ctx, branch, Cap)
	if err != nil {
		return Briefing{}, err
	}
	if h.Lead == nil {
		return Briefing{}, fmt.Errorf("no work is recorded %s; baton wip lists what is unfinished", whereIs(branch))
	}
	return there.brief(h, branch), nil
}

func whereIs(branch string) string {
	if branch == "" {
		return "in this folder"
	}
	return "on " + branch
}

// BriefOnSession returns the briefing for one session, which may be of any project.
func (d *Desk) BriefOnSession(ctx context.Context, key session.Key) (Briefing, error) {
	h, err := OfSession(ctx, d.View.Reader, key, d.Now, Cap)
	if err != nil {
		return Briefing{}, err
	}
	if h.Lead == nil {
		return Briefing{}, fmt.Errorf("nothing was said in session %s", key.Ref())
	}
	w := *h.Lead
	if w.InChat() {
		return d.brief(h, ""), nil
	}
	there := d
	if isFolder(w.Root) {
		there = d.at(w.Root)
	} else if !d.View.Scope.Covers(w.Place) {
		return Briefing{}, fmt.Errorf("session %s ran in %s, which is gone; run this in another checkout of that project", key.Ref(), w.Root)
	}
	there = there.onBranch(ctx, w.Branch)
	s := state{branch: w.Branch, lead: w}
	there.check(ctx, &s)
	return there.brief(there.write(s, handoffTitle, Cap), w.Branch), nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func (d *Desk) at(dir string) *Desk {
	there := *d
	there.Project, there.Dir = project.Locate(dir), dir
	return &there
}

// onBranch returns the desk of the worktree that has a branch, or else this one. It
// checks out nothing itself, as that could strand uncommitted work.
func (d *Desk) onBranch(ctx context.Context, branch string) *Desk {
	if branch == "" || branch == d.Project.Branch() {
		return d
	}
	worktree, _ := d.Project.Git(ctx, "for-each-ref", "--format=%(worktreepath)", "refs/heads/"+branch) // without git there is none
	if worktree = strings.TrimSpace(worktree); isFolder(worktree) {
		return d.at(filepath.Clean(worktree))
	}
	return d
}

func (d *Desk) brief(h Handoff, branch string) Briefing {
	b := Briefing{Dir: d.Dir, Branch: branch, From: h.Lead.Key}
	if current := d.Project.Branch(); branch != current && branch != "" && current != "" {
		b.Warning = fmt.Sprintf("This work was done on %s, but %s is checked out.", short(branch), short(current))
	}
	b.Prompt = goOn + short(b.From.Ref()) + ".\n\n" + session.Fence(b.Warning+"\n"+h.Text)
	return b
}

// Briefed is the mark which tells an agent's next session in a worktree that its prompt has the handoff.
// It is a file, and no variable, because some agents run their hooks from a server that was started earlier.
type Briefed string

// BriefedAt returns the mark for an agent in a worktree.
func BriefedAt(home config.Home, agent string, p project.Project) Briefed {
	return Briefed(filepath.Join(home.Activity(), "briefed", session.Hash(agent, p.Root)))
}

// Leave puts the mark down. It holds the prompt, since only the session's hook can say who was given that.
func (b Briefed) Leave(with Briefing) error {
	return safefile.Write(string(b), fmt.Appendf(nil, "%d %s", with.Era, ingest.Clean(session.Inside(with.Prompt))))
}

// Take removes the mark, and returns the briefing, told when the mark was left. It returns
// nothing if there was none, or only one that a crash has left behind.
func (b Briefed) Take() Injection {
	const longestStart = 10 * time.Minute
	info, err := os.Stat(string(b))
	if err != nil {
		return Injection{}
	}
	data, _ := os.ReadFile(string(b)) // the session is briefed all the same
	if os.Remove(string(b)) != nil || time.Since(info.ModTime()) > longestStart {
		return Injection{}
	}
	number, prompt, _ := strings.Cut(string(data), " ")
	era, _ := strconv.ParseInt(number, 10, 64)
	return Injection{Context: prompt, Told: info.ModTime(), Era: store.Era(era)}
}

// AfterBriefing is [Desk.AtStart] for a session that was briefed at a time. It adds only the memories.
func (d *Desk) AfterBriefing(ctx context.Context, at time.Time) (Injection, error) {
	memories, err := d.memories(ctx, "")
	if err != nil || memories == "" {
		return Injection{Told: at}, err
	}
	return Injection{Context: session.Fence(memories), Told: at}, nil
}
