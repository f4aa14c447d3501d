package ingest

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/livedb"
	"github.com/baton/baton/internal/cores"
	"github.com/baton/baton/internal/store"
)

// unreadFile is a transcript that has changed since it was last read.
type unreadFile struct {
	File
	size     int64
	modified time.Time
	stored   store.Transcript
	// unsettled is set if size and modified cannot vouch for what is read.
	unsettled bool
}

// unread returns the files that have changed, each once, with its cursor.
func (fo *folder) unread(ctx context.Context, r store.Reader, files []File) ([]*unreadFile, error) {
	var paths []string
	for i, f := range files {
		// A hook and a user may name one file by two paths.
		files[i].Path = filepath.Join(fo.places.realPath(filepath.Dir(f.Path)), filepath.Base(f.Path))
		paths = append(paths, files[i].Path)
	}
	known, err := r.Transcripts(ctx, paths)
	if err != nil {
		return nil, err
	}
	var unread []*unreadFile
	listed := map[string]bool{}
	for _, f := range files {
		info, err := livedb.Stat(f.Path)
		if err != nil || listed[f.Path] {
			continue // a transcript that is gone is no request to forget
		}
		listed[f.Path] = true
		u := &unreadFile{File: f, size: info.Size(), modified: info.ModTime(), stored: known[f.Path]}
		switch t := u.stored; {
		case t.Agent != f.Reader.Name(), t.Withheld != "" && t.Withheld != fo.policy.Fingerprint():
			u.stored = store.Transcript{Path: f.Path, Agent: f.Reader.Name()}
		case t.Size == u.size && t.Modified == u.modified.UnixNano():
			continue
		default:
			if u.stored.Cursor, err = r.Cursor(ctx, f.Path); err != nil {
				return nil, err
			}
		}
		// File times are coarse, and a database can change again at the same size and time.
		const tick = 20 * time.Millisecond
		u.unsettled = time.Since(u.modified).Abs() < tick && livedb.Is(f.Path)
		unread = append(unread, u)
	}
	return unread, nil
}

// inImportOrder puts the folders with the newest work first. Within a folder the
// oldest file is first, so that shared history is filed under the original and not its fork.
func inImportOrder(files []*unreadFile) {
	if len(files) < 2 {
		return
	}
	newest, created := map[string]time.Time{}, map[*unreadFile]time.Time{}
	createdAt := func(f *unreadFile) time.Time {
		probe, _ := f.Reader.Probe(f.Path) // Read will meet the same error, and report it
		return probe.Created
	}
	for f, at := range cores.InOrder(files, createdAt) {
		if dir := filepath.Dir(f.Path); f.modified.After(newest[dir]) {
			newest[dir] = f.modified
		}
		created[f] = at
	}
	slices.SortStableFunc(files, func(a, b *unreadFile) int {
		dirA, dirB := filepath.Dir(a.Path), filepath.Dir(b.Path)
		return cmp.Or(newest[dirB].Compare(newest[dirA]), cmp.Compare(dirA, dirB), created[a].Compare(created[b]), a.modified.Compare(b.modified))
	})
}

// AsDatabase returns a failure as that of an agent's database, or nil if it is another.
func AsDatabase(failure error) *livedb.Error {
	e, _ := errors.AsType[*livedb.Error](failure)
	return e
}

// read passes on the file's unread batches, cleaned. Nothing else calls a reader.
func (f *unreadFile) read(ctx context.Context, emit func(agent.Batch) error) error {
	return f.Reader.Read(ctx, f.Path, f.stored.Cursor, func(batch agent.Batch) error {
		for _, part := range batch.Parts {
			cleanPart(part)
		}
		return emit(batch)
	})
}
