// Package property is for tests. [Check] tries a property on the same cases in
// every run, so that a failure comes from the code and not from the draw.
// To explore, set RAPID_SEED, and RAPID_CHECKS for more cases than 100.
package property

import (
	"flag"
	"testing"

	"pgregory.net/rapid"
)

func init() {
	// Set before any test runs, since parallel tests read it. The flag itself is parsed later, and wins.
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		_ = seed.Set("1") // a number always parses
	}
}

// Check fails the test if it finds a case for which holds does.
func Check(t *testing.T, holds func(*rapid.T)) {
	t.Helper()
	rapid.Check(t, holds)
}
