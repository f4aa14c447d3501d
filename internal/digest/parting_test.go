package digest_test

import "testing"

func TestFinishedWorkIsNotCalledOpen(t *testing.T) {
	failed := func() *script {
		return ask("Fix the rounding of totals.").fail("pytest tests/test_totals.py -q", "FAILED test_half_cent").edit("totals.py")
	}
	promises{
		"the whole suite passes":    {failed().run("pytest -q", "48 passed").reply("Fixed."), under{anywhere: {"!failed when last run"}}},
		"another part of it passes": {failed().run("pytest tests/test_tax.py", "3 passed").reply("Fixed."), under{anywhere: {"failed when last run"}}},
		"thanks get no reply":       {failed().reply("Fixed.").ask("ok, thanks"), under{anywhere: {"!ok, thanks"}}},
		"thanks and a request":      {failed().reply("Fixed.").ask("Thanks, now push it."), under{anywhere: {"now push it"}}},
	}.check(t)
}

func TestWhatIsOpenIsToldOnce(t *testing.T) {
	leftOpen := func() *script { return changed("Codes now apply. Still open: a tax test.") }
	promises{
		"a question that names nothing": {changed("Codes now apply. What would you like to do next?"), under{anywhere: {"!do next"}}},
		"an offer of any help":          {changed("Codes now apply. Is there anything else you want me to help with?"), under{anywhere: {"!anything else"}}},
		"a question with a matter":      {changed("Codes now apply. What would you like to do about expired codes?"), under{questions: {"expired codes"}}},
		"a step that is named again":    {leftOpen().ask("What is left?").reply("The tax test is still open."), under{next: {"a tax test"}, questions: nil}},
		"more is said of it":            {leftOpen().ask("What is left?").reply("The tax test is still open, as nobody knows the rate."), under{questions: {"the rate"}}},
		"a later request is cut off":    {leftOpen().ask("Commit it."), under{next: {"finish the request", "a tax test"}}},
	}.check(t)
}
