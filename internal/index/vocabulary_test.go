package index

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/baton/baton/internal/property"
)

func TestADictionaryNumbersKeysAsAMapWould(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		var d dictionary
		numbers := map[string]uint32{}
		// Few letters make many keys that begin alike, on both sides of the length that fits in a slot.
		for _, data := range rapid.SliceOfN(rapid.SliceOfN(rapid.SampledFrom([]byte("\x00a\xff")), 0, 10), 300, 600).Draw(t, "keys") {
			key := string(data)
			want, known := numbers[key]
			if !known {
				want = uint32(len(numbers))
				numbers[key] = want
			}
			if got, isNew := d.number(key); got != want || isNew == known || string(d.key(got)) != key {
				t.Fatalf("%q has number %d, want %d", key, got, want)
			}
		}
	})
}

func TestARecentWordHasTheTermsThatTheDictionaryGives(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		var v vocabulary
		// Many of these begin and end alike, and some have more parts than there is room for.
		for _, word := range rapid.SliceOfN(rapid.StringOfN(rapid.RuneFrom([]rune("aaaaaB_")), 1, 18, -1), 100, 300).Draw(t, "words") {
			if got := slices.Clone(v.idsOf(word)); !slices.Equal(got, v.lookUp(word)) {
				t.Fatalf("%q has the terms %v, want %v", word, got, v.lookUp(word))
			}
		}
	})
}
