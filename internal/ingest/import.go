package ingest

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/baton/baton/internal/redact"
	"github.com/baton/baton/internal/store"
)

const (
	// A segment of the index takes memory while it is built. The first are smaller, so that the newest work is soon stored.
	firstSegment, fullSegment = 12_000, 24_000 // events
	// longestHold is when a transaction starts no other segment, since other writers wait for it.
	longestHold = 2 * time.Second
	// bytesPerLot is how much of the transcripts is compressed and indexed in one go. Both work
	// through large tables, and are much quicker while those are in the processor's cache.
	bytesPerLot = 2 << 20
	// manyBytes is how much an import must have to read for a look at all stored identities to pay.
	manyBytes = 16 << 20
)

// Import archives what is new in files. Follow it with [Ingester.Outline].
func (in *Ingester) Import(ctx context.Context, files []File) error {
	unread, err := in.unread(ctx, in.store.Reader, files)
	if err != nil {
		return err
	}
	inImportOrder(unread)
	var done, total int64
	for _, u := range unread {
		total += u.size
	}
	if total >= manyBytes && len(unread) > 1 {
		forget, err := in.store.RememberIdentities(ctx)
		if err != nil {
			return err
		}
		defer forget()
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	pieces := startReading(ctx, unread)
	stored := func(p piece) {
		if p.last {
			in.report.Files, done = in.report.Files+1, done+p.file.size
		}
		if in.Progress != nil {
			in.Progress(done, total)
		}
	}
	for pieces.more() {
		if err := in.store.Update(ctx, func(tx *store.Tx) error { return in.storeSome(ctx, tx, pieces, stored) }); err != nil {
			return fmt.Errorf("import: %w", err)
		}
		if in.report.Events >= firstSegment {
			in.store.CheckpointAside()
		}
	}
	return ctx.Err()
}

// storeSome stores as many pieces as one transaction should. A commit writes nearly all of
// the index of identities, so each stores as much as all before it, as far as there is time.
func (in *Ingester) storeSome(ctx context.Context, tx *store.Tx, pieces *readAhead, stored func(piece)) error {
	for enough, began := 2*in.report.Events, time.Now(); ; {
		err := in.storeSegment(ctx, tx, pieces, stored)
		if err != nil || in.report.Events >= enough || time.Since(began) > longestHold || !pieces.more() {
			return err
		}
		if err := tx.EndSegment(ctx); err != nil {
			return err
		}
	}
}

func (in *Ingester) storeSegment(ctx context.Context, tx *store.Tx, pieces *readAhead, stored func(piece)) error {
	pieces.setLead(usualLead)
	defer pieces.setLead(commitLead)
	var lot int64
	for enough := in.report.Events + min(max(in.report.Events, firstSegment), fullSegment); in.report.Events < enough && pieces.more(); {
		p := pieces.take()
		if err := in.storePiece(ctx, tx, p); err != nil {
			return fmt.Errorf("%s: %w", p.file.Path, err)
		}
		if lot += p.weight(); lot >= bytesPerLot {
			if err := tx.StartAside(ctx); err != nil {
				return err
			}
			lot = 0
		}
		stored(p)
	}
	return nil
}

// storePiece stores a batch with its cursor: after a crash we have both or neither.
func (in *Ingester) storePiece(ctx context.Context, tx *store.Tx, p piece) error {
	told := func(failure error) bool { return failure.Error() == p.err.Error() }
	if p.err != nil && !errors.Is(p.err, fs.ErrNotExist) && !slices.ContainsFunc(in.report.Failures, told) {
		in.report.Failures = append(in.report.Failures, p.err)
	}
	t := &p.file.stored
	withheld := in.withheld
	for _, part := range p.batch.Parts {
		in.interleave(part)
		f, err := in.append(ctx, tx, part, p.file)
		if err != nil {
			return err
		}
		if f.Project != "" {
			t.Project = f.Project
		}
	}
	if in.withheld > withheld {
		t.Withheld = in.policy.Fingerprint()
	}
	in.report.Withheld, in.report.Skipped = in.withheld, in.report.Skipped+p.batch.Skipped
	if warning := p.file.Path + ": " + redact.Text(p.batch.Warning); p.batch.Warning != "" && !slices.Contains(in.report.Warnings, warning) {
		in.report.Warnings = append(in.report.Warnings, warning)
	}
	if p.batch.Cursor == nil {
		return nil
	}
	t.Cursor, t.Skipped, t.Size, t.Modified = p.batch.Cursor, t.Skipped+p.batch.Skipped, 0, 0
	if p.last && p.err == nil && !p.file.unsettled {
		t.Size, t.Modified = p.file.size, p.file.modified.UnixNano()
	}
	return in.saveTranscript(ctx, tx, *t)
}
