package memory

import (
	"context"
	"time"

	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// Docket is what waits for a person.
type Docket struct {
	Proposals []Case `json:"proposals"`
	// Hidden holds the lines that an agent was told are wrong.
	Hidden []session.Strike `json:"hidden"`
	// Conflicts holds the memories that were edited on two devices at once.
	Conflicts []Conflict `json:"conflicts"`
}

// DocketOf returns that of a scope.
func DocketOf(ctx context.Context, r store.Reader, scope store.Scope, now time.Time) (d Docket, err error) {
	if d.Proposals, err = Waiting(ctx, r, scope, now); err != nil {
		return d, err
	}
	if d.Hidden, err = Strikes(ctx, r, scope, session.Hidden); err != nil {
		return d, err
	}
	d.Conflicts, err = Conflicts(ctx, r, scope)
	return d, err
}

// Size returns how many rulings it asks for.
func (d Docket) Size() int { return len(d.Proposals) + len(d.Hidden) + len(d.Conflicts) }
