package replica

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/replica/stream"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// ErrNotJoined is returned for a device that has no hub.
var ErrNotJoined = errors.New("this device has joined no hub; start with: baton join URL")

// Membership is the content of [config.Home.Joined]: how this device reaches its hub.
type Membership struct {
	URL   string `json:"url"`
	Token string `json:"token"`
	// CA holds, as PEM, the only authorities that may vouch for the hub. Without it the system's do.
	CA string `json:"ca,omitempty"`
}

// Joined reports whether a home has a hub. It costs one stat.
func Joined(home config.Home) bool { return safefile.Exists(home.Joined()) }

// LoadMembership reads a home's, or returns [ErrNotJoined].
func LoadMembership(home config.Home) (m Membership, err error) {
	data, err := safefile.Read(home.Joined())
	if err != nil || data == nil {
		return m, cmp.Or(err, ErrNotJoined)
	}
	if err := json.Unmarshal(data, &m); err != nil || m.URL == "" || m.Token == "" {
		return m, fmt.Errorf("%s is damaged; join again with: baton join URL", home.Joined())
	}
	return m, nil
}

// Sharing is the user's choice for one project. Memories and reviewed snapshots go unless it is dropped.
type Sharing struct {
	Key         string `json:"key"`
	Name        string `json:"name"`
	Snapshots   bool   `json:"snapshots"`
	Transcripts bool   `json:"transcripts"`
	// Dropped is set once nothing goes but erasures, and nothing comes.
	Dropped bool `json:"dropped,omitempty"`
}

// SharedProject is how one project stands with the hub.
type SharedProject struct {
	Sharing
	// Right is the member's as the hub last gave it.
	Right session.Right `json:"right"`
	// Refused holds the hub's latest refusals since that right changed.
	Refused []string `json:"refused"`
}

// progress adds how far each side has got.
type progress struct {
	SharedProject
	stream.Marks
	// Sent is the number of the last link for the hub that it has answered for.
	Sent int64 `json:"sent"`
}

// Contact says how the last attempts at the hub went.
type Contact struct {
	// Member is the name that goes with the token.
	Member   string    `json:"member"`
	LastSync time.Time `json:"last_sync,omitzero"`
	// Problem is the last failure, and FailingSince the time of the first since a sync last worked.
	Problem      string    `json:"problem,omitempty"`
	FailingSince time.Time `json:"failing_since,omitzero"`
}

// teamState is kept in the store, so that a choice and what is published under it change together.
type teamState struct {
	Contact
	// Projects is nil unless the device has joined.
	Projects map[string]*progress `json:"projects"`
}

func teamOf(ctx context.Context, reader store.Reader) (state teamState, err error) {
	return state, reader.Fact(ctx, store.TeamFact, &state)
}

// changeTeam edits the state of a device that has joined.
func changeTeam(ctx context.Context, tx *store.Tx, change func(*teamState) error) error {
	state, err := teamOf(ctx, tx.Reader)
	if err != nil || state.Projects == nil {
		return cmp.Or(err, ErrNotJoined)
	}
	if err := change(&state); err != nil {
		return err
	}
	return tx.SaveFact(ctx, store.TeamFact, state)
}

// JoinTeam makes a hub this device's, or gives it a new token or address for the one that it has.
func (r *Replica) JoinTeam(ctx context.Context, m Membership, member string) error {
	err := r.Store.Update(ctx, func(tx *store.Tx) error {
		if hub, err := isHub(ctx, tx.Reader); err != nil || hub || tx.Shared() {
			return cmp.Or(err, errors.New("this store is a hub's, and a hub joins no other"))
		}
		state, err := teamOf(ctx, tx.Reader)
		if state.Contact = (Contact{Member: member}); state.Projects == nil {
			state.Projects = map[string]*progress{}
		}
		return errors.Join(err, tx.SaveFact(ctx, store.TeamFact, state))
	})
	data, _ := json.MarshalIndent(m, "", "  ") // our own types always encode
	if err != nil {
		return err
	}
	return safefile.WriteDurably(r.env.Home.Joined(), data, safefile.FileMode)
}

// Share records the user's choice for some projects, and has the next sync look at everything again.
func (r *Replica) Share(ctx context.Context, choices ...Sharing) error {
	return r.Store.Update(ctx, func(tx *store.Tx) error {
		return changeTeam(ctx, tx, func(state *teamState) (err error) {
			for _, choice := range choices {
				p, known := state.Projects[choice.Key]
				if !known {
					p = &progress{}
					state.Projects[choice.Key] = p
				}
				// What was made ready under a wider choice, or for another hub, must not go under this one.
				// A strike quotes its line. Those that have gone are kept, since a later ruling follows on from them.
				if !known || p.Snapshots && !choice.Snapshots || p.Transcripts && !choice.Transcripts {
					queue := store.ToHub.Stream(choice.Key)
					err = errors.Join(err, tx.OutdateSessions(ctx, queue), tx.OutdateStrikes(ctx, queue, p.Sent))
				}
				if p.Dropped && !choice.Dropped {
					p.Sent = 0 // records were passed over meanwhile
				}
				p.Sharing = choice
			}
			if len(state.Projects) > stream.MostProjects {
				return fmt.Errorf("a device can share at most %d projects", stream.MostProjects)
			}
			return errors.Join(err, tx.TouchAll(ctx))
		})
	})
}

// LeaveTeam deletes the token. What has arrived stays, and so do the records, which tell it from the user's own if they join again.
func (r *Replica) LeaveTeam(ctx context.Context) error {
	err := r.Store.Update(ctx, func(tx *store.Tx) error { return tx.RemoveFact(ctx, store.TeamFact) })
	return errors.Join(err, safefile.Remove(r.env.Home.Joined()), removeNotices(r.env.Home))
}

// TeamStatus is how a device stands with its hub.
type TeamStatus struct {
	URL string `json:"url"`
	Contact
	Projects []ProjectStatus `json:"projects"`
}

// ProjectStatus is one project's line. A dropped one has a line only while it has something to erase.
type ProjectStatus struct {
	SharedProject
	// Waiting is set if there is something that the hub has yet to be given.
	Waiting bool `json:"waiting"`
}

// TeamStatusOf reads a home's status, and changes nothing.
func TeamStatusOf(ctx context.Context, reader store.Reader, home config.Home) (TeamStatus, error) {
	status := TeamStatus{Projects: []ProjectStatus{}}
	m, err := LoadMembership(home)
	if err != nil {
		return status, err
	}
	state, err := teamOf(ctx, reader)
	if err == nil && state.Projects == nil {
		err = fmt.Errorf("the store does not know which projects are shared with %s; join again with: baton join %[1]s", m.URL)
	}
	status.URL, status.Contact = m.URL, state.Contact
	for _, p := range slices.SortedFunc(maps.Values(state.Projects), func(a, b *progress) int { return cmp.Compare(a.Name, b.Name) }) {
		waiting, waitingErr := p.hasNews(ctx, reader)
		if err = errors.Join(err, waitingErr); waiting || !p.Dropped {
			p.Refused = append([]string{}, p.Refused...)
			status.Projects = append(status.Projects, ProjectStatus{p.SharedProject, waiting})
		}
	}
	return status, err
}
