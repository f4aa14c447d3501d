// Package handoff composes what a session is told from the snapshots of the
// sessions before it, and checks that against the repository as it is now.
// [Open] gives a [Desk] for a folder, and [Desk.Branch] its handoff.
package handoff

import (
	"context"
	"fmt"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// Desk has all that handoffs are written from.
type Desk struct {
	View    *ingest.View
	Project project.Project
	Home    config.Home
	// Dir is the folder that the session starts in.
	Dir string
	// Now is what ages are counted from.
	Now time.Time
	// Until is when to stop asking git.
	Until time.Time
	// Self is the session being told, which is left out.
	Self session.Key
	// Arrived names the memories and sessions that other devices have sent since it was last told.
	Arrived []string

	// recent remembers the last lines of the index.
	recent []session.IndexLine
	// saving is set while a handoff is composed that is to be saved.
	saving *saved
	// clerk is set while sessions are closed.
	clerk *clerk
	// chat is set for a conversation. said has its works, if they are not to be read through the view's scope.
	chat *Conversation
	said []session.Work
}

// Open returns the desk for a folder, with the tails of its transcripts read.
func Open(ctx context.Context, r store.Reader, p project.Project, peek ingest.Peek) (*Desk, error) {
	d, err := deskOf(ctx, r, p, peek)
	if err != nil {
		return nil, err
	}
	// The last fifth of the time is kept for git.
	peek.Until = peek.Until.Add(-time.Until(peek.Until) / 5)
	return d, d.View.Peek(ctx, peek)
}

// deskOf returns the desk for a folder, over just what is stored.
func deskOf(ctx context.Context, r store.Reader, p project.Project, peek ingest.Peek) (*Desk, error) {
	scope, err := r.ScopeOf(ctx, p.Checkout(), p.Keys())
	return &Desk{View: ingest.Stored(r, scope), Project: p, Home: peek.Env.Home, Dir: peek.Dir, Now: time.Now(), Until: peek.Until}, err
}

// Handoff is the state of a branch.
type Handoff struct {
	// Text is empty when there is nothing to say.
	Text   string `json:"text"`
	Branch string `json:"branch"`
	// Lead is the work that the handoff is about, with the items carried into it.
	Lead *session.Work `json:"lead,omitempty"`
	// Others are the sessions that get a line or two.
	Others []session.Key `json:"others"`
	// Notes say what has changed in the repository since, and what could not be checked.
	Notes []string `json:"notes"`
	// Shared lists the files that several of the branches touch, when branches are combined.
	Shared []SharedFile `json:"shared,omitempty"`
	// Episodes names those that the handoff rests on.
	Episodes []session.EpisodeRef `json:"episodes"`
	// Latest is the end of the newest work that was considered.
	Latest time.Time `json:"-"`
}

// state is a branch's work, sorted out.
type state struct {
	branch string
	lead   session.Work
	// own is the branch's latest real work, newest first.
	own []session.Work
	// thread is the earlier work of the lead's task.
	thread []session.Work
	// beside is other work that still matters, and rest the unrelated tasks of a trunk.
	beside, rest []session.Work
	notes        []string
	latest       time.Time
	// older is set when the branch has work from before the thread that was not loaded.
	older *backlog
}

// Branch returns the handoff of a branch, in no more than room.
func (d *Desk) Branch(ctx context.Context, branch string, room Size) (Handoff, error) {
	if d.chat != nil {
		return d.chatHandoff(ctx, room)
	}
	s, found, err := d.checkedState(ctx, branch, room)
	if err != nil || !found {
		return Handoff{Branch: branch, Others: []session.Key{}, Notes: d.unreadNote()}, err
	}
	s.notes = append(s.notes, d.unreadNote()...)
	return d.write(s, handoffTitle, room), nil
}

// checkedState returns a branch's state as of now, held against the repository.
func (d *Desk) checkedState(ctx context.Context, branch string, room Size) (state, bool, error) {
	depth := branchWorks
	if room == Unlimited {
		depth = allWorks
	}
	s, found, err := d.state(ctx, branch, time.Time{}, depth)
	if err == nil && found {
		if merged := d.check(ctx, &s); !merged {
			d.noteDrift(ctx, &s)
		}
		err = d.countOlder(ctx, s.older)
	}
	if err == nil && branch != "" && branch == d.Project.DefaultBranch() {
		return d.withMerged(ctx, s, found, depth)
	}
	return s, found, err
}

func (d *Desk) unreadNote() []string {
	if d.View.Unread == 0 {
		return []string{}
	}
	return []string{fmt.Sprintf("Not checked: the latest part of %s, which may hold newer work. `baton handoff` reads it.", Count(d.View.Unread, "transcript"))}
}

// index returns the last lines of the index: enough to have some left beside those that a handoff names.
func (d *Desk) index(ctx context.Context) (lines []session.IndexLine, err error) {
	if d.recent == nil {
		d.recent, err = d.View.Index(ctx, indexLines+2*trunkWorks)
	}
	return d.recent, err
}
