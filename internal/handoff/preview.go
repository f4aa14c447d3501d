package handoff

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/memory"
	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// Stored returns the desk of a project that has no checkout here. It reads the scope's part of the store, and no folder.
func Stored(r store.Reader, scope store.Scope, key, name string) *Desk {
	now := time.Now()
	return &Desk{View: ingest.Stored(r, scope), Project: project.Project{Key: key, Name: name}, Now: now, Until: now.Add(time.Minute)}
}

// Preview is what the next session on a branch will be told.
type Preview struct {
	Branch string `json:"branch"`
	// Text is empty when there is nothing to say.
	Text string `json:"text"`
	// Exact is set if Text is what a session that starts in Dir now is told, byte for byte. That takes
	// the branch to be checked out there; otherwise a start has more from the repository to go by.
	Exact bool   `json:"exact"`
	Dir   string `json:"dir"`
	// Lead is the work that the handoff is about.
	Lead *session.Work `json:"lead,omitempty"`
	// Passages are Text in pieces: joined, they are all of it.
	Passages []Passage `json:"passages"`
}

// Passage is a line with those that continue it, and what it was made from.
type Passage struct {
	Text string      `json:"text"`
	Kind PassageKind `json:"kind"`
	// Items each have the session that they are from.
	Items  []session.Item `json:"items,omitempty"`
	Memory string         `json:"memory,omitempty"`
	// Session is the one that the passage tells of, if it has no items and is no memory.
	Session *session.Key `json:"session,omitempty"`
}

// PassageKind says what part a passage plays.
type PassageKind string

// The kinds of passage.
const (
	fencePassage   PassageKind = "fence"
	headingPassage PassageKind = "heading"
	linePassage    PassageKind = "line"
)

// Preview returns what [Desk.AtStart] will, in the worktree that has the branch if there is one.
func (d *Desk) Preview(ctx context.Context, branch string) (Preview, error) {
	if d.Project.IsRepo() {
		d = d.onBranch(ctx, branch)
	}
	p := Preview{Branch: branch, Exact: d.chat == nil && d.Project.Root != "" && branch == d.Project.Branch(), Dir: d.Dir, Passages: []Passage{}}
	s, h, err := d.compose(ctx, branch)
	if err != nil {
		return p, err
	}
	var told Injection
	if p.Exact || d.chat != nil {
		told, err = d.AtStart(ctx)
	} else {
		told, err = d.tellAtStart(ctx, s)
	}
	if p.Text, p.Lead = told.Context, h.Lead; err != nil || p.Text == "" {
		return p, err
	}
	from := sources{lead: h.Lead, sessions: h.Others}
	if from.memories, err = memory.InForce(ctx, d.View.Reader, d.View.Scope); err != nil {
		return p, err
	}
	lines, err := d.index(ctx)
	for _, line := range lines {
		from.sessions = append(from.sessions, line.Key)
	}
	p.Passages = from.cite(passagesOf(p.Text))
	return p, err
}

// passagesOf cuts up a fenced text.
func passagesOf(text string) (passages []Passage) {
	const fenceLines = 2
	lines := slices.Collect(strings.Lines(text))
	for i, line := range lines {
		switch {
		case i < fenceLines, i == len(lines)-1:
			passages = append(passages, Passage{Text: line, Kind: fencePassage})
		case strings.HasPrefix(line, "  ") && i > fenceLines:
			passages[len(passages)-1].Text += line
		case strings.HasPrefix(line, "## "), strings.HasPrefix(line, "# "):
			passages = append(passages, Passage{Text: line, Kind: headingPassage})
		default:
			passages = append(passages, Passage{Text: line, Kind: linePassage})
		}
	}
	return passages
}

// sources is all that a start's text is made from.
type sources struct {
	lead     *session.Work
	memories []session.Memory
	sessions []session.Key
}

func (from sources) cite(passages []Passage) []Passage {
	var heading string
	for i := range passages {
		p := &passages[i]
		if p.Kind == headingPassage {
			heading = strings.TrimSpace(strings.TrimLeft(p.Text, "#"))
		}
		if p.Kind != linePassage {
			continue
		}
		if p.Items = from.itemsIn(p.Text, session.Section(heading)); len(p.Items) > 0 {
			continue
		}
		if m := slices.IndexFunc(from.memories, func(m session.Memory) bool { return says(p.Text, m.Text) }); m >= 0 {
			p.Memory = from.memories[m].ID
		} else {
			p.Session = from.sessionIn(p.Text, heading)
		}
	}
	return passages
}

func (from sources) itemsIn(passage string, section session.Section) (items []session.Item) {
	if from.lead == nil {
		return nil
	}
	for _, item := range from.lead.Items {
		// The next steps after the first share a line.
		shared := section == session.Next && strings.HasPrefix(passage, alsoReady) && strings.Contains(passage, asFenced(strings.TrimSuffix(itemText(item), ".")))
		if item.Section == section && (shared || len(items) == 0 && says(passage, itemText(item))) {
			if item.From == nil {
				item.From = &from.lead.Key
			}
			items = append(items, item)
		}
	}
	return items
}

// sessionIn returns the session that a passage names first. One that names none, such as the line of files, tells of the lead.
func (from sources) sessionIn(passage, heading string) (found *session.Key) {
	if from.lead != nil && (heading == "" || slices.Contains(sections, session.Section(heading))) {
		return &from.lead.Key
	}
	// A REF may itself have spaces and brackets.
	spaced := strings.NewReplacer("(", " ", ")", " ", ",", " ", ":", " ", "\n", " ").Replace
	passage, first := spaced(passage), len(passage)
	for _, key := range from.sessions {
		if at := strings.Index(passage, " "+spaced(short(key.Ref()))+" "); at >= 0 && at < first {
			found, first = &key, at
		}
	}
	return found
}

// says reports whether a passage is a text, but for what a line opens with.
func says(passage, text string) bool {
	opening, ends := strings.CutSuffix(strings.TrimSpace(passage), asFenced(text))
	return ends && (opening == "" || opening == "- " || opening == startWith)
}

// asFenced returns a text as it reads inside the fence.
func asFenced(text string) string {
	lines := strings.Split(session.Fence(text), "\n")
	return strings.Join(lines[2:len(lines)-1], "\n")
}
