package notes

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/digest"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/model"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// update is one rewriting of a session's notes.
type update struct {
	env      config.Env
	settings config.Settings
	key      session.Key
	era      []byte
	book     *book

	record  store.Record
	reached progress
}

// reading holds the store open for no longer than read takes, since a reader keeps an erasure from finishing.
func (u *update) reading(ctx context.Context, read func(context.Context, store.Reader) error) error {
	s, err := store.OpenReadOnly(ctx, u.env)
	if err != nil {
		return err
	}
	return errors.Join(s.View(ctx, func(r store.Reader) error { return read(ctx, r) }), s.Close())
}

// measure counts what has come since the last update.
func (u *update) measure(ctx context.Context, r store.Reader) (err error) {
	if u.record, err = store.OrZero(r.Session(ctx, u.key)); err != nil {
		return err
	}
	u.reached = u.book.base.Read
	from := u.reached.Seq + 1
	u.reached.Seq = u.record.LastSeq
	return store.Despite(r.Events(ctx, store.Everywhere(), u.record, from, u.record.LastSeq, func(e session.Event) error {
		u.reached.add(e)
		return nil
	}))
}

func (u *update) isDue() bool {
	return u.settings.Notes.Enabled && u.reached.isDue(u.book.base.Read, u.settings.Notes)
}

func (u *update) run(ctx context.Context, when When) error {
	var out digest.Outline
	var spoken bool
	scribe, unusable := u.scribe()
	err := u.reading(ctx, func(ctx context.Context, r store.Reader) (err error) {
		if err = u.measure(ctx, r); err != nil {
			return err
		}
		if out, spoken, err = ingest.Stored(r, store.Everywhere()).Outline(ctx, u.key); err != nil || scribe == nil {
			return err
		}
		return scribe.gather(ctx, r, u.record, out.Orders)
	})
	switch {
	case err != nil, when == IfDue && !u.isDue():
		return err
	case when == Now && !spoken:
		return fmt.Errorf("nothing has been said in session %s yet", u.key.Ref())
	}
	d := draft{revision: revision{Time: time.Now().UTC(), Writer: digest.Version, Read: u.reached}, byRules: byRules(out)}
	if unusable != nil {
		d.Warning = "the rules wrote the last update, since " + ingest.Clean(unusable.Error())
	} else if scribe != nil {
		failure := scribe.write(ctx, u.settings.Notes.MaxBytes)
		err = u.reading(ctx, func(ctx context.Context, r store.Reader) (err error) {
			scribe.items, err = ingest.Unstruck(ctx, r, out.Whole, scribe.items)
			return err
		})
		scribe.complete(&d, failure)
	}
	if err != nil {
		return err
	}
	return u.save(ctx, d)
}

// scribe returns nil if no model is to write the notes.
func (u *update) scribe() (*scribe, error) {
	if !u.settings.Notes.UseModel {
		return nil, nil
	}
	client, err := model.Chosen(u.env, u.settings.Model)
	if client == nil {
		return nil, err
	}
	return &scribe{client: client, items: u.book.modelsItems(), read: u.book.base.ModelRead, persons: u.book.personsItems()}, nil
}

func (u *update) save(ctx context.Context, d draft) error {
	return writing(ctx, u.env.Home, func() error {
		if era, err := safefile.Read(eraPath(u.env.Home)); err != nil {
			return err
		} else if !bytes.Equal(era, u.era) {
			return errErased
		}
		// The page is read again, for what a person has done to it meanwhile.
		return edit(u.book.file, func(b *book) bool {
			b.revise(d, u.settings.Notes.MaxBytes)
			return true
		})
	})
}
