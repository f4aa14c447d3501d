package ingest

import (
	"context"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/livedb"
	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/store"
)

// survey is where a project's stored snapshots may be behind.
type survey struct {
	open   []OpenTranscript
	found  []sighting
	unread []*unreadFile
	// due are the sessions whose events the worker has stored, and not yet got to their snapshots.
	due []store.Record
}

// survey looks at the project's transcripts and at those that hooks have named, and reads none.
func (v *View) survey(ctx context.Context, fo *folder, p Peek, named []File) (s survey, err error) {
	sessions, err := v.OpenSessions(ctx, v.Scope)
	if err != nil {
		return s, err
	}
	if s.due, err = v.SessionsAt(ctx, store.Archived); err != nil {
		return s, err
	}
	s.due = slices.DeleteFunc(s.due, func(r store.Record) bool { return !v.covers(r.Project) })
	s.open = transcriptsOf(sessions)
	s.found = p.sightings(s.open, fo.places.project(p.Dir).Root)
	files, err := v.suspects(ctx, fo, s.open, s.found)
	if err == nil {
		s.unread, err = fo.unread(ctx, v.Reader, append(files, named...))
	}
	return s, err
}

// suspects returns those of the transcripts found that may have an unread tail.
func (v *View) suspects(ctx context.Context, fo *folder, open []OpenTranscript, found []sighting) (files []File, err error) {
	const fewFiles = 8 // for these, another query would cost more than it saves
	now := time.Now()
	byFolder := map[string][]sighting{}
	for _, f := range found {
		if now.Sub(f.info.ModTime()) <= agent.Recently || slices.ContainsFunc(open, func(t OpenTranscript) bool { return t.Path == f.Path }) {
			folder, _ := filepath.Split(f.Path)
			byFolder[folder] = append(byFolder[folder], f)
		}
	}
	for _, folder := range slices.Sorted(maps.Keys(byFolder)) {
		all := byFolder[folder]
		if len(all) > fewFiles {
			stored := fo.places.realPath(filepath.Clean(folder)) + string(filepath.Separator)
			isRead, err := v.ReadWhole(ctx, stored, now.Add(-agent.Recently))
			if err != nil {
				return nil, err
			}
			all = slices.DeleteFunc(all, func(f sighting) bool { return isRead(stored+f.info.Name(), f.info) })
		}
		for _, f := range all {
			files = append(files, f.File)
		}
	}
	return files, nil
}

// sighting is a transcript as it was found.
type sighting struct {
	File
	info fs.FileInfo
}

func sight(files []File) (found []sighting) {
	for _, f := range files {
		if info, err := livedb.Stat(f.Path); err == nil {
			found = append(found, sighting{f, info})
		}
	}
	return found
}

// sightings returns the transcripts of open sessions, and those near Dir, which is in the worktree at root.
func (p Peek) sightings(open []OpenTranscript, root string) []sighting {
	found := sight(withTheirSubagents(open))
	if p.nearby != nil && p.Chats == "" {
		return append(found, p.nearby()...)
	}
	return append(found, sight(near(p.Env, p.Dir, root, p.Chats, time.Now()))...)
}

// Ahead starts to look for the transcripts near Dir, which is in a project, while the caller does something else.
func (p Peek) Ahead(in project.Project) Peek {
	before := p
	nearby := sync.OnceValue(func() []sighting { return before.sightings(nil, in.Root) })
	go func() {
		defer func() { _ = recover() }() // the caller meets the same panic
		nearby()
	}()
	p.nearby, p.project = nearby, in
	return p
}
