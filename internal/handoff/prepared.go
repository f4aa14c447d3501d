package handoff

import (
	"context"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// Opening and asking the store is half of a start's time. So when a session begins or ends, the
// worker leaves the whole answer for the next. It holds while the store, the transcripts and the
// repository are all as they were. Any write to the store ends it, so one file is enough.

// prepared is the answer. In its file it follows a line that says whom it is for.
type prepared struct {
	greeting
	Era         store.Era
	Transcripts ingest.Stillness
}

func preparedPath(home config.Home) string { return filepath.Join(home.Checks(), "next-start") }

// addressee stands for one agent, starting in the desk's place, with the store at a stamp.
func (d *Desk) addressee(stamp string) string {
	return session.Hash(stamp, d.Self.Agent, d.savedPath(), d.Project.Checkout(), d.Project.Main) + "\n"
}

// Prepare leaves what an agent's next new session in the peek's folder is to be told. The stamp is from before r.
func Prepare(ctx context.Context, r store.Reader, stamp, agent string, p project.Project, peek ingest.Peek) error {
	d, err := deskOf(ctx, r, p, peek)
	if err != nil {
		return err
	}
	d.Self.Agent = agent
	addressee := d.addressee(stamp)
	transcripts, still, err := d.View.Stillness(ctx, peek)
	if err != nil || !still {
		return err
	}
	h, err := d.opening(ctx)
	if err != nil {
		return err
	}
	answer := prepared{Transcripts: transcripts}
	if answer.greeting, err = d.greet(ctx, h); err != nil {
		return err
	}
	if answer.Era, err = r.Era(ctx); err != nil {
		return err
	}
	d.restOnRepositoryAlone(ctx, &answer.saved)
	data, err := json.Marshal(answer)
	if err != nil || answer.unsound {
		return err
	}
	return safefile.Write(preparedPath(d.Home), seal.On(addressee+string(data)))
}

// restOnRepositoryAlone takes out the facts that need the store, for which the stamp vouches.
func (d *Desk) restOnRepositoryAlone(ctx context.Context, s *saved) {
	d.saving = s
	if slices.ContainsFunc(s.Facts, func(f fact) bool { return f.Kind == branchesGone }) {
		for _, line := range d.lately() {
			d.restOn(ctx, fact{Kind: tipsOfBranch, Name: line.Branch})
			d.expireAt(line.Ended.Add(carriedFor))
		}
		// A branch may have gone between the two readings.
		s.unsound = s.unsound || !d.holds(ctx, *s)
	}
	d.saving = nil
	s.Facts = slices.DeleteFunc(s.Facts, func(f fact) bool { return f.Kind == worksOfBranch || f.Kind == branchesGone })
}

// Prepared returns what [Desk.AtStart] would, without the store. It reports false unless [Prepare] has left that, and it holds.
func Prepared(ctx context.Context, p project.Project, peek ingest.Peek, self session.Key, transcript string) (Injection, bool) {
	d := &Desk{Project: p, Home: peek.Env.Home, Dir: peek.Dir, Now: time.Now(), Self: self}
	stamp := store.Stamp(peek.Env)
	if stamp == "" {
		return Injection{}, false
	}
	text, sound := readSealed(preparedPath(d.Home))
	text, ours := strings.CutPrefix(text, d.addressee(stamp))
	var answer prepared
	if !sound || !ours || json.Unmarshal([]byte(text), &answer) != nil || !d.holds(ctx, answer.saved) {
		return Injection{}, false
	}
	answer.saved = answer.at(d.Now)
	// A session that is named is not new, and would be left out.
	if strings.Contains(answer.Text, short(self.Ref())) || len(answer.Text)+session.FenceSize > MostInjected || !peek.IsStill(answer.Transcripts, p.Root, transcript) {
		return Injection{}, false
	}
	told := d.injection(answer.greeting)
	told.Era = answer.Era
	return told, true
}
