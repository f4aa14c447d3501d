// Package check finds damage in the store and in the files beside it, and mends what can be.
//
// [Examine] only reads, from one instant of the store, and so is safe while hooks run. It makes again
// all that is derived, and compares. [Repairer.Do] mends; [Repairer.Restore] puts a backup in the store's place.
package check

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/forget"
	"github.com/baton/baton/internal/store"
)

// Part says what sort of thing is damaged.
type Part string

// The parts.
const (
	Database  Part = "database"
	Archive   Part = "archive"
	Index     Part = "index"
	Digest    Part = "digest"
	Snapshot  Part = "snapshot"
	Episode   Part = "episode"
	Vector    Part = "vector"
	Memory    Part = "memory"
	Rows      Part = "rows"
	Sync      Part = "sync"
	Tombstone Part = "tombstone"
	Copy      Part = "copy"
	Spool     Part = "spool"
)

// Problem is one piece of damage.
type Problem struct {
	Part Part `json:"part"`
	// Ref is a REF, an id or a path.
	Ref  string `json:"ref,omitempty"`
	What string `json:"what"`
	// Outcome says what a repair made of it.
	Outcome string `json:"outcome,omitempty"`

	mend mend
}

// mend mends a problem in a transaction of its own.
type mend func(context.Context, *repair, *store.Tx) (outcome, error)

type outcome struct {
	text string
	lost bool
}

// Report is the result of a check.
type Report struct {
	// OK is set if nothing is damaged, and a repair has lost nothing.
	OK bool `json:"ok"`
	// Sessions and Events count what was read.
	Sessions int `json:"sessions"`
	Events   int `json:"events"`
	// Problems is the damage that there now is.
	Problems []Problem `json:"problems"`
	// Repaired is what a repair has made whole, and Lost what it could only clear away.
	Repaired []Problem `json:"repaired"`
	Lost     []Problem `json:"lost"`
	// Kept is the path of the store as it was before a repair.
	Kept string `json:"kept,omitempty"`
	// Gone counts the events that the archive is known to be without, which is no damage.
	Gone store.Gone `json:"gone"`
}

// examination is one pass over a home.
type examination struct {
	store.Reader
	Report
	home config.Home
	// copied is the home's copy of the tombstones.
	copied forget.Copy
}

func (x *examination) found(part Part, ref, what string, mend mend) {
	x.Problems = append(x.Problems, Problem{Part: part, Ref: ref, What: what, mend: mend})
}

// Examine looks for damage. It changes nothing, but that it migrates an older store.
func Examine(ctx context.Context, env config.Env) (Report, error) {
	x := &examination{Report: Report{Problems: []Problem{}, Repaired: []Problem{}, Lost: []Problem{}}, home: env.Home}
	err := x.store(ctx, env)
	if damage, ok := errors.AsType[store.Damage](err); ok {
		// Whatever else seems wrong in the tables follows from this.
		x.Problems, err = []Problem{{Part: Database, What: damage.What}}, nil
		if env.DatabaseURL() == "" {
			x.Problems[0].Ref = env.Home.Database()
		}
	}
	if err == nil {
		err = x.files()
	}
	x.OK = len(x.Problems) == 0
	return x.Report, err
}

func (x *examination) store(ctx context.Context, env config.Env) error {
	if err := emptied(env); err != nil {
		return err
	}
	// An erasure writes its files before and after the store, so what they say first still holds in the view.
	var err error
	if x.copied, err = forget.ReadCopy(x.home); errors.Is(err, forget.ErrBadCopy) {
		x.found(Tombstone, x.home.Forgotten(), err.Error(), func(ctx context.Context, _ *repair, tx *store.Tx) (outcome, error) {
			return outcome{text: "written anew from the store"}, errors.Join(os.Remove(x.home.Forgotten()), forget.SaveCopy(ctx, tx.Reader, x.home, true))
		})
	} else if err != nil {
		return err
	}
	s, err := store.OpenPatiently(ctx, env)
	if err != nil {
		return err
	}
	return errors.Join(s.View(ctx, func(r store.Reader) error {
		x.Reader = r
		// Problems are mended in this order.
		for _, step := range []func(context.Context) error{r.VerifyFully, x.badTombstones, x.strays, x.badRows, x.sessions, x.vectors, x.chains} {
			if err := step(ctx); err != nil {
				return err
			}
		}
		if x.Report.Gone, err = r.Gone(ctx, store.Everywhere()); err != nil {
			return err
		}
		return x.tombstones(ctx)
	}), s.Close())
}

// emptied finds a file that SQLite would take for a new store, in a home that has had a history.
func emptied(env config.Env) error {
	copies, _ := os.ReadDir(env.Home.Handoffs()) // most homes with no store have none
	if info, err := os.Stat(env.Home.Database()); env.DatabaseURL() != "" || len(copies) == 0 || err == nil && info.Size() > 0 {
		return nil
	}
	return store.Damage{What: "it is missing or empty, though handoffs have been saved from it"}
}

func (x *examination) badTombstones(ctx context.Context) error {
	bad, err := x.BadTombstones(ctx)
	for _, t := range bad {
		x.found(Tombstone, "", "that of a secret cannot be read", func(ctx context.Context, _ *repair, tx *store.Tx) (outcome, error) {
			if x.copied == nil {
				return outcome{"removed, so an import may bring the secret back; forget it again", true}, tx.RemoveTombstone(ctx, t)
			}
			return outcome{text: "taken from " + x.home.Forgotten()}, errors.Join(tx.RemoveTombstone(ctx, t), x.copied.Reinstate(ctx, tx, x.home, false))
		})
	}
	return err
}

func (x *examination) tombstones(ctx context.Context) error {
	lacking, err := x.copied.Lacking(ctx, x.Reader)
	if len(lacking) > 0 {
		x.found(Tombstone, "", fmt.Sprintf("the store lacks %d of those in %s, so it may hold what was forgotten", len(lacking), x.home.Forgotten()),
			func(ctx context.Context, _ *repair, tx *store.Tx) (outcome, error) {
				return outcome{text: "stored again, and what they name is erased"}, x.copied.Reinstate(ctx, tx, x.home, true)
			})
	}
	return err
}
