package replica

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/replica/stream"
	"github.com/baton/baton/internal/store"
)

// Status is how a device stands with the others.
type Status struct {
	Devices []DeviceStatus `json:"devices"`
	Ways    []WayStatus    `json:"ways"`
	// Waiting names the inviter that has yet to admit this device.
	Waiting string `json:"waiting_for,omitempty"`
	// TurnedAway says why this device has been refused for good.
	TurnedAway string `json:"turned_away,omitempty"`
}

// PairedWith reports whether a device is one of the others, as far as this one has heard.
func (s Status) PairedWith(key stream.Key) bool {
	return s.Waiting == "" && s.TurnedAway == "" && slices.ContainsFunc(s.Devices, func(d DeviceStatus) bool { return d.ID == key.Short() && !d.Revoked })
}

// DeviceStatus is one device's line.
type DeviceStatus struct {
	Name    string `json:"name"`
	ID      string `json:"id"`
	Self    bool   `json:"self"`
	Revoked bool   `json:"revoked"`
	// Projects are those that it is limited to, by name where that is known here.
	Projects []string `json:"projects"`
	// LastContact is when it was last spoken to, or a new file of its was read.
	LastContact time.Time `json:"last_contact,omitzero"`
}

// WayStatus says how the last attempt at a way went.
type WayStatus struct {
	Way
	LastSync time.Time `json:"last_sync,omitzero"`
	Problem  string    `json:"problem,omitempty"`
	// Revision is the replica's at the last sync.
	Revision int64 `json:"revision,omitempty"`
}

// WayStatusOf returns what has been noted of a way.
func WayStatusOf(ctx context.Context, reader store.Reader, w Way) (status WayStatus, err error) {
	err = reader.Fact(ctx, w.String(), &status)
	status.Way = w
	return status, err
}

// Tried notes how an attempt at a way has gone.
func (r *Replica) Tried(ctx context.Context, w Way, failure error) error {
	revision, revisionErr := r.Revision(ctx)
	status, err := WayStatusOf(ctx, r.Store.Reader, w)
	if err = errors.Join(revisionErr, err); err != nil {
		return err
	}
	if failure != nil {
		status.Problem = cleanLine(failure.Error())
	} else {
		status.Problem, status.LastSync, status.Revision = "", time.Now().UTC(), revision
	}
	return r.Store.Update(ctx, func(tx *store.Tx) error { return tx.SaveFact(ctx, w.String(), status) })
}

// StatusOf reads a home's status, and changes nothing.
func StatusOf(ctx context.Context, reader store.Reader, home config.Home) (Status, error) {
	status := Status{Devices: []DeviceStatus{}, Ways: []WayStatus{}}
	d, err := LoadDevice(home)
	if err != nil {
		return status, err
	}
	contacts := map[stream.Key]time.Time{}
	roster, err := d.roster(ctx, reader)
	if err = errors.Join(err, reader.Fact(ctx, contactsFact, &contacts)); err != nil {
		return status, err
	}
	for _, m := range roster.Members() {
		line := DeviceStatus{Name: m.Name, ID: m.Key.Short(), Self: m.Key == d.Key(), Revoked: !m.Active(), Projects: []string{}, LastContact: contacts[m.Key]}
		for _, key := range m.Limit {
			if name, _ := reader.ProjectName(ctx, key); name != "" { // the key will do
				key = name
			}
			line.Projects = append(line.Projects, cleanLine(key))
		}
		line.Projects = union(line.Projects, nil)
		status.Devices = append(status.Devices, line)
	}
	for _, w := range d.Ways {
		line, wayErr := WayStatusOf(ctx, reader, w)
		status.Ways, err = append(status.Ways, line), errors.Join(err, wayErr)
	}
	if refusal := standing(ctx, reader); refusal != nil {
		status.TurnedAway = refusal.Error()
	} else if claim := d.pendingClaim(roster); claim != nil {
		status.Waiting = roster.Name(claim.Inviter)
	}
	return status, err
}
