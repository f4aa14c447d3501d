package eval

import (
	"math"
	"slices"
	"testing"

	"github.com/baton/baton/session"
)

func kindsIn(steps ...[]session.Event) (decisions, questions int) {
	r := newReading()
	for i, e := range slices.Concat(steps...) {
		e.Seq = i + 1
		r.add(e)
	}
	r.finish()
	for _, f := range r.facts {
		switch f.kind {
		case decision:
			decisions++
		case question:
			questions++
		}
	}
	return decisions, questions
}

func TestWhatCountsAsADecision(t *testing.T) {
	for want, examples := range [][][]session.Event{
		{
			ask("Add retries to the sender."),
			ask("Should we use Postgres instead of SQLite?"),
			ask("Don't worry about the flaky test."),
			ask("$ tool help\n\nUsage:\n a\n b\n c\n d\n e\n\nUse \"tool help\" for more about a command."),
			say("The footer now prints the date instead of the time."),
			say("I didn't find any callers of the old function."),
			say("I did not run the tests, because the database is down."),
			say("Going with that approach."),
			say("We could use a queue rather than a table."),
			say("```\n// We decided to keep the old wire format.\n```"),
			say("If we go with a queue, the table can be dropped."),
			say("The server rejected the second delivery."),
			say("I picked up the retry work where it stopped."),
			say("Rejected deliveries are now logged."),
			say("I suggest we go with a queue for deliveries."),
			ask("I keep getting a timeout from the sender."),
			ask("Once we have decided on a queue, write the worker."),
			run("cat NOTES.md", choice),
			slices.Concat(ask("Use tabs in the templates."), []session.Event{{Kind: session.Rewind}}),
		},
		{
			ask("ok, let's stick with the old wire format"),
			ask("Use Postgres for the queue."),
			ask("Never log card numbers."),
			say(choice),
			say(choice + " " + choice),
			say("Decision: deliveries are signed with Ed25519."),
			say("I left the billing module untouched."),
			say("I did not add a cache, because reads are rare."),
			say("## Decisions\n\n- Deliveries are signed with Ed25519."),
			slices.Concat(say("I'll use a channel instead of a mutex."), change("send.go")),
			say("I'm going with SQLite for the delivery log."),
			say("I've chosen cursor pagination for the orders endpoint."),
			say("After benchmarking both, we ultimately decided against gRPC streaming."),
			say("I'll stick with the standard library's router."),
			say("We're using cursor pagination instead of offsets."),
			say("Let's use a token bucket, because a fixed window would allow bursts."),
			say("Switched to pgx because lib/pq is unmaintained."),
			say("Using UTC timestamps instead of local time."),
			say("Design decision: deliveries are idempotent by key."),
			say("The decision is to keep one table for all tenants."),
			say("Picked Ed25519 over RSA for the signatures."),
			say("We won't support XML payloads, since no receiver asks for them."),
			say("I replaced the mutex with a channel to avoid the deadlock."),
			say("Postgres was chosen for its row locks."),
			say("I rejected a message broker as too heavy."),
			ask("Use Postgres for the queue, since SQLite would lock."),
			ask("I would like to use pnpm in this repository."),
			ask("We're going to use feature flags for the rollout."),
			ask("We'll keep the old wire format."),
			ask("Avoid global state in the handlers."),
			ask("We won't support Internet Explorer."),
			ask("The team agreed on trunk-based development."),
			{{Kind: session.Answer, Text: "Batch on the client"}},
		},
	} {
		for _, events := range examples {
			if got, _ := kindsIn(events); got != want {
				t.Errorf("%q has %d decisions, want %d", events[0].Text, got, want)
			}
		}
	}
}

func TestWhatCountsAsAnOpenQuestion(t *testing.T) {
	for want, examples := range [][][]session.Event{
		{
			say("Why did the sender stall? It held the lock while it slept."),
			say("Done. Is there anything else you need?"),
			say("You do not need to decide between the two modes."),
			slices.Concat(say("Where is the sender configured?"), run("ls", "")),
			say("The pull request is still open."),
			slices.Concat(ask("Should parked deliveries expire?"), say("They do, after a month.")),
			slices.Concat(say(doubt), ask("Let's do that.")),
			slices.Concat(say(doubt), ask("Tidy the readme."), []session.Event{{Kind: session.Answer, Text: "Parked deliveries expire after a year"}}),
			slices.Concat(say(doubt), ask("Yes.")),
			slices.Concat(say("Want me to update the changelog?"), ask("Tidy the readme.")),
			slices.Concat(say(doubt), ask("Tidy the readme."), say("Done."), ask("Parked deliveries expire after ninety days.")),
		},
		{
			say(doubt),
			say("Want me to update the changelog?"),
			say("It is unclear whether receivers accept gzip."),
			say("## Open questions\n\n- Who owns the signing key."),
			ask("We still need to decide where the signing key lives."),
			slices.Concat(say(doubt), ask("Tidy the readme."), say("Done.")),
			say("Still open: the retention of parked deliveries."),
			say("The retry limit for slow receivers is TBD."),
			say("Whether receivers accept gzip remains open."),
			say("Let me know whether guests may export invoices."),
			say("Does the export need a login? I assumed that it does."),
			say("Which do you want for the queue, Redis or Postgres?"),
			say("Questions:\n\n- Who owns the signing key?\n\nThe sender is in. It retries. Tests pass. The docs are next. Nothing is pushed."),
			slices.Concat(ask("Should we shard by tenant? Let's come back to that."), say("Noted: we can look at sharding by tenant later.")),
			slices.Concat(say(doubt), ask("Let's move on to the invoice footer.")),
			slices.Concat(say(doubt), ask("Tidy the readme."), say("I have not looked at whether parked deliveries expire after thirty days.")),
			slices.Concat(say(doubt), ask("No idea yet, ask me later.")),
		},
	} {
		for _, events := range examples {
			if _, got := kindsIn(events); got != want {
				t.Errorf("%+v has %d open questions, want %d", events, got, want)
			}
		}
	}
}

func TestADifferenceIsWithinPairsAndHasItsSpread(t *testing.T) {
	var trials []Trial
	for i, saved := range []float64{2, 4, 4, 4, 6, 100} {
		pair := []Trial{
			{With: true, Given: 1, Values: map[Outcome]float64{Seconds: 50*float64(i) + 10 - saved}},
			{Values: map[Outcome]float64{Seconds: 50*float64(i) + 10}},
		}
		if i%2 == 1 {
			slices.Reverse(pair)
		}
		trials = append(trials, pair...)
	}
	trials[len(trials)-1].Failure = "exit status 1"
	// The deviation is the root of 2, and Student's t for 4 degrees of freedom is 2.776.
	d := compare(nil, trials).Differences[0]
	if d.Pairs != 5 || d.Mean != -4 || d.Least != -6 || d.Most != -2 || d.TooFew || math.Abs(d.Interval[1]-(-4+2.776*math.Sqrt(2.0/5))) > 1e-9 {
		t.Errorf("got %+v, with the interval %v", d, *d.Interval)
	}
	if d = compare(nil, trials[:3]).Differences[0]; d.Pairs != 1 || !d.TooFew || d.Interval != nil {
		t.Errorf("one pair gives %+v", d)
	}
}

func TestAFileIsKeptOnlyByItsWholeName(t *testing.T) {
	for text, want := range map[string]bool{"Files: data.go, a.go.tmpl, a.golden": false, "Files: data.go, pkg/{a.go, b.go}": true, "Edited a.go.": true} {
		if got := passageOf(text).has(fact{kind: edit, text: "pkg/a.go"}); got != want {
			t.Errorf("%q has a.go: %v", text, got)
		}
	}
}
