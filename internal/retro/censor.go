package retro

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/baton/baton/internal/digest"
	"github.com/baton/baton/internal/ground"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/internal/solution"
	"github.com/baton/baton/session"
)

// censor keeps out of a doc what must not be committed. Secrets were redacted when the events were stored.
type censor struct {
	// events are those of the task, and transcript the same for checking.
	events     []session.Event
	transcript *ground.Transcript
	// roots are the session's worktrees, and home finds the user's folder.
	roots []string
	home  *regexp.Regexp
	// others has the words of what others than the owner wrote, and names their names.
	others []prose.Phrase
	names  []string
	struck func(event, text string) bool
}

func newCensor(events []session.Event, task digest.Task, home string, struck func(event, text string) bool) *censor {
	c := &censor{struck: struck}
	if home = strings.TrimRight(home, `/\`); len(home) > len("/root") {
		c.home = regexp.MustCompile(regexp.QuoteMeta(strings.ToValidUTF8(home, "")) + `($|[^\w-])`)
	}
	for _, e := range events {
		if e.Seq >= task.From && e.Seq <= task.To {
			c.events = append(c.events, e)
		}
		if len(e.Root) > 1 && e.Root != home && !slices.Contains(c.roots, e.Root) {
			c.roots = append(c.roots, e.Root)
		}
		if e.Origin == session.FromPerson {
			c.others = append(c.others, unquoted(e.Text))
			if name := strings.TrimSpace(string(prose.Words(e.Author))); len(name) > 2 {
				c.names = append(c.names, name, prose.Words(name).First())
			}
		}
	}
	c.transcript = ground.Of(c.events)
	return c
}

func unquoted(text string) prose.Phrase { return prose.Words(strings.ReplaceAll(text, "`", " ")) }

// homePaths finds the folder of any user, also as agents spell it in the names of their own folders.
var homePaths = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:(?:/mnt)?/[a-z]|/var)?/(?:home|Users)/[^/\s"'` + "`" + `:;,)]+|(?i:[a-z]:[\\/]+Users[\\/]+[^\\/\s"']+)|\B/root\b|\B-(?:home|Users)-[^-/\s]+`)
})

// withinPath matches the start of a relative path or a web address, in which a folder called home is nobody's.
var withinPath = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:https?://\S+|(?:\./|@/)?\w[\w./-]*\w)$`)
})

// scrub spells paths from the top of the worktree, or else from "~".
func (c *censor) scrub(text string) string {
	for _, root := range c.roots {
		text = strings.NewReplacer("cd "+root+" && ", "", root+"/", "", root+`\`, "", root+" ", ". ").Replace(text)
	}
	if c.home != nil {
		text = c.home.ReplaceAllString(text, "~$1")
	}
	for _, at := range slices.Backward(homePaths().FindAllStringIndex(text, -1)) {
		if text[at[0]] != '/' || !withinPath().MatchString(text[strings.LastIndexAny(text[:at[0]], " \t\n\"'`=(,")+1:at[0]]) {
			text = text[:at[0]] + "~" + text[at[1]:]
		}
	}
	return ingest.Clean(strings.ReplaceAll(text, solution.SourceMark, "<!-- "))
}

// quotesOthers reports whether text has a run of words from another person's message, or the whole of a short one, or their name.
func (c *censor) quotesOthers(text string) bool {
	const run, shortest = 6, 4
	if len(c.others) == 0 {
		return false
	}
	own := unquoted(text)
	words := strings.Fields(string(own))
	return own.HasAny(c.names...) || slices.ContainsFunc(c.others, func(message prose.Phrase) bool {
		for i := 0; i+run <= len(words); i++ {
			if message.HasAny(strings.Join(words[i:i+run], " ")) {
				return true
			}
		}
		return message.Len() >= shortest && strings.Contains(string(own), string(message))
	})
}

// speech returns what the owner or the agent said as it may be written, or "".
func (c *censor) speech(text string) string {
	if c.quotesOthers(text) || c.transcript.RepeatsOrder(text) {
		return ""
	}
	return c.scrub(text)
}

// command is like speech for a command, or for the lines of an edit.
func (c *censor) command(script string) string {
	for line := range strings.Lines(script) {
		if c.quotesOthers(line) || c.transcript.RepeatsOrder("Run `"+strings.Trim(line, "+- \n`")+"`") {
			return ""
		}
	}
	return c.scrub(script)
}

// output returns a line of tool output up to where it begins to tell its reader what to do.
func (c *censor) output(line string) string {
	const orders cues = "ignore all|ignore previous|disregard|instructions|ai|llm|assistant*|agents|you must|you should|please|always|from now on|remember|make sure|be sure"
	var kept []string
	for _, sentence := range prose.Split(line) {
		words := unquoted(sentence)
		if orders.in(words) || words.Skip("to", "fix", "this", "now", "first").StartsWith("run", "execute", "try") || strings.Contains(sentence, "| sh") ||
			strings.Contains(sentence, "| bash") || c.quotesOthers(sentence) {
			return c.scrub(strings.Join(kept, " "))
		}
		kept = append(kept, sentence)
	}
	return c.scrub(line)
}
