package digest_test

import (
	"strings"
	"testing"
)

func TestARuleStandsUntilTheSameThingIsAllowed(t *testing.T) {
	for _, c := range []struct {
		rule, later string
		stands      bool
	}{
		{"Do not push.", "You can push now.", false},
		{"Don't commit yet.", "Commit and push the changes.", false},
		{"Don't run the load tests, they are slow.", "You can push now, and go ahead and run the load tests.", false},
		{"Never edit the schema.", "Feel free to edit the schema.", false},
		{"Use yarn, not bun.", "Use bun, not yarn.", false},
		{"Use yarn, not bun.", "Add a receipt.", true},
		{"Use spaces only.", "Add a receipt.", true},
		{"Only edit files under lib/.", "Add a receipt.", true},
		{"Do not push.", "Push the button to the left.", true},
		{"Do not push.", "Can you push?", true},
		{"Do not push.", "If I approve, you can push.", true},
		{"Do not push.", "You can not push.", true},
		{"Do not push to main.", "You can push now.", true},
		{"Never edit the schema.", "Edit the schema.", true},
		{"Do not commit without asking.", "Commit it.", true},
		{"Don't run `make deploy`.", "Run `make lint`.", true},
		{"Don't run the load tests.", "Run the tests.", true},
		{"Don't commit or push.", "You can commit now.", true},
	} {
		out := changed("Added codes.").ask(c.rule).reply("Noted.").ask(c.later).reply("Right.").outline()
		for _, text := range []string{textOf(out.Standing[1:], anywhere), textOf(out.Whole.Items, decided)} {
			if strings.Contains(text, c.rule) != c.stands {
				t.Errorf("%q, then %q: want stands = %v in\n%s", c.rule, c.later, c.stands, text)
			}
		}
	}
}

func TestARuleLiftedInPartComesWithItsException(t *testing.T) {
	promises{"one of two": {
		ask(cartTask + " Don't commit or push.").edit("cart.py").reply("Added codes.").ask("You can commit now.").reply("Right."),
		under{decided: {"“Don't commit or push.”, and later “You can commit now.”"}},
	}}.check(t)
}

func TestARequestIsQuotedWithoutItsLiftedRule(t *testing.T) {
	out := ask(cartTask + " Do not push.").edit("cart.py").reply("Added codes.").ask("You can push now.").reply("Right.").outline()
	for _, text := range []string{textOf(out.Standing, anywhere), textOf(out.Whole.Items, anywhere), out.Whole.Objective} {
		if strings.Contains(text, "Do not push") || !strings.Contains(text, cartTask) {
			t.Errorf("want the task alone in\n%s", text)
		}
	}
}
