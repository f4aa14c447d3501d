package digest_test

import (
	"testing"

	"github.com/baton/baton/session"
)

func committed(reply string) *script {
	return ask(cartTask).edit("cart.py").commit("Apply codes").reply(reply)
}

func TestOnlyDecisionsPoseAsDecisions(t *testing.T) {
	promises{
		"a bare completion": {
			committed("The menu page is built. Next step: add prices to it."),
			under{happened: {"the agent said “The menu page is built.”"}, decided: nil, next: {"add prices"}},
		},
		"a bare change": {
			committed("I added parseConfig."),
			under{happened: {"parseConfig"}, decided: nil},
		},
		"one that the commit says": {
			ask(cartTask).edit("cart.py").commit("Add parseConfig").reply("I added parseConfig."),
			under{happened: {"!the agent said"}, decided: nil},
		},
		"a change of substance": {
			committed("Added a lookup table of discount codes with their expiry dates. Expired codes raise `InvalidCode` in the cart total."),
			under{decided: {"| Done: Added a lookup table", "| Note: Expired codes raise"}},
		},
		"what was skipped": {
			committed("Added discount codes to the cart total.\n\n## Skipped (with reasons)\n\n- **A cache for discount codes** — the cart total has one caller today."),
			under{decided: {"| Skipped: A cache for discount codes"}},
		},
		"what a lead-in says was skipped": {
			committed("Added discount codes to the cart total.\n\nHere is what I decided against:\n- Moved the discount codes of the cart to a database table."),
			under{decided: {"| Skipped: Moved the discount codes"}},
		},
		"what the code rejects": {
			committed("Added discount codes to the cart total.\n\nHere is when a code is rejected:\n- A discount code that has expired now raises `InvalidCode` after 30 days."),
			under{decided: {"has expired", "!Skipped"}},
		},
		"a fault told in the present tense": {
			committed("The cart total is right now.\n\n## Root cause\nThe cart total rounds each discount line before the sum.\n\n## Fix\nIt rounds once."),
			under{decided: {"| Cause: The cart total rounds each"}},
		},
		"why something failed is no dead end": {
			changed("Added discount codes.").ask("Why was my code refused?").reply("Why your code didn't work:\n- the discount table of the cart total lacked it?\n- the cart did not have that discount code in its total"),
			under{decided: nil},
		},
		"a complaint of the linter": {
			committed("Added discount codes to the cart total. The lint failure was an unused import of the discount table in `cart.py`."),
			under{anywhere: {"!unused import"}},
		},
		"the body of a finding": {
			review("The patch is not ready to ship.\n\n## Findings\n- [P2] Round the total once. Each line of the discount branch is rounded in `cart.py`, and the total drifts by 1 cent."),
			under{questions: {"the total drifts"}, decided: nil},
		},
		"the particulars of a report": {
			review("**Review target:** PR #7 - discount codes on the discount branch\n\n- High: a code applies twice.").ask("Fix it.").edit("cart.py").reply("Fixed the double discount."),
			under{anywhere: {"!Review target"}},
		},
	}.check(t)
}

func review(reply string) *script {
	return ask("Review the discount branch.").run("git diff main", "…").run("git log", "…").run("git status", "…").reply(reply)
}

func TestAnAllClearLastsUntilSomethingIsFound(t *testing.T) {
	promises{
		"findings followed": {
			review("No findings.").ask("Review the new receipt code.").reply("- High: the receipt shows the saving twice.\n- Low: the footer is cut off."),
			under{decided: nil, questions: {"saving twice"}},
		},
		"none followed": {
			review("No findings.").ask("Which file has the receipt?").reply("The receipt is in receipt.py."),
			under{anywhere: {"No findings."}},
		},
	}.check(t)
}

func TestTheUsersValueReplacesTheAgents(t *testing.T) {
	const pinned = "I pinned moneylib to v2.3.0 because it is the oldest with the fix. We keep Python 3.11.2 since the server has it. Nothing in 2.3.0 changes rounding, so the totals stay. Version 2.5.0 would pull in moneylib plugins, so we use none of it."
	const waits = "The lookup gives up after 5 seconds so that checkout never hangs. We keep the price cache for 60 seconds because prices rarely change."
	promises{
		"a bare version": {
			committed(pinned).ask("do 2.5.0"),
			under{decided: {"!2.3.0", "!plugins", "do 2.5.0", "Python 3.11.2"}},
		},
		"an amount": {
			committed(waits).ask("Make the lookup 20 seconds."),
			under{decided: {"!5 seconds", "20 seconds", "60 seconds"}},
		},
		"the same version": {
			committed(pinned).ask("ok, go with 2.3.0"),
			under{decided: {"oldest with the fix", "Python 3.11.2"}},
		},
		"a version of something else": {
			committed(pinned).ask("Bump flask to 3.0.1."),
			under{decided: {"oldest with the fix", "Python 3.11.2"}},
		},
		"a question": {
			committed(pinned).ask("Why not 2.5.0?"),
			under{decided: {"oldest with the fix"}},
		},
	}.check(t)
}

func TestWhatNoLongerHoldsIsMarkedOrGoes(t *testing.T) {
	const tint = "The headings now use `cartTint`, because the brand colour is too dark."
	promises{
		"a name that was changed": {
			changed("Added codes. " + tint).ask("Find a better name for that colour").edit("cart.py").reply("Renamed `cartTint` to `headingTint`."),
			under{decided: {"too dark. (`cartTint` is now `headingTint`.)"}},
		},
		"a name that was replaced in one place": {
			changed("Added codes. " + tint).ask("The footer needs another colour").edit("cart.py").reply("Replaced `cartTint` with `grey` in the footer."),
			under{decided: {"too dark.", "!is now"}},
		},
		"a plan that the user broke off": {
			changed("Added codes.").ask("Let's go with a YAML file for codes").edit("codes.yaml").add(session.Interrupt, session.FromOwner, "", nil).
				ask("Change of plan: the codes live in Postgres").edit("codes.sql").reply("Done."),
			under{anywhere: {"Postgres"}, decided: {"!YAML"}},
		},
		"an instruction": {changed("Added codes. Now retry with a small cart to confirm that `total` is the cause."), under{anywhere: {"!Now retry"}}},
		"thinking aloud": {changed("Oh wait, the totals module must have a different rounding API than the cart expects!"), under{decided: {"!Oh wait"}, progress: {"!Oh wait"}}},
		"a question that outlasts a side matter": {
			changed("Added codes.\n\nOne thing worth deciding (not in this PR): should expired codes be deleted or archived? Both are easy.").
				ask("lint is failing").edit("cart.py").reply("Fixed the import order."),
			under{questions: {"deleted or archived?"}},
		},
		"a command with a pipe in an argument": {
			ask(cartTask).edit("cart.go").run("go test -run 'Cart|Tax' ./...", "ok").reply("Added codes."),
			under{progress: {"`go test -run 'Cart|Tax' ./...`"}},
		},
	}.check(t)
}
