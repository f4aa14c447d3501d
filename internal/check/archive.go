package check

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/baton/baton/internal/handoff"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/internal/store"
)

// These mend a session's part of the archive, from its transcript where they must.

func (rp *repair) originalsOf(ctx context.Context, r store.Reader, s store.Record) (o *ingest.Originals, err error) {
	if rp.ofSession != s.Row {
		rp.originals, err = rp.in.OriginalsOf(ctx, r, s)
		rp.ofSession = s.Row
	}
	return rp.originals, err
}

func (rp *repair) recover(ctx context.Context, tx *store.Tx, s store.Record, st store.Stretch) (o outcome, err error) {
	originals, err := rp.originalsOf(ctx, tx.Reader, s)
	if err != nil {
		return o, err
	}
	rec, err := originals.Recover(ctx, tx, st)
	if err != nil {
		return o, err
	}
	var told []string
	if rec.Reread > 0 {
		told = append(told, fmt.Sprintf("%s read again from %s", handoff.Count(rec.Reread, "event"), s.Transcript))
	}
	if rec.Observed > 0 {
		told = append(told, "without "+handoff.Count(rec.Observed, "note")+" of a hook's firing, which no transcript has")
	}
	if len(rec.Lost) > 0 {
		told = append(told, fmt.Sprintf("%s lost, since no transcript has them: %s", handoff.Count(len(rec.Lost), "event"), refsOf(s, rec.Lost)))
	}
	if len(rec.Unknown) > 0 {
		told, rp.reread = append(told, "nothing is left of "+refsOf(s, rec.Unknown)+"; what the transcript has of them is added at the session's end"), true
	}
	if o = (outcome{strings.Join(told, "; "), len(rec.Lost)+len(rec.Unknown) > 0}); o.text == "" {
		o.text = "written anew from what the tables had"
	}
	// Where events are lost, the digest is the better account of them.
	if rp.reindex = true; len(rec.Lost) == 0 {
		err = errors.Join(ingest.Refold(ctx, tx, s), tx.RemoveVectors(ctx, s))
	}
	return o, err
}

// resize has a session's row say how long it is in the archive.
func (rp *repair) resize(ctx context.Context, tx *store.Tx, s store.Record, length int) (outcome, error) {
	o := outcome{text: "listed as the archive has it"}
	if length < s.LastSeq && safefile.Exists(s.Transcript) {
		o.text, rp.reread = "the rest is read again from "+s.Transcript, true
	} else if length < s.LastSeq {
		o = outcome{fmt.Sprintf("%s:%d-%d is lost, since no transcript has it", s.Ref(), length+1, s.LastSeq), true}
	}
	rp.reindex, s.LastSeq = true, length
	return o, errors.Join(tx.SaveSession(ctx, &s), tx.RemoveVectors(ctx, s), ingest.Refold(ctx, tx, s))
}

// refsOf names some of a session's events, in runs.
func refsOf(s store.Record, seqs []int) string {
	var refs []string
	for len(seqs) > 0 {
		n := 1
		for n < len(seqs) && seqs[n] == seqs[0]+n {
			n++
		}
		refs, seqs = append(refs, store.Stretch{From: seqs[0], To: seqs[n-1]}.Ref(s)), seqs[n:]
	}
	return strings.Join(refs, ", ")
}
