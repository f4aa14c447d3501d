package cli

import (
	"fmt"
	"strings"
	"time"

	"github.com/baton/baton/internal/forget"
	"github.com/baton/baton/internal/handoff"
)

// planText says what goes. The words themselves are shown only to someone who has yet to agree.
func planText(p *forget.Plan, withWords bool) string {
	const mostListed = 12
	var lines []string
	add := func(line, opening string) {
		if withWords && opening != "" {
			line += ": “" + opening + "”"
		}
		lines = append(lines, line)
	}
	for _, m := range p.Memories {
		add(fmt.Sprintf("the memory %s (%s)", m.Ref, m.Status), m.Opening)
	}
	for _, s := range p.Sessions {
		what := "the text in the title or path of"
		switch {
		case s.Whole:
			what = "all of"
		case s.Erased > 0:
			what = handoff.Count(s.Erased, "event") + " of"
		case s.Redacted > 0:
			what = "the text in " + handoff.Count(s.Redacted, "event") + " of"
		}
		add(fmt.Sprintf("%s session %s (%s, %s)", what, s.Ref, s.Agent, handoff.Age(s.Ended, time.Now())), s.Opening)
	}
	if p.Strikes > 0 {
		add(handoff.Count(p.Strikes, "struck line"), "")
	}
	if p.Consults > 0 {
		add("its part in "+handoff.Count(p.Consults, "record")+" of consulting", "")
	}
	if len(lines) == 0 {
		return fmt.Sprintf("The history does not have this %s. It is to be kept out of later imports.\n", p.Kind)
	}
	text := fmt.Sprintf("Forgetting the %s takes out, with all that was made of it:\n%s", strings.TrimSpace(string(p.Kind)+" "+p.Name), indented(lines, mostListed))
	if len(p.Repeats) > 0 {
		text += "These messages repeat some of it, and stay unless you forget them too:\n" + indented(p.Repeats, mostListed)
	}
	return text
}

func agentFilesText(p *forget.Plan) string {
	const mostListed = 20
	text := ""
	if len(p.StillIn) > 0 {
		text = "The agents' own files still hold it, and baton does not change those:\n" + indented(p.StillIn, mostListed)
	} else if len(p.Unchecked) == 0 && (p.Kind != forget.Memory || len(p.Sessions) > 0) {
		text = "None of the agents' files that baton checked holds it.\n"
	}
	if len(p.Unchecked) > 0 {
		text += "These files could not be read, and may hold it:\n" + indented(p.Unchecked, mostListed)
	}
	if len(p.Docs) > 0 {
		text += "These solution docs still hold it, as do their copies in git and Hindsight. Edit or delete them:\n" + indented(p.Docs, mostListed)
	}
	if p.Kind == forget.Secret {
		text += "If it is a password or a key, change it: the model's provider may have seen it.\n"
	}
	return text
}
