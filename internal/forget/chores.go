package forget

import (
	"encoding/json"
	"errors"
	"os"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// chores say which files are still to be cleared. They are the content of [config.Home.Erasing].
type chores struct {
	Projects []string      `json:"projects"`
	Gone     []session.Key `json:"gone"`
	Changed  []session.Key `json:"changed"`
}

func readChores(home config.Home) (c chores, err error) {
	data, err := safefile.Read(home.Erasing())
	if err != nil || len(data) == 0 {
		return c, err
	}
	if json.Unmarshal(data, &c) != nil {
		return c, store.Damage{What: home.Erasing() + " cannot be read"}
	}
	return c, nil
}

// ChoresAreDamaged reports whether a pending erasure no longer knows which files it has to clear, and so cannot end.
func ChoresAreDamaged(home config.Home) bool {
	_, err := readChores(home)
	return errors.Is(err, store.ErrDamaged)
}

// DropChores lets such an erasure end. It removes every saved handoff, but cannot tell whose live notes were to go.
func DropChores(home config.Home) error {
	return errors.Join(os.RemoveAll(home.Handoffs()), safefile.WriteDurably(home.Erasing(), nil, safefile.FileMode))
}

func (c chores) and(more chores) chores {
	return chores{append(c.Projects, more.Projects...), append(c.Gone, more.Gone...), append(c.Changed, more.Changed...)}
}

// addTo records the chores beside those of any earlier erasure.
func (c chores) addTo(home config.Home) error {
	all, err := readChores(home)
	if err != nil {
		return err
	}
	data, err := json.Marshal(all.and(c))
	if err != nil {
		return err
	}
	return safefile.WriteDurably(home.Erasing(), data, safefile.FileMode)
}
