// Package agent says what baton needs from each agent. A [Reader] turns its
// transcripts into events; a [Host] is also a program on this machine whose
// hooks call baton. Each agent is one folder below this one, and one line in
// package all.
package agent

import (
	"context"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/session"
)

// Reader reads one transcript format.
type Reader interface {
	// Name is the agent's name in commands and in the store.
	Name() string
	// Probe looks at the start of a file.
	Probe(path string) (Probe, error)
	// Read passes on what the file holds beyond cursor, which is empty or comes
	// from an earlier batch. It may pass on events again; the store keeps one.
	Read(ctx context.Context, path string, cursor []byte, emit func(Batch) error) error
}

// Probe is what the start of a file shows.
type Probe struct {
	// Recognised is set if the file is in the reader's format.
	Recognised bool
	// Created is the first time in the file. It puts a fork after its original.
	Created time.Time
}

// Batch is a stretch of a transcript. It is stored in one transaction with its cursor.
type Batch struct {
	Parts  []*Part
	Cursor []byte
	// Skipped counts the lines that were damaged, or of an unknown kind.
	Skipped int
	// Warning tells of something that was read, but not as it was meant.
	Warning string
}

// Part is what a batch holds of one session.
type Part struct {
	// Session has the fields that are known so far.
	Session session.Session
	// Remote is the git remote, if the transcript records it.
	Remote string
	// Aliases are further ids under which the agent has gone on with the session.
	Aliases []string
	// Folderless says that the session's conversation only stands in for a folder
	// that was not recorded. One that a hook has seen is taken instead.
	Folderless bool
	// Retract lists the identities of events that the agent has withdrawn. To
	// revise an event, retract it and add it again.
	Retract []string
	// Whole says that Events are all that the agent now has of the session, and
	// that stored ones may have changed. [Part.Reconcile] works out which.
	Whole bool
	// Events need a folder and a branch only where those are known to change.
	Events []session.Event
}

// Part returns the batch's part for a session, adding it if need be.
func (b *Batch) Part(key session.Key) *Part {
	for i := len(b.Parts) - 1; i >= 0; i-- {
		if b.Parts[i].Session.Key == key {
			return b.Parts[i]
		}
	}
	part := &Part{Session: session.Session{Key: key}}
	b.Parts = append(b.Parts, part)
	return part
}

// Host is an agent that runs on this machine.
type Host interface {
	Reader
	Finder
	Dialect
	Installer
	Program
}

// Recently is how long a transcript that no hook has named is still looked at by a start.
const Recently = 3 * 24 * time.Hour

// Finder knows where an agent keeps its transcripts. None of its methods fails:
// a folder that cannot be listed holds no transcripts.
type Finder interface {
	// Present reports whether the agent seems to be installed.
	Present(env config.Env) bool
	// Transcripts returns them all.
	Transcripts(env config.Env) []string
	// Near returns, cheaply, those that may be recent sessions in dir, or with no dir, recent chats.
	Near(env config.Env, dir string, now time.Time) []string
	// Subagents returns those of the subagents of one transcript's session.
	Subagents(transcript string) []string
}
