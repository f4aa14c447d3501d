package swar

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMarksAgreeWithTestingEachByte(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		data := rapid.SliceOfN(rapid.Byte(), Width, Width).Draw(t, "data")
		c, bound := rapid.SampledFrom(data).Draw(t, "c"), rapid.ByteMax(0x80).Draw(t, "bound")
		g := At(string(data), 0)
		for i, b := range data {
			marked := func(m Marks) bool { return m>>(8*i)&0xff != 0 }
			if marked(g.Equal(c)) != (b == c) || marked(g.Below(bound)) != (b < bound) || marked(g.NotASCII()) != (b >= 0x80) {
				t.Fatalf("byte %d is marked wrongly", i)
			}
		}
		if got, want := g.Equal(c).First(), strings.IndexByte(string(data), c); got != want {
			t.Fatalf("the first is at %d, want %d", got, want)
		}
	})
}

func TestVerbatimStopsAtWhatNeedsAnEscape(t *testing.T) {
	for length := range 3 * Width {
		for _, rest := range []string{"", `"`, `\n`, "\x1f and some more"} {
			if got := Verbatim(strings.Repeat("\xe9", length) + rest); got != length {
				t.Errorf("got %d before %q, want %d", got, rest, length)
			}
		}
	}
}

func TestASCIIStopsAtTheFirstOtherByte(t *testing.T) {
	for length := range 3 * Width {
		for _, rest := range []string{"", "\x80", "é and some more"} {
			if got := ASCII(strings.Repeat("\x7f", length) + rest); got != length {
				t.Errorf("got %d before %q, want %d", got, rest, length)
			}
		}
	}
}
