package consult

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// List returns the live consultations of the project, or of all, the latest first.
func (p Panel) List(ctx context.Context, allProjects bool) ([]session.Consultation, error) {
	return sit(ctx, p, func(s *sitting) ([]session.Consultation, error) {
		s.scope.AllProjects = allProjects
		all, err := s.store.Consultations(ctx, s.scope, time.Time{})
		live := []session.Consultation{}
		for _, c := range all {
			if !s.hasExpired(c) {
				live = append(live, c)
			}
		}
		return live, err
	})
}

// Show returns a live consultation, without waiting for an answer that is under way.
func (p Panel) Show(ctx context.Context, id string) (session.Consultation, error) {
	return sit(ctx, p, func(s *sitting) (session.Consultation, error) { return s.peek(ctx, id) })
}

// Ended is a consultation that is over.
type Ended struct {
	session.Consultation
	// Archived is false if the user's settings kept any of it out, as a pause does.
	Archived bool `json:"archived"`
}

// End moves a consultation to the archive, and returns its history.
func (p Panel) End(ctx context.Context, id string) (Ended, error) {
	return sit(ctx, p, func(s *sitting) (ended Ended, err error) {
		err = s.holding(ctx, id, func() (err error) {
			if ended.Consultation, err = s.live(ctx, id); err == nil {
				ended.Archived, err = s.archive(ctx, ended.Consultation)
			}
			return err
		})
		return ended, err
	})
}

// Sweep moves the expired consultations of every project to the archive.
func (p Panel) Sweep(ctx context.Context) error {
	_, err := sit(ctx, p, func(s *sitting) (bool, error) {
		idle, err := s.store.Consultations(ctx, store.Everywhere(), s.Now().Add(-s.settings.Consult.Idle()))
		for _, c := range idle {
			err = errors.Join(err, s.expire(ctx, c.ID))
		}
		return true, err
	})
	return err
}

// HasBeenUsed reports, at the cost of one stat, whether a sweep could find anything.
func HasBeenUsed(home config.Home) bool {
	_, err := os.Stat(home.Consulting())
	return err == nil
}

func (s *sitting) hasExpired(c session.Consultation) bool {
	return s.Now().Sub(c.Active) > s.settings.Consult.Idle()
}

// expire archives a consultation if it has expired. One that is being answered is not idle.
func (s *sitting) expire(ctx context.Context, id string) error {
	lock := s.lockOf(id)
	if free, err := lock.Try(); err != nil || !free {
		return err
	}
	err := s.inStoreToo(ctx, id, s.store.TryHold, func() error {
		c, err := store.OrZero(s.store.Consultation(ctx, store.Everywhere(), id))
		if err == nil && c.ID != "" && s.hasExpired(c) {
			_, err = s.archive(ctx, c)
		}
		return err
	})
	if errors.Is(err, store.ErrHeld) {
		err = nil
	}
	return errors.Join(err, s.release(ctx, id, lock))
}

// peek returns a consultation that has not expired.
func (s *sitting) peek(ctx context.Context, id string) (session.Consultation, error) {
	return s.find(ctx, id, func(c session.Consultation) error { return s.expire(ctx, c.ID) })
}

// live is peek for the holder of the consultation's lock.
func (s *sitting) live(ctx context.Context, id string) (session.Consultation, error) {
	return s.find(ctx, id, func(c session.Consultation) error {
		_, err := s.archive(ctx, c)
		return err
	})
}

func (s *sitting) find(ctx context.Context, id string, expire func(session.Consultation) error) (c session.Consultation, err error) {
	const anew = "ask without a session id to start a new one"
	if c, err = s.store.Consultation(ctx, s.scope, id); err == nil && s.hasExpired(c) {
		expired := fmt.Errorf("%w: session %s expired after %v of idleness; %s, or read it with: baton show %[2]s", ErrNoSession, id, s.settings.Consult.Idle(), anew)
		return session.Consultation{}, errors.Join(expired, expire(c))
	}
	if !errors.Is(err, store.ErrNotFound) {
		return c, err
	}
	archived, err := store.OrZero(s.store.Session(ctx, session.Consultation{ID: id}.Key()))
	switch {
	case err != nil:
		return c, err
	case archived.Row != 0 && s.scope.Covers(session.Place{Project: archived.Project, Audience: archived.Audience}):
		return c, fmt.Errorf("%w: session %s has ended or expired; %s, or read it with: baton show %[2]s", ErrNoSession, id, anew)
	}
	return c, fmt.Errorf("%w: this project has no session %.80q; %s, or see: baton consult list", ErrNoSession, id, anew)
}

func (s *sitting) lockOf(id string) safefile.Lock {
	return safefile.LockAt(filepath.Join(s.Env.Home.Consulting(), session.Hash(id)+".lock"))
}

// holding runs work while no other call, of any process, is at the consultation.
func (s *sitting) holding(ctx context.Context, id string, work func() error) error {
	lock := s.lockOf(id)
	if err := lock.Wait(ctx); err != nil {
		return err
	}
	return errors.Join(s.inStoreToo(ctx, id, s.store.Hold, work), s.release(ctx, id, lock))
}

// inStoreToo runs work with the consultation's lock in the store, which keeps other machines out.
func (s *sitting) inStoreToo(ctx context.Context, id string, hold func(context.Context, string) (*store.Store, error), work func() error) error {
	held, err := hold(ctx, "consultation "+id)
	if err != nil {
		return err
	}
	defer func(plain *store.Store) { s.store = plain }(s.store)
	s.store = held
	return errors.Join(work(), held.Close())
}

// release also removes the lock of a consultation that is no more, which nobody can add to.
func (s *sitting) release(ctx context.Context, id string, lock safefile.Lock) error {
	_, missing := s.store.Consultation(ctx, store.Everywhere(), id)
	err := lock.Close()
	if errors.Is(missing, store.ErrNotFound) {
		_ = os.Remove(lock.Path()) // Windows keeps it while another call waits
	}
	return err
}

// archive stores before it deletes. Events are stored once, so a crash in between costs nothing.
func (s *sitting) archive(ctx context.Context, c session.Consultation) (whole bool, err error) {
	part := &agent.Part{Session: session.Session{Key: c.Key(), Scripted: true}}
	for i, t := range c.Turns {
		id := c.ID + "-" + strconv.Itoa(i+1)
		part.Events = append(part.Events,
			session.Event{ID: id + "q", Time: t.Time, Place: c.Place, Kind: session.Prompt, Origin: t.Origin, Text: t.Asked()},
			session.Event{ID: id + "a", Time: t.Time, Place: c.Place, Kind: session.Reply, Origin: session.FromAssistant, Author: t.Role, Text: t.Response})
	}
	if whole, err = s.Archive(ctx, part); err != nil {
		return false, fmt.Errorf("archive session %s: %w", c.ID, err)
	}
	return whole, s.store.Update(ctx, func(tx *store.Tx) error { return tx.DeleteConsultation(ctx, c.ID) })
}
