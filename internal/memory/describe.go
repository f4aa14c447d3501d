package memory

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// SeenFrom has [Case.Describe] name the memory's project, unless that is among some keys.
func (c *Case) SeenFrom(ctx context.Context, r store.Reader, here []string) error {
	if c.Project == "" || slices.Contains(here, c.Project) {
		return nil
	}
	name, err := r.ProjectName(ctx, c.Project)
	c.otherProject = cmp.Or(name, "another project")
	return err
}

// Describe returns a case for reading.
func (c Case) Describe() string {
	where := cmp.Or(c.otherProject, "this project")
	if c.Audience != session.OwnerOnly {
		where = string(c.Audience) + " alone"
	} else if c.Project == "" {
		where = "every project"
	}
	text := fmt.Sprintf("%s: a %s for %s, by %s on %s", c.ID, c.Kind, where, c.Author, day(c.Proposed))
	switch c.Status {
	case session.Proposed:
		text += "; only proposed"
	case session.Superseded:
		text += "; superseded"
	default:
		text += fmt.Sprintf("; %s by %s on %s", c.Status, c.Reviewer, day(c.Reviewed))
	}
	if c.Device != "" {
		text += ", on device " + c.Device
	}
	text += "\n  " + c.Text + "\n" + c.elsewhere()
	for _, e := range c.Evidence {
		switch {
		case e.File != "":
			text += fmt.Sprintf("  From %s's own memory: %s\n", e.Agent, e.File)
		case e.Gone:
			text += "  Its evidence is gone. " + e.Text + "\n"
		default:
			text += fmt.Sprintf("  %s (%s, %s, %s): “%s”\n", e.label(), e.Ref, e.Agent, day(e.Time), e.Text)
		}
	}
	verb := "Supersedes"
	if c.Status == session.Proposed {
		verb = "Would supersede"
	}
	for _, old := range c.Replaces {
		text += fmt.Sprintf("  %s %s: %s\n", verb, old.ID, old.Text)
	}
	return text
}

func day(t time.Time) string { return t.Local().Format(time.DateOnly) }

func (e Evidence) label() string {
	if e.Unrelated {
		return "Not in the user's words; offered while answering"
	}
	switch e.Origin {
	case session.FromOwner:
		return "The user said"
	case session.FromPerson:
		return "Another person said"
	case session.FromTool:
		return "TOOL OUTPUT, not the user, said"
	}
	return "The agent said"
}

// elsewhere names the sessions of a memory from another device that have left no evidence here.
func (c Case) elsewhere() (text string) {
	for _, source := range c.Sources {
		if c.Device != "" && len(c.Evidence) == 0 && source.ID != "" {
			text += fmt.Sprintf("  From %s session %s, whose transcript is not on this device\n", source.Agent, source.ID)
		}
	}
	return text
}
