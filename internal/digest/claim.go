package digest

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/session"
)

// Claim is an item, reduced for comparing with others.
type Claim struct {
	open, decides bool
	// what leaves out the reason, and rejects is what the item chose against.
	all, what, rejects    prose.Terms
	allSketch, whatSketch sketch
}

// rejections come before what was chosen against.
var rejections = []string{
	"instead of ", "rather than ", "no longer ", "Replaced ", "replaced ", "Switched from ", "switched from ",
	"Dropped ", "dropped ", "Reverted ", "reverted ", ", not ",
}

// ClaimOf reduces an item.
func ClaimOf(item session.Item) *Claim {
	text := item.Text
	for _, label := range []string{"Left to do: ", "Raised earlier, no fix seen: ", "Open question: ", "Done: "} {
		text = strings.TrimPrefix(text, label)
	}
	c := &Claim{open: item.Status == session.Open, decides: item.Section == session.Decided, all: prose.TermsOf(text)}
	whole := text
	for _, joint := range []string{" because ", " since ", ", so ", " so that "} {
		text, _, _ = strings.Cut(text, joint)
	}
	for _, joint := range rejections {
		before, after, found := strings.Cut(text, joint)
		if !found {
			continue
		}
		words := strings.Fields(after)
		end := slices.IndexFunc(words, func(word string) bool { return word == "with" || word == "to" || word == "for" || word == "by" })
		if end < 0 {
			end = min(len(words), 4)
		}
		c.rejects, text = prose.TermsOf(words[:end]...), before+" "+strings.Join(words[end:], " ")
		break
	}
	if c.what = c.all; text != whole {
		c.what = prose.TermsOf(text)
	}
	c.allSketch, c.whatSketch = sketchOf(c.all), sketchOf(c.what)
	return c
}

// Settles reports whether the claim takes the place of an earlier one.
func (c *Claim) Settles(earlier *Claim) bool {
	if earlier.open {
		if c.allSketch.mostShared(earlier.allSketch)*5 < min(len(c.all), len(earlier.all))*2 {
			return false
		}
		shared := earlier.all.Shared(c.all)
		return shared >= 2 && (earlier.all.Alike(c.all) || !c.open && shared*5 >= len(earlier.all)*2)
	}
	if rejected := !c.open && c.rejects.Within(earlier.what) > 0.5; rejected {
		return true
	}
	// What was chosen may be one word, which is too little to be alike.
	if restated := c.decides && earlier.rejects.Within(c.rejects) == 1 && earlier.what.Within(c.what) == 1; restated {
		return true
	}
	return c.decides && c.whatSketch.mostShared(earlier.whatSketch)*10 >= len(earlier.what)*6 &&
		c.what.Alike(earlier.what) && earlier.what.Within(c.what) >= 0.6
}
