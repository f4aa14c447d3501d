package safefile_test

import (
	"testing"

	"github.com/baton/baton/internal/safefile"
)

// FuzzSeal checks that any text comes back from under a seal, and that a change of any one byte shows.
func FuzzSeal(f *testing.F) {
	f.Add("sum=a&b -->\n", uint(9))
	f.Add("", uint(0))
	f.Fuzz(func(t *testing.T, text string, at uint) {
		for _, seal := range []safefile.Seal{{Before: "sum=", After: "&"}, {Before: "<!-- ", After: " -->\n"}} {
			data := seal.On(text)
			if got, sound := seal.Open(data); !seal.IsOn(data) || !sound || got != text {
				t.Errorf("%q was opened as %q, %v", data, got, sound)
			}
			data[at%uint(len(data))] ^= 1
			if _, sound := seal.Open(data); sound {
				t.Errorf("%q passes", data)
			}
		}
	})
}
