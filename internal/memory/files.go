package memory

import (
	"context"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/all"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// Collect proposes what agents keep in their own memory files, for every folder and for
// the projects of some places, and notes which memories each agent therefore loads by itself.
func Collect(ctx context.Context, tx *store.Tx, env config.Env, policy config.Policy, places []session.Place, now time.Time) error {
	projects := []project.Project{{}}
	seen := map[string]bool{"": true}
	for _, place := range places {
		if seen[place.Root] {
			continue
		}
		p := project.Locate(place.Root)
		if seen[place.Root] = true; policy.Allows(place.Root, p.Main) && !slices.ContainsFunc(projects, func(other project.Project) bool { return other.Main == p.Main }) {
			projects = append(projects, p)
		}
	}
	if len(policy.Only) > 0 {
		projects = projects[1:] // what is kept for every folder may come from any
	}
	for _, p := range projects {
		kept := map[string][]prose.Stance{}
		for _, host := range all.Hosts() {
			keeper, keeps := host.(agent.Keeper)
			if !keeps {
				continue
			}
			for _, file := range keeper.MemoryFiles(env, p.Main) {
				for _, entry := range entriesOf(file) {
					kept[host.Name()] = append(kept[host.Name()], prose.StanceOf(entry))
					if reportsProgress(entry) {
						continue
					}
					source := session.Source{Key: session.Key{Agent: host.Name()}, File: ingest.Clean(file.Path)}
					m := session.Memory{Text: entry, Project: p.Key, Audience: session.OwnerOnly, Author: host.Name(), Sources: []session.Source{source}}
					if err := Offer(ctx, tx, m, now); err != nil {
						return err
					}
				}
			}
		}
		if err := noteLoaded(ctx, tx, p, kept); err != nil {
			return err
		}
	}
	return nil
}

// noteLoaded records which of a project's memories, or with no project of the global ones, each agent keeps too.
func noteLoaded(ctx context.Context, tx *store.Tx, p project.Project, kept map[string][]prose.Stance) error {
	own := session.Memory{Project: p.Key, Audience: session.OwnerOnly}
	memories, err := neighbours(ctx, tx.Reader, own)
	for _, m := range memories {
		if err != nil || !asWide(own, m) || len(kept)+len(m.LoadedBy) == 0 {
			continue
		}
		var loaders []string
		stance := prose.StanceOf(m.Text)
		for name, entries := range kept {
			if slices.ContainsFunc(entries, stance.Repeats) {
				loaders = append(loaders, name)
			}
		}
		if slices.Sort(loaders); !slices.Equal(loaders, m.LoadedBy) {
			m.LoadedBy = loaders
			err = tx.SaveMemory(ctx, m)
		}
	}
	return err
}

func reportsProgress(entry string) bool {
	words := prose.Words(entry)
	return len(prose.TermsOf(entry)) < 2 || words.StartsWith("todo", "done", "status", "next", "completed", "fixed", "added", "implemented", "last updated") ||
		words.HasAny("in progress", "currently working", "next step", "next steps", "this session", "so far")
}

// entriesOf returns what a file holds, cleaned. One that cannot be read holds nothing.
func entriesOf(file agent.MemoryFile) (entries []string) {
	text := strings.TrimSpace(ingest.Clean(strings.TrimPrefix(readSmall(file.Path), "\ufeff")))
	if _, body, found := strings.Cut(text, "\n---\n"); found && strings.HasPrefix(text, "---\n") {
		text = body
	} else if file.Single {
		return nil
	}
	if strings.Contains(text, "\n§\n") {
		return strings.Split(text, "\n§\n")
	}
	var own strings.Builder
	for line := range strings.Lines(text) {
		// An index line only points to a file, which is read for itself.
		if !strings.Contains(line, ".md)") {
			own.WriteString(line)
		}
	}
	for _, s := range prose.Read(own.String()) {
		switch {
		case len(file.Under) > 0 && !slices.ContainsFunc(s.Under, func(heading string) bool { return slices.Contains(file.Under, heading) }):
		case s.Opens || len(entries) == 0:
			entries = append(entries, s.Text)
		default:
			entries[len(entries)-1] += " " + s.Text
		}
	}
	if file.Single {
		return entries[:min(1, len(entries))]
	}
	return entries
}

func readSmall(path string) string {
	const mostRead = 64 << 10
	// Opening a pipe would never return.
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	data, _ := io.ReadAll(io.LimitReader(file, mostRead))
	return string(data)
}
