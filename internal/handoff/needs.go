package handoff

import (
	"context"
	"time"

	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// Needs returns the sessions that the lines of the current handoffs cite. Those are the
// handoffs of each project's or conversation's latest work, and of every branch that its repository still has.
func Needs(ctx context.Context, r store.Reader) (map[session.Key]bool, error) {
	places, err := r.Places(ctx, store.Everywhere())
	needed, met := map[session.Key]bool{}, map[string]bool{}
	for _, place := range places {
		d, err := deskAt(ctx, r, place)
		if err != nil {
			return nil, err
		}
		if met[place.Project] && (!d.Project.IsRepo() || d.Project.BranchTip(place.Branch) == "") {
			continue
		}
		met[place.Project] = true
		s, found, err := d.state(ctx, place.Branch, time.Time{}, branchWorks)
		if err != nil {
			return nil, err
		}
		needed[s.lead.Key] = found
		for _, item := range s.lead.Items {
			if item.From != nil {
				needed[*item.From] = true
			}
		}
	}
	return needed, err
}
