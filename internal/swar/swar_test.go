package swar

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/baton/baton/internal/property"
)

func TestMarksAgreeWithTestingEachByte(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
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

func TestVerbatimTakesEveryOtherByteAsItIs(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		text := rapid.SliceOf(rapid.OneOf(rapid.ByteMin(' '), rapid.SampledFrom([]byte("\x00\x1f !\"#[\\]\x80\xa2\xdc")))).Draw(t, "text")
		if got, want := Verbatim(string(text)), slices.IndexFunc(append(text, 0), func(c byte) bool { return c < ' ' || c == '"' || c == '\\' }); got != want {
			t.Fatalf("got %d in %q, want %d", got, text, want)
		}
	})
}

func textOf(t *rapid.T, pieces ...string) string {
	return strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 20).Draw(t, "pieces"), "")
}

func TestIndexFoldFindsAWordInAnyCase(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		text := textOf(t, "ba", "BA", "to", "tO", "n", "N", "b...n", "é", "\x02\x01\x14\x0f\x0e")
		if got, want := IndexFold(text, "baton"), strings.Index(strings.ToLower(text), "baton"); got != want {
			t.Fatalf("got %d in %q, want %d", got, text, want)
		}
	})
}

func TestASieveStopsAtEveryAnchor(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		length, anyCase := rapid.IntRange(1, 4).Draw(t, "length"), rapid.Bool().Draw(t, "anyCase")
		const anchor = "token"
		s := NewSieve(length, anyCase)
		s.Add(anchor)
		text := textOf(t, "to", "TO", "k", "K", "e", "n", "-----")
		for from := range len(text) + 1 {
			searched := text[from:]
			if anyCase {
				searched = strings.ToLower(searched)
			}
			before, _, _ := strings.Cut(searched, anchor[:length])
			// It may stop sooner, where other bytes have the anchor's hash.
			if got := s.Next(text, from); got < from || got > from+len(before) {
				t.Fatalf("got %d in %q from %d, want %d at most", got, text, from, from+len(before))
			}
		}
	})
}

func TestASieveSeldomStopsElsewhere(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	letters := make([]byte, 100_000)
	for i := range letters {
		letters[i] = 'a' + byte(random.IntN(26))
	}
	for length := 1; length <= 4; length++ {
		const anchor = "token"
		s, text, alarms := NewSieve(length, true), string(letters), 0
		s.Add(anchor)
		for at := s.Next(text, 0); at < len(text); at = s.Next(text, at+1) {
			if !strings.HasPrefix(text[at:], anchor[:length]) {
				alarms++
			}
		}
		if alarms > len(text)/1000 {
			t.Errorf("going by %d bytes, it stopped in vain %d times in %d", length, alarms, len(text))
		}
	}
}
