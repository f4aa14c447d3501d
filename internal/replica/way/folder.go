package way

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/baton/baton/internal/replica"
	"github.com/baton/baton/internal/replica/stream"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/internal/store"
)

// A folder is a peer that does nothing. A device takes the parcels that it has not read, works out from them
// what the folder has, and offers it the rest. So any device that holds the content mends a lost or damaged
// file, and a file is replaced, when its readers change or its content is forgotten, by leaving it out of the count.

// folder is one sync with a folder.
type folder struct {
	*replica.Replica
	path string
	seen
	// met lists the writers of the files that were new.
	met []stream.Key
}

// seen is what a device remembers of a folder.
type seen struct {
	Files map[string]*file `json:"files"`
	// Era is the store's when they were read. After an erasure they are all read again.
	Era store.Era `json:"era"`
	// Told lists the devices that have been left word of their revocation.
	Told []stream.Key `json:"told,omitempty"`
}

type state string

const (
	held    state = "held"    // all that it has is in the store
	foreign state = "foreign" // it is not for this device to read or to remove
	waiting state = "waiting" // it is read again once more has arrived
	broken  state = "broken"  // its bytes are not those that its name promises
	spent   state = "spent"   // it is to be removed
)

type file struct {
	State    state           `json:"state"`
	Size     int64           `json:"size"`
	Modified int64           `json:"modified"`
	Readers  *stream.Readers `json:"readers,omitempty"`
	Spans    []span          `json:"spans,omitempty"`
	// Why says what it waits for, and Revision is the replica's when it was last tried.
	Why      string `json:"why,omitempty"`
	Revision int64  `json:"revision,omitempty"`
}

// isOurs knows baton's files by their names, and a sync tool's copies of them. All others are left alone.
func isOurs(name string) bool {
	return len(name) > sumDigits && strings.Trim(name[:sumDigits], "0123456789abcdef") == "" && strings.Contains(name[sumDigits:], extension)
}

func fileOf(info fs.FileInfo) *file {
	return &file{Size: info.Size(), Modified: info.ModTime().UnixNano()}
}

func syncFolder(ctx context.Context, r *replica.Replica, path string) (err error) {
	f, fact := &folder{Replica: r, path: path, seen: seen{Files: map[string]*file{}}}, "files in "+path
	if err := r.Store.Fact(ctx, fact, &f.seen); err != nil {
		return err
	}
	// It is only a record of work done: if it is lost, the files are read again.
	defer func() {
		ctx := context.WithoutCancel(ctx)
		err = errors.Join(err, r.Met(ctx, f.met...), r.Store.Update(ctx, func(tx *store.Tx) error { return tx.SaveFact(ctx, fact, f.seen) }))
	}()
	if err := f.list(); err != nil {
		return err
	}
	for {
		if err := f.read(ctx); err != nil {
			return err
		}
		if err := r.Settle(ctx); err != nil {
			return err
		}
		era, err := r.Store.Era(ctx)
		if err != nil {
			return err
		} else if era == f.Era {
			break
		}
		f.Era = era
		for _, known := range f.Files {
			if known.State == held || known.State == waiting {
				known.State = ""
			}
		}
	}
	for _, name := range f.oldestFirst() {
		if known := f.Files[name]; known.State == waiting {
			f.Refuse("%s, for now: %s", f.pathOf(name), known.Why)
		}
	}
	return f.write(ctx)
}

func (f *folder) pathOf(name string) string { return filepath.Join(f.path, name) }

// list brings Files into line with the folder. Those to be read are left with no state.
func (f *folder) list() error {
	entries, err := os.ReadDir(f.path)
	if err != nil {
		return err
	}
	before := f.Files
	f.Files = map[string]*file{}
	for _, entry := range entries {
		name := entry.Name()
		if !isOurs(name) {
			continue
		}
		info, err := os.Stat(f.pathOf(name))
		if err != nil || !info.Mode().IsRegular() {
			continue
		}
		switch known, found := before[name], fileOf(info); {
		case known == nil || known.Size != found.Size || known.Modified != found.Modified:
			f.Files[name] = found
			if strings.HasSuffix(name, safefile.TempSuffix) || info.Size() > 2*stream.LargestParcel {
				f.Files[name].State = broken // it is being written, or its writer was killed
			}
		case known.State == broken:
			// It has stopped changing. Once it is gone, whoever has its content writes that again.
			f.Files[name], known.State = known, spent
		default:
			f.Files[name] = known
		}
	}
	return nil
}

// read takes every file that it can. Their names give no order, so one that came too early is tried again.
func (f *folder) read(ctx context.Context) error {
	for progress := true; progress; {
		revision, err := f.Revision(ctx)
		if err != nil {
			return err
		}
		progress = false
		for _, name := range f.oldestFirst() {
			known := f.Files[name]
			if known.State != "" && (known.State != waiting || known.Revision == revision) {
				continue
			}
			if p, ok := f.open(name, known); ok {
				known.Revision, progress = revision, true
				if err := f.take(ctx, name, p); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// oldestFirst is only a guess at the order, which saves tries when it is right.
func (f *folder) oldestFirst() []string {
	return slices.SortedFunc(maps.Keys(f.Files), func(a, b string) int {
		return cmp.Or(cmp.Compare(f.Files[a].Modified, f.Files[b].Modified), cmp.Compare(a, b))
	})
}

// open returns the parcel in a file, or gives the file the state that says why there is none.
func (f *folder) open(name string, known *file) (stream.Parcel, bool) {
	data, err := os.ReadFile(f.pathOf(name))
	if err != nil {
		if delete(f.Files, name); !errors.Is(err, fs.ErrNotExist) {
			f.Refuse("%v", err)
		}
		return stream.Parcel{}, false
	}
	if stream.Sum(data) != name[:sumDigits] {
		known.State = broken
		f.Refuse("%s: it is half copied, or was altered", f.pathOf(name))
		return stream.Parcel{}, false
	}
	p, err := unseal(f.Device, data)
	switch {
	case errors.Is(err, errNotOurs):
		known.State = foreign
	case errors.Is(err, stream.ErrNewer):
		delete(f.Files, name) // it is tried again after an upgrade
		f.Refuse("%s: %v", f.pathOf(name), err)
	case err != nil:
		known.State = spent
		f.Refuse("%s: %v", f.pathOf(name), err)
	}
	return p, err == nil
}

func (f *folder) take(ctx context.Context, name string, p stream.Parcel) error {
	known := f.Files[name]
	if p.Readers == nil {
		return f.takeWord(ctx, name, p)
	}
	taken, err := f.Take(ctx, p)
	refusal, refused := errors.AsType[*stream.Refusal](err)
	switch {
	case refused && refusal.Final:
		known.State = spent
		f.Refuse("%s: %v", f.pathOf(name), refusal)
		if p.Claim != nil && p.Claim.Valid() {
			f.tell(p.Claim.Device, refusal)
		}
		return nil
	case refused:
		known.State, known.Why = waiting, refusal.Reason
		return nil
	case err != nil:
		return err
	case taken.Tainted:
		known.State = spent
	case taken.Waiting != "":
		known.State, known.Why = waiting, taken.Waiting
	case name != name[:sumDigits]+extension:
		known.State = spent
		f.Note("%s was a sync tool's copy; it is read and removed", f.pathOf(name))
	default:
		known.State = held
	}
	if known.Readers == nil {
		f.met = append(f.met, p.From)
	}
	known.Readers, known.Spans = p.Readers, spansOf(p)
	return nil
}

// takeWord deals with a file that has no links: a refusal of this device, or one of its own tickets.
func (f *folder) takeWord(ctx context.Context, name string, p stream.Parcel) error {
	if f.Files[name].State = foreign; p.Refusal == nil {
		return nil
	}
	if err := f.Heed(ctx, p.From, *p.Refusal); f.Standing(ctx) == nil {
		f.Refuse("%s, which is not from a device that may turn this one away: %v", f.pathOf(name), err)
		return nil
	}
	return errors.Join(f.Standing(ctx), safefile.Remove(f.pathOf(name)))
}

// tell leaves a device word of its refusal, once.
func (f *folder) tell(d stream.Device, refusal *stream.Refusal) {
	if slices.Contains(f.Told, d.Key) {
		return
	}
	f.Told = append(f.Told, d.Key)
	if _, err := seal(f.Device, f.path, stream.Parcel{Refusal: refusal}, []string{d.Recipient}); err != nil {
		f.Refuse("word for %s: %v", d.Key.Short(), err)
	}
}
