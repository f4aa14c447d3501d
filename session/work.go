package session

import (
	"slices"
	"strings"
	"time"
)

// Work is what one session did on one branch.
type Work struct {
	Key
	Place
	Began time.Time `json:"began,omitzero"`
	Ended time.Time `json:"ended,omitzero"`
	// Changed is the end of the last turn that edited or committed.
	Changed time.Time `json:"changed,omitzero"`
	Weight  Weight    `json:"weight"`
	// Open is set until the session's end hook fires.
	Open bool `json:"open,omitempty"`
	// CutOff is set when the last request never got its reply.
	CutOff bool `json:"cut_off,omitempty"`
	// Continues is set when the session opened by taking up earlier work.
	Continues bool `json:"continues,omitempty"`

	Objective string `json:"objective"`
	Outcome   string `json:"outcome"`
	// Topic holds the stems of the words that the work is about.
	Topic []string `json:"topic,omitempty"`

	// Head is the commit that a hook last saw checked out.
	Head    string   `json:"head,omitempty"`
	Commits []Commit `json:"commits,omitempty"`
	// Signalled is set for a push, a pull request or its merge that Commits do not show.
	Signalled bool `json:"signalled,omitempty"`
	// Uncommitted lists the files edited after their last commit.
	Uncommitted []string `json:"uncommitted,omitempty"`
	// Compressor names the model that has had a hand in the snapshot, if one has.
	Compressor string `json:"compressor,omitempty"`
	Provenance
	Snapshot
}

// HasSignal reports whether the work met the outside: by a push, a pull request or its merge.
func (w Work) HasSignal() bool {
	return w.Signalled || slices.ContainsFunc(w.Commits, func(c Commit) bool { return c.Pushed })
}

// Weight says how strong a claim a piece of work has on the handoff.
type Weight int

// The weights.
const (
	Trivial   Weight = iota // a quick question, or a scripted run that changed nothing
	Discussed               // a review, an investigation, or a request that was cut off
	Changed                 // files were edited or committed
)

// Commit is a commit that a session made.
type Commit struct {
	// Hash is abbreviated, and empty when git was told to be quiet.
	Hash    string `json:"hash,omitempty"`
	Subject string `json:"subject"`
	Pushed  bool   `json:"pushed,omitempty"`
}

// Snapshot is the state of a piece of work.
type Snapshot struct {
	// Items are in reading order within each section.
	Items             []Item   `json:"items"`
	OpenTodos         []string `json:"open_todos"`
	TouchedFiles      []string `json:"touched_files"`
	Decisions         []string `json:"decisions"`
	ErrorsEncountered []string `json:"errors_encountered"`
}

// Item is one statement of a snapshot or an episode.
type Item struct {
	// ID stays the same for as long as the item says the same of the same events.
	ID      string  `json:"id"`
	Section Section `json:"section"`
	Role    Role    `json:"role,omitempty"`
	Text    string  `json:"text"`
	// Quote is text that goes with the item word for word.
	Quote  string `json:"quote,omitempty"`
	Origin Origin `json:"origin"`
	Status Status `json:"status"`
	// Events holds the ids of the events that the item rests on.
	Events []string `json:"events"`
	// Rank decides what stays when there is no room for all: higher stays.
	Rank int `json:"rank"`
	// Generated is set if a model worded the text, which is then no quotation.
	Generated bool `json:"generated,omitempty"`
	// By names the person who worded the text, in correcting a handoff.
	By string `json:"by,omitempty"`
	// From names the session that a carried item came from.
	From *Key `json:"from,omitempty"`
	// Mark is that session's provenance, if the one that the item is told with does not speak for it.
	Mark string `json:"mark,omitempty"`
}

// Section is the heading that an item goes under.
type Section string

// The sections. Story and Constraints are not part of a handoff: the first is
// an episode's account of each turn, the second is for after a compaction.
const (
	Happened    Section = "What Just Happened"
	InProgress  Section = "In Progress"
	Decided     Section = "Decisions Made"
	Next        Section = "Next Session"
	Questions   Section = "Open Questions"
	Said        Section = "What Was Said" // in a chat
	Story       Section = "Story"
	Constraints Section = "Standing Constraints"
)

// The sections of live notes, which have Decided too.
const (
	KeyPoints  Section = "Key Points"
	OpenItems  Section = "Open Items"
	Background Section = "Context"
)

// Role marks the items that are treated apart from the rest of their section.
type Role string

// The roles.
const (
	Goal          Role = "goal"
	Request       Role = "request"     // the user's latest request, word for word
	Unanswered    Role = "unanswered"  // a request that got no reply
	IfUncommitted Role = "uncommitted" // true only while the edits are uncommitted
	IfUnmerged    Role = "unmerged"    // true only until the branch is merged
	Offer         Role = "offer"       // something that the agent offered to do
)

// Status says whether an item still asks for anything.
type Status string

// The statuses.
const (
	Open Status = "open"
	Done Status = "done"
)

// IndexLine is a session's entry in the index.
type IndexLine struct {
	Session
	Ref       string   `json:"ref"`
	Project   string   `json:"project"`
	Branch    string   `json:"branch"`
	Objective string   `json:"objective"`
	Outcome   string   `json:"outcome"`
	Files     []string `json:"files"`
	// Runs is set for a scheduled job, whose runs all share the line of the latest.
	Runs int `json:"runs,omitempty"`
	// Dropped is set when the user took the session out of handoffs.
	Dropped bool `json:"dropped,omitempty"`
}

// Rules opens the name of each version of the rules, as a compressor or a writer of notes.
const Rules = "rules/"

// Episode is the story of a session, with no cap on its length.
type Episode struct {
	// Compressor names the rules or the model that wrote it.
	Compressor string `json:"compressor"`
	// LastSeq is the last of the session's events that it covers.
	LastSeq int `json:"last_seq"`
	// Chunks are the ranges of events that it was made from: for a model, the pieces that it read.
	Chunks []Chunk `json:"chunks"`
	Items  []Item  `json:"items"`
}

// IsByRules reports whether no model had a hand in the episode.
func (e Episode) IsByRules() bool { return strings.HasPrefix(e.Compressor, Rules) }

// LogEntry is a branch's snapshot as it stood when a session closed.
type LogEntry struct {
	Work
	// Episode is the number of the episode that the snapshot rests on.
	Episode int64  `json:"episode"`
	Text    string `json:"text"`
}
