// Package rig drives the real agents against a mock model on
// loopback, in a scratch home, with no account.
//
// Start with [New], pick a [Client], and give each prompt the steps that the
// model should take in answer:
//
//	w := rig.New(t)
//	w.Claude().Run("Add a greeting.", rig.Write("hi.txt", "hi\n"), rig.UsageLimit())
//	turn := w.Codex().Run("Carry on.", rig.Say("Will do."))
//	turn.FirstRequest().Text // what Codex told the model
//
// Several sessions can be open at once, but a World runs one turn at a time.
// Any fault in the rig or a client fails the test, so nothing returns an error.
//
// .ci/clients installs the clients in the folder that BATON_TEST_CLIENTS names.
// Without it tests skip, or fail if CI is set. The rig needs a Unix system.
package rig
