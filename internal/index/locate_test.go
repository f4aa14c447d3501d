package index

import (
	"slices"
	"strings"
	"testing"
)

func offsetsOf(query, text string) (offsets []int) {
	NewLocator(Terms(query)).Each(text, func(offset, _ int) { offsets = append(offsets, offset) })
	return slices.Compact(offsets)
}

func TestAWordIsLocatedWhereItStands(t *testing.T) {
	for _, c := range []struct {
		query, text string
		want        []int
	}{
		{"test", "the latest test, and a test", []int{11, 23}},
		{"break", "it isBroken", []int{3}},
		{"gocd", "use go_cd", []int{4}},
		{"東京", "東の東京と東京", []int{6, 15}},
	} {
		if got := offsetsOf(c.query, c.text); !slices.Equal(got, c.want) {
			t.Errorf("%q is at %v in %q, want %v", c.query, got, c.text, c.want)
		}
	}
}

func TestEveryWordLocatesItself(t *testing.T) {
	var words []string
	for _, pair := range irregular {
		words = append(words, pair[0])
	}
	for _, first := range "adfilstu" {
		for _, second := range " egklrsy" {
			for _, ending := range []string{"", "y", "e", "ying", "ing", "ies", "ied", "ed", "ly", "ility"} {
				words = append(words, string(first)+strings.TrimSpace(string(second))+ending)
			}
		}
	}
	for _, word := range words {
		if got := offsetsOf(word, ": "+word); !slices.Equal(got, []int{2}) {
			t.Errorf("%q is at %v", word, got)
		}
	}
}
