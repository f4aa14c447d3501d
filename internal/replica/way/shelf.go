package way

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/baton/baton/internal/replica"
	"github.com/baton/baton/internal/replica/stream"
	"github.com/baton/baton/internal/safefile"
)

// Once there are mostSmallFiles that are smaller than smallFile, they are packed together.
const (
	smallFile      = 128 << 10
	mostSmallFiles = 48
)

// span is a run of one stream's links in a file.
type span struct {
	First int64 `json:"first"`
	stream.Tip
}

func spansOf(p stream.Parcel) (spans []span) {
	for _, l := range p.Links {
		tip := stream.Tip{Stream: l.Stream, Number: l.Number, Hash: l.Hash()}
		if i := slices.IndexFunc(spans, func(s span) bool { return s.Hash == l.Prev }); i >= 0 {
			spans[i].Tip = tip
		} else {
			spans = append(spans, span{l.Number, tip})
		}
	}
	return spans
}

func sameReaders(a, b stream.Readers) bool {
	return slices.Equal(a.Limit, b.Limit) && slices.Equal(a.Keys, b.Keys)
}

// write gives each set of readers a whole copy of what they may see, and only then removes what that replaces.
func (f *folder) write(ctx context.Context) error {
	roster, err := f.Roster(ctx)
	if err != nil {
		return err
	}
	for _, m := range roster.Members() {
		if m.RevokedBy == f.Key() {
			f.tell(m.Device, replica.Revocation(roster, m))
		}
	}
	// A limited device looks after its own copy, which all unlimited ones can read too.
	own := roster[f.Key()].Limit
	keeps := func(readers stream.Readers) bool { return len(own) == 0 || slices.Equal(readers.Limit, own) }
	shelves := slices.DeleteFunc(roster.Readers(), func(readers stream.Readers) bool { return !keeps(readers) })
	for _, known := range f.Files {
		if known.State == held && keeps(*known.Readers) && !slices.ContainsFunc(shelves, func(readers stream.Readers) bool { return sameReaders(readers, *known.Readers) }) {
			known.State = spent
		}
	}
	for _, readers := range shelves {
		if len(readers.Keys) > 1 && err == nil {
			err = f.stock(ctx, roster, readers)
		}
	}
	if err != nil {
		return err
	}
	for name, known := range f.Files {
		if known.State == spent {
			delete(f.Files, name)
			err = errors.Join(err, safefile.Remove(f.pathOf(name)))
		}
	}
	return err
}

// stock offers the folder what it lacks for some readers.
func (f *folder) stock(ctx context.Context, roster stream.Roster, readers stream.Readers) error {
	var recipients []string
	for _, key := range readers.Keys {
		recipients = append(recipients, roster[key].Recipient)
	}
	return f.Offer(ctx, f.have(readers), readers.Limit, func(p stream.Parcel) error {
		p.Readers = &readers
		name, err := seal(f.Device, f.path, p, recipients)
		if err != nil {
			return err
		}
		info, err := os.Stat(f.pathOf(name))
		if errors.Is(err, fs.ErrNotExist) {
			return nil // another device has already replaced it
		} else if err != nil {
			return err
		}
		written := fileOf(info)
		written.State, written.Readers, written.Spans = held, &readers, spansOf(p)
		f.Files[name] = written
		return nil
	})
}

// have returns what some readers can get from the folder. A file that is beyond a gap is spent, and so are too many small ones.
func (f *folder) have(readers stream.Readers) (have stream.Have) {
	var shelf, small []*file
	for _, known := range f.Files {
		if known.State == held && sameReaders(readers, *known.Readers) {
			if shelf = append(shelf, known); known.Size < smallFile {
				small = append(small, known)
			}
		}
	}
	for _, known := range small {
		if len(small) >= mostSmallFiles {
			known.State = spent
		}
	}
	for gaps := true; gaps; {
		type placed struct {
			span
			in *file
		}
		var spans []placed
		for _, known := range shelf {
			for _, s := range known.Spans {
				if known.State == held {
					spans = append(spans, placed{s, known})
				}
			}
		}
		slices.SortFunc(spans, func(a, b placed) int { return cmp.Compare(a.First, b.First) })
		reach := map[string]int64{}
		gaps, have.Tips = false, nil
		for _, s := range spans {
			if s.First > reach[s.Stream]+1 {
				gaps, s.in.State = true, spent
			} else {
				reach[s.Stream], have.Tips = max(reach[s.Stream], s.Number), append(have.Tips, s.Tip)
			}
		}
	}
	return have
}
