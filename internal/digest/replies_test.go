package digest_test

import "testing"

const cartTask = "Make the cart total apply discount codes."

func changed(reply string) *script { return ask(cartTask).edit("cart.py").reply(reply) }

func TestBriefRepliesLoseNothing(t *testing.T) {
	promises{
		"a fix, a rule and a loose end": {
			changed("Fixed: total() now applies a percentage. We keep money in integer cents. Still open: a tax test."),
			under{happened: {"total() now applies a percentage", "!cents"}, decided: {"We keep money in integer cents.", "!tax"}, next: {"a tax test"}},
		},
		"a short first sentence": {
			changed("Added discount codes. Next: wire them into checkout."),
			under{happened: {"Added discount codes.", "!checkout"}, next: {"wire them into checkout"}},
		},
		"a labelled decision and question": {
			changed("Discounts work now. Decision: round down, because finance asked for it. Open question: do codes stack?"),
			under{happened: {"Discounts work now.", "!round down"}, decided: {"ound down, because finance"}, questions: {"Do codes stack?", "!Open question"}},
		},
		"a reason in the only sentence": {
			changed("I applied the code before tax rather than after, because the invoice does."),
			under{anywhere: {"before tax rather than after, because the invoice does"}},
		},
		"a reason beside the tests": {
			changed("Added discount codes to total(). All 14 tests pass. I'll keep them in a dict rather than the database, since there are only five."),
			under{decided: {"dict rather than the database", "!tests pass"}},
		},
		"a result beside the tests": {
			changed("Discount codes now reduce the total, and all tests pass."),
			under{happened: {"Discount codes now reduce the total"}},
		},
		"what was not done": {
			changed("Implemented percentage codes. I haven't implemented fixed-amount codes yet. The migration still needs to be written."),
			under{happened: {"Implemented percentage codes.", "!haven't"}, questions: {"fixed-amount codes", "migration still needs"}},
		},
		"a dead end": {
			changed("Switched total() to Decimal. I tried floats first, but they drifted by a cent. Not tested on Windows."),
			under{decided: {"tried floats", "!Windows"}, progress: {"Not tested on Windows."}},
		},
		"what remains": {
			changed("Codes are parsed and validated in cart.py. What's left is the expiry check."),
			under{next: {"the expiry check"}, decided: nil},
		},
		"a promise": {
			changed("Added the code table. Next I'll add the admin page."),
			under{next: {"add the admin page"}, happened: {"!admin"}},
		},
		"clauses": {
			changed("Added discount codes to total(); still to do: the expiry check."),
			under{happened: {"Added discount codes", "!expiry"}, next: {"the expiry check"}},
		},
		"only an acknowledgement": {
			changed("Done."),
			under{progress: {"Edited, not committed: cart.py."}, decided: nil, questions: nil},
		},
		"nothing left": {
			ask(cartTask).edit("cart.py").commit("Apply codes").reply("Added discount codes. Remaining: none. No open questions."),
			under{next: nil, questions: nil, progress: nil},
		},
		"after a commit": {
			ask(cartTask).edit("cart.py").commit("Apply codes").reply("Committed as 1a2b3c4. I used integer cents because floats drift. TODO: document the codes."),
			under{decided: {"integer cents because floats drift", "!Committed"}, next: {"document the codes"}},
		},
		"a decision with no edit": {
			ask("Where should we store sessions, Redis or Postgres?").reply("Let's go with Postgres, because we already run it. Redis would add a service to watch."),
			under{anywhere: {"Postgres, because we already run it"}, next: nil},
		},
		"in another language": {
			ask("Bitte Rabattcodes im Warenkorb anwenden.").edit("cart.py").reply("Die Summe berücksichtigt jetzt Rabattcodes. Beträge bleiben ganze Cent."),
			under{happened: {"Die Summe berücksichtigt jetzt Rabattcodes."}, anywhere: {"ganze Cent"}},
		},
	}.check(t)
}

func TestLongRepliesAreSortedUnderTheRightHeadings(t *testing.T) {
	promises{
		"headings and bold labels": {
			changed(`Perfect! Discount codes are working end to end.

## Changes
- **cart.py**: ` + "`total()`" + ` now takes an optional code and subtracts its percentage
- **codes.py**: new lookup table

## Design decisions
- **Integer cents** — floats drifted by a cent on large carts
- Codes are matched case-insensitively so that pasted ones work

## Next steps
1. Add an expiry date to each code
2. Show the saving on the receipt

Would you like me to add the expiry date now?`),
			under{
				happened: {"now takes an optional code", "!Perfect"}, decided: {"Integer cents", "case-insensitively", "!expiry"},
				next: {"add an expiry date", "show the saving"},
			},
		},
		"prose with file links": {
			changed("Discount handling is in [cart.py](/shop/cart.py:12). `total()` now subtracts the code's percentage before tax, and unknown codes raise `InvalidCode` instead of being ignored.\n\n" +
				"Verification: `pytest -q` passed. I didn't run the browser suite because it needs a display.\n\n" +
				"If you want, I can add a per-customer usage limit next."),
			under{anywhere: {"InvalidCode", "!](", "!Verification"}, progress: {"browser suite"}, questions: {"usage limit"}},
		},
		"plain labels": {
			changed("Implemented discount codes.\n\nWhat changed:\n- `total()` subtracts the percentage of a valid code.\n- Unknown codes raise `InvalidCode`.\n\n" +
				"Not done:\n- Fixed-amount codes are rejected for now.\n\nOpen questions:\n- Should two codes stack?\n\nTests:\n- `pytest -q`"),
			under{questions: {"Should two codes stack?", "Fixed-amount codes"}, decided: {"!Fixed-amount"}, anywhere: {"!What changed", "!pytest"}},
		},
		"a checklist": {
			changed("Here's where things stand:\n\n- [x] Parse discount codes from the request\n- [ ] Reject expired discount codes\n\nAmounts stay in cents to avoid rounding drift."),
			under{next: {"reject expired discount codes", "!Parse"}, anywhere: {"stay in cents", "![x]", "![ ]", "!Here's"}},
		},
		"a review": {
			ask("Review the discount branch.").run("git diff main", "…").reply("**Findings**\n\n1. High: `total()` applies a code twice when the cart is refreshed.\n" +
				"2. Low: the lookup table is rebuilt on every call.\n\nI did not run the tests."),
			under{questions: {"applies a code twice", "rebuilt on every call"}, next: {"review findings"}, decided: nil},
		},
		"a diagnosis": {
			ask("The total is off by a cent. Find out why and fix it.").edit("cart.py").commit("Round once").
				reply("**Root cause:** each line was rounded before the sum.\n\n**Fix:** `total()` now rounds once, at the end.\n\n```python\nreturn round(sum(lines))\n```"),
			under{decided: {"each line was rounded", "rounds once"}, anywhere: {"!return round"}, next: nil},
		},
	}.check(t)
}

func TestLaterTurnsOutdateEarlierOnes(t *testing.T) {
	promises{
		"a loose end that was tied": {
			changed("Added discount codes. The expiry check is still missing.").ask("Add the expiry check.").edit("cart.py").reply("Added the expiry check."),
			under{questions: nil, next: {"!expiry"}},
		},
		"a loose end that was passed over": {
			changed("Added discount codes. Still open: a tax test.").ask("Rename the Basket class to Cart.").edit("basket.py").reply("Renamed Basket to Cart."),
			under{anywhere: {"a tax test"}},
		},
		"a loose end across a question": {
			changed("Added discount codes. Next: wire them into checkout.").ask("What does the lookup return?").reply("A percentage."),
			under{next: {"wire them into checkout"}},
		},
		"a question that was answered": {
			changed("Added discount codes. Should two codes stack?").ask("No, only the best one counts.").edit("cart.py").reply("Only the best code counts now."),
			under{questions: nil, decided: {"only the best one counts", "Should two codes stack?"}, anywhere: {"!Tried first", "!corrected"}},
		},
		"a value that was changed": {
			changed("Added codes. I capped the discount at 30 percent to protect margins.").ask("Raise the cap to 50 percent.").edit("cart.py").
				reply("Raised the discount cap to 50 percent."),
			under{anywhere: {"50 percent", "!30 percent"}},
		},
	}.check(t)
}
