// Package retention keeps the store within the age and size that the user has set. It takes the events of
// the oldest sessions out of the archive, and keeps what has been written of them. That is no erasure: it
// makes no tombstone, and no other device hears of it.
//
// [Keeper.Due] says whether to run [Keeper.Do], whose caller must hold the worker's lock.
package retention

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// familiesPerCommit bounds how long one transaction is. Each reads the whole index once.
const familiesPerCommit = 256

// Keeper applies the settings to a home's store.
type Keeper struct {
	Home     config.Home
	Settings config.RetentionSettings
	Now      time.Time
}

// Result is what a run did, or would do.
type Result struct {
	Sessions []Expiry `json:"sessions"`
	// Before and After are the store's sizes in bytes. A preview has no After.
	Before int64 `json:"bytes_before"`
	After  int64 `json:"bytes_after,omitempty"`
	// OverCap is set if what must be kept takes more than the cap.
	OverCap bool `json:"over_cap"`
}

// Expiry is a session whose events go.
type Expiry struct {
	session.Key
	Ref   string    `json:"ref"`
	Ended time.Time `json:"ended,omitzero"`
}

func (r *Result) add(sessions ...store.Record) {
	for _, s := range sessions {
		r.Sessions = append(r.Sessions, Expiry{s.Key, s.Ref(), s.Ended})
	}
}

// run is what is remembered of the last run that got to its end.
type run struct {
	Time     time.Time
	Settings config.RetentionSettings
	Size     int64
	// Failure is set instead by a run that did not.
	Failure string
}

func (k Keeper) lastRun() (last run) {
	data, _ := safefile.Read(k.Home.Retention())
	_ = json.Unmarshal(data, &last) // without it, a run is due
	return last
}

// Due reports whether a store of some size is to be looked at: once a day, after a change of the settings,
// and when it passes the cap. One that could not be brought under the cap must first grow by a twentieth.
func (k Keeper) Due(size int64) bool {
	last := k.lastRun()
	grown := k.Settings.Excess(size) > 0 && (k.Settings.Excess(last.Size) == 0 || size > last.Size+last.Size/20)
	return k.Settings.On() && (last.Settings != k.Settings || k.Now.Sub(last.Time).Abs() > 24*time.Hour || grown)
}

// Preview returns what [Keeper.Do] would begin with. For the cap that is an estimate, which it goes on from by measuring.
func (k Keeper) Preview(ctx context.Context, r store.Reader) (result Result, err error) {
	result.Sessions = []Expiry{}
	c, err := candidatesIn(ctx, r)
	if err == nil {
		result.Before, err = r.Size(ctx)
	}
	if err != nil {
		return result, err
	}
	old := c.outlived(k)
	for _, f := range slices.Concat(old, c.enough(k, result.Before-c.share(old, result.Before))) {
		result.add(f.sessions...)
	}
	return result, nil
}

// Do removes what is too old, then the oldest of the rest until the store is under its cap, and shrinks it.
func (k Keeper) Do(ctx context.Context, s *store.Store) (Result, error) {
	result, err := k.do(ctx, s)
	done := run{Time: k.Now, Settings: k.Settings, Size: result.After}
	if err != nil {
		done = run{Failure: ingest.Clean(err.Error())}
	}
	data, _ := json.Marshal(done) // our own types always encode
	return result, cmp.Or(err, safefile.Write(k.Home.Retention(), data))
}

func (k Keeper) do(ctx context.Context, s *store.Store) (result Result, err error) {
	result.Sessions = []Expiry{}
	interrupted := k.lastRun().Time.IsZero()
	c, err := candidatesIn(ctx, s.Reader)
	if err == nil {
		result.Before, err = s.Size(ctx)
	}
	if err != nil {
		return result, err
	}
	result.After = result.Before
	doomed := c.outlived(k)
	// Space that is free already, as after an erasure, is given back before anything goes for the cap.
	for more := len(doomed) > 0 || interrupted || k.Settings.Excess(result.Before) > 0; more; more = len(doomed) > 0 {
		if err := errors.Join(safefile.Remove(k.Home.Retention()), expire(ctx, s, doomed, &result)); err != nil {
			return result, err
		}
		if result.After, err = s.Shrink(ctx); err != nil {
			return result, err
		}
		doomed = c.enough(k, result.After)
	}
	result.OverCap = k.Settings.Excess(result.After) > 0
	return result, nil
}

func expire(ctx context.Context, s *store.Store, doomed []family, result *Result) error {
	for chunk := range slices.Chunk(doomed, familiesPerCommit) {
		var done []store.Record
		if err := s.Update(ctx, func(tx *store.Tx) error {
			er, err := tx.Eraser(ctx)
			for i := 0; i < len(chunk) && err == nil; i++ {
				var expired []store.Record
				expired, err = ingest.Expire(ctx, er, chunk[i].sessions)
				done = append(done, expired...)
			}
			if err != nil {
				return err
			}
			return er.Unindex(ctx)
		}); err != nil {
			return err
		}
		result.add(done...)
	}
	return nil
}

// Status is what the user is told of retention.
type Status struct {
	config.RetentionSettings
	store.Gone
	// OverCap is set if the last run could not bring the store under its cap.
	OverCap bool `json:"over_cap"`
	// Failure says why the last run stopped, if it did.
	Failure string `json:"failure,omitempty"`
}

// StatusOf returns the settings, and what is gone from a scope.
func (k Keeper) StatusOf(ctx context.Context, r store.Reader, scope store.Scope) (s Status, err error) {
	last := k.lastRun()
	s = Status{RetentionSettings: k.Settings, OverCap: last.Settings == k.Settings && k.Settings.Excess(last.Size) > 0}
	if k.Settings.On() {
		s.Failure = last.Failure
	}
	s.Gone, err = r.Gone(ctx, scope)
	return s, err
}
