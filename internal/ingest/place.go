package ingest

import (
	"cmp"
	"os"
	"strings"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/spool"
	"github.com/baton/baton/session"
)

// places works out where events happened, and remembers the folders that it has looked at.
type places struct {
	// fallback is the folder of events that name none.
	fallback string
	// given, if it has a key, is the project of every event, whose folders are then not looked at.
	given    project.Project
	real     map[string]string
	projects map[string]project.Project
	// used holds the projects that events were filed under: true until takeNew returns them.
	used map[project.Project]bool
}

func newPlaces(fallback string) *places {
	return &places{fallback: fallback, real: map[string]string{}, projects: map[string]project.Project{}, used: map[project.Project]bool{}}
}

func (ps *places) realPath(dir string) string {
	if ps.given.Key != "" {
		return dir
	}
	if _, ok := ps.real[dir]; !ok {
		ps.real[dir] = project.RealPath(dir)
	}
	return ps.real[dir]
}

func (ps *places) project(dir string) project.Project {
	p, ok := ps.projects[dir]
	if !ok {
		p = project.Locate(dir)
		ps.projects[dir] = p
	}
	return p
}

// of returns the place of an event, given that of the one before and the
// session's remote, if the transcript names it.
func (ps *places) of(e session.Event, last session.Place, remote string) (session.Place, project.Project) {
	if ps.given.Key != "" {
		return ps.inGiven(e, last), ps.given
	}
	place := last
	place.Dir = cmp.Or(e.Dir, last.Dir, ps.fallback)
	place.Audience = cmp.Or(e.Audience, last.Audience, session.OwnerOnly)
	p := ps.project(place.Dir)
	// A session stays in its project until it enters another repository.
	if last.Project == "" || p.IsRepo() && place.Dir != last.Dir {
		if _, err := os.Stat(place.Dir); err != nil && !p.IsRepo() {
			if named, ok := project.OfRemote(place.Dir, remote); ok {
				p = named
			}
		}
		if root := ps.rootAsSpelled(place.Dir, p); root != last.Root {
			place.Root, place.Branch = root, ""
		}
		place.Project = p.Key
	}
	place.Branch = cmp.Or(e.Branch, switchedTo(e), place.Branch)
	if place.Branch == "" && p.IsRepo() && place.Dir != last.Dir {
		// Only for recent work is today's branch a better guess than the default one.
		if place.Branch = p.DefaultBranch(); place.Branch == "" || time.Since(e.Time) < 24*time.Hour {
			place.Branch = p.Branch()
		}
		cleanNames(&place.Branch)
	}
	return place, p
}

// inChat returns the place of an event in a conversation. The folder is kept so that it can be
// excluded, and paths can be spelled from it. A turn is the owner's only if its reader says so.
func inChat(e session.Event, last session.Place, s session.Session) session.Place {
	audience := cmp.Or(e.Audience, last.Audience)
	switch {
	case e.Kind == session.Observed:
		audience = cmp.Or(last.Audience, e.Audience)
	case e.Kind == session.Prompt && s.Type != session.DirectChat && s.Type != session.GroupChat:
		audience = e.Audience // the turn before may have been anyone's
	case e.Kind == session.Summary && s.Type == session.MainChat && audience != session.OwnerOnly:
		audience = session.Unknown // it tells of everyone's turns, and not just of the one that it follows
	}
	dir := cmp.Or(e.Dir, last.Dir)
	return session.Place{Project: s.Project(s.Agent), Root: dir, Dir: dir, Audience: cmp.Or(audience, session.Unknown)}
}

// keyOf returns the key of the project, or of the conversation, in which a hook fired.
func (ps *places) keyOf(e spool.Entry) string {
	if e.Chat.Conversation != "" {
		return e.Chat.Project(e.Session.Agent)
	}
	return ps.project(e.Dir).Key
}

// rootAsSpelled returns the top of the worktree the way that dir spells it, which
// is how the session's file paths will, even through a symbolic link.
func (ps *places) rootAsSpelled(dir string, p project.Project) string {
	below, ok := strings.CutPrefix(ps.realPath(dir), p.Root)
	if root, matches := strings.CutSuffix(dir, below); ok && matches && config.Within(root, dir) {
		return root
	}
	return p.Root
}

// switchedTo returns the branch that git says it has switched to, or "". Some
// agents record the branch only when a session starts.
func switchedTo(e session.Event) string {
	if e.Kind != session.Result {
		return ""
	}
	first, more, _ := strings.Cut(e.Text, "\n")
	// Git first lists the uncommitted files that it takes along, as "M\tNAME".
	for strings.IndexByte(first, '\t') == 1 {
		first, more, _ = strings.Cut(more, "\n")
	}
	rest, switched := strings.CutPrefix(first, "Switched to ")
	if words := strings.Split(rest, "'"); switched && len(words) == 3 && !strings.Contains(words[1], " ") {
		return words[1]
	}
	return ""
}

func (ps *places) use(p project.Project) {
	if _, ok := ps.used[p]; !ok {
		ps.used[p] = true
	}
}

// takeNew returns the projects that have come into use since it was last called.
func (ps *places) takeNew() []project.Project {
	var fresh []project.Project
	for p, isNew := range ps.used {
		if isNew {
			fresh, ps.used[p] = append(fresh, p), false
		}
	}
	return fresh
}
