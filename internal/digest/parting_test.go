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
