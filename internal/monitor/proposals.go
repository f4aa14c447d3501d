package monitor

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/memory"
	"github.com/baton/baton/internal/notes"
	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

const approved session.Section = "Approved Memories"

func (f folder) memories(workspace string) notes.File {
	return notes.File{
		Path: filepath.Join(workspace, "MEMORY.md"), Ledger: filepath.Join(f.ledgers(), "memory-"+session.Hash(workspace)+".json"),
		Title: "# Memory", Sections: []session.Section{approved},
	}
}

// propose offers what the owner has said that is meant to last, and returns how many such proposals wait for review.
func (k keeper) propose(ctx context.Context, s subject) (waiting int, err error) {
	era, err := k.store.Era(ctx)
	if err != nil {
		return 0, err
	}
	var ids []string
	err = k.store.UpdateSince(ctx, era, func(tx *store.Tx) error {
		for _, m := range k.profile(s).lasting() {
			m.Audience = session.OwnerOnly
			switch outcome, err := memory.Propose(ctx, tx, m, time.Now()); {
			case errors.Is(err, memory.ErrDeclined), errors.Is(err, memory.ErrUnfit):
			case err != nil:
				return err
			// One that a person promoted for other sessions came with no warning of who reads the file.
			case outcome.Status == session.Proposed:
				ids, waiting = append(ids, outcome.ID), waiting+1
			}
		}
		return nil
	})
	if err != nil || len(ids) == 0 {
		return 0, err
	}
	return waiting, k.writing(ctx, func() error {
		p := k.profile(s)
		p.Proposals = slices.Compact(slices.Sorted(slices.Values(append(p.Proposals, ids...))))
		return k.saveProfile(p)
	})
}

// lasting returns the latest few, since each proposal costs a person's attention.
func (p *profile) lasting() (found []session.Memory) {
	const most = 12
	for _, said := range p.Stated {
		if said.Signs > 2 || memory.IsLasting(said.Text) || said.Signs == 2 && prose.Words(said.Text).StartsWith("my", "i am", "i'm", "i live", "i work") {
			found = append(found, session.Memory{Text: prose.Stop(prose.Capital(said.Text)), Author: "the user", Sources: []session.Source{{Key: said.Session, Events: []string{said.Event}}}})
		}
	}
	for _, item := range p.Written {
		if item.Origin == session.FromOwner && (item.Section == details || item.Section == preferences) {
			found = append(found, session.Memory{Text: item.Text, Author: "the monitor's model", Sources: []session.Source{{Key: *item.From, Events: item.Events}}})
		}
	}
	return latest(found, most)
}

// Caution says who will see a proposal once it is promoted, if it is one for an assistant's MEMORY.md.
func Caution(home config.Home, id string) string {
	f := folderOf(home)
	for _, p := range f.profilesFrom(ownerPrefix) {
		if slices.Contains(p.Proposals, id) {
			return fmt.Sprintf("warning: as a promoted memory this goes into %s. %s loads that file in every direct chat, whoever is writing, and in some versions "+
				"in groups too, so all those people may see it. baton reject %s takes it out again.", f.memories(p.Workspace).Path, p.Agent, id)
		}
	}
	return ""
}

// Publish makes each workspace's MEMORY.md hold those of its proposals that are promoted, and no others of baton's.
func Publish(ctx context.Context, env config.Env) error {
	f := folderOf(env.Home)
	if !slices.ContainsFunc(f.profilesFrom(ownerPrefix), func(p *profile) bool { return len(p.Proposals) > 0 }) {
		return nil
	}
	s, err := store.OpenReadOnly(ctx, env)
	if err != nil {
		return err
	}
	return errors.Join(f.writing(ctx, func() error { return f.publish(ctx, s.Reader) }), s.Close())
}

func (f folder) publish(ctx context.Context, r store.Reader) error {
	inForce, err := memory.InForce(ctx, r, store.Everywhere())
	if err != nil {
		return err
	}
	for _, p := range f.profilesFrom(ownerPrefix) {
		var lines sheet
		for _, m := range slices.Backward(inForce) {
			if slices.Contains(p.Proposals, m.ID) {
				lines.add(approved, 0, m.ID, m.Text)
			}
		}
		file := f.memories(p.Workspace)
		if _, missing := os.Stat(file.Ledger); missing == nil || len(lines) > 0 {
			// A person has approved each line, so none is left out for room.
			_, failure := file.Revise(math.MaxInt32/2, func([]session.Item) []session.Item { return lines })
			err = errors.Join(err, failure)
		}
	}
	return err
}
