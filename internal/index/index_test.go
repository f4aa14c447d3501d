package index

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/baton/baton/internal/property"
)

func needed(text string) (terms []string) {
	for _, t := range Terms(text) {
		if !t.Extra {
			terms = append(terms, t.Text)
		}
	}
	return terms
}

func TestSpellingsOfOneThingShareTheirTerms(t *testing.T) {
	for _, spellings := range [][]string{
		{"parse config", "parseConfig", "ParseConfig", "parse_config", "PARSE_CONFIG", "parse-config", "parsing configs"},
		{"http server", "HTTPServer", "httpServer"},
		{"creme brulee", "Crème brûlée", "Cre\u0300me bru\u0302le\u0301e", "ｃｒｅｍｅ　ｂｒｕｌｅｅ"},
		{"strasse lodz", "Straße Łódź"},
		{"f5cbb41", "F5CBB41", "f5cbb41d0c6a4e1f9b2a7c3d8e5f60718293a4b5"},
		{"한국어", "\u1112\u1161\u11ab\u1100\u116e\u11a8\u110b\u1165"},
		{"write", "wrote", "written"},
	} {
		for _, spelling := range spellings[1:] {
			if got, want := needed(spelling), needed(spellings[0]); !slices.Equal(got, want) || len(got) == 0 {
				t.Errorf("%q has the terms %q, and %q has %q", spelling, got, spellings[0], want)
			}
		}
	}
}

func TestUnspacedScriptsAreLookedForInPairs(t *testing.T) {
	for text, want := range map[string]string{"数据库": "数据 据库", "猫": "猫", "接続をretry": "接続 続を retri"} {
		if got := strings.Join(needed(text), " "); got != want {
			t.Errorf("%q needs %q, want %q", text, got, want)
		}
	}
}

func TestIrregularFormsAreSorted(t *testing.T) {
	if !slices.IsSortedFunc(irregular, func(a, b [2]string) int { return strings.Compare(a[0], b[0]) }) {
		t.Error("the binary search would miss some")
	}
}

func sourceOf(pages []Page) Source {
	return func() (data []byte, _ error) {
		if len(pages) > 0 {
			data, pages = pages[0].Data, pages[1:]
		}
		return data, nil
	}
}

func TestMergedSegmentsHoldExactlyWhatWasAdded(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		var b Builder
		var sources []Source
		want, numbers := map[string]int{}, map[int64]int{}
		for range rapid.IntRange(1, 5).Draw(t, "segments") {
			for range rapid.IntRange(1, 20).Draw(t, "documents") {
				stream := rapid.Int64Range(1, 300).Draw(t, "stream")
				numbers[stream] += rapid.IntRange(1, 200).Draw(t, "gap")
				text := ""
				for _, n := range rapid.SliceOfN(rapid.IntRange(0, 900), 0, 60).Draw(t, "words") {
					text += fmt.Sprintf("w%d ", n)
					want[fmt.Sprintf("w%d %d %d", n, stream, numbers[stream])]++
				}
				b.Add(stream, []Document{{Number: numbers[stream], Class: Output, Text: text}})
			}
			sources = append(sources, sourceOf(b.Pages()))
		}
		got, last := map[string]int{}, ""
		err := Merge(sources, func(page Page) error {
			for term, postings := range Entries(page.Data) {
				if string(term) <= last {
					t.Fatalf("%q comes after %q", term, last)
				}
				last = string(term)
				for run := range Runs(postings) {
					run.Each(func(number, frequency int, shape Shape) {
						if got[fmt.Sprintf("%s %d %d", term, run.Stream, number)] += frequency; shape.Class() != Output {
							t.Fatalf("the class is %d", shape.Class())
						}
					})
				}
			}
			if page.Last != last {
				t.Fatalf("the page is filed under %q, and ends in %q", page.Last, last)
			}
			return nil
		})
		if err != nil || !maps.Equal(got, want) {
			t.Fatalf("got %d postings and %v, want %d", len(got), err, len(want))
		}
	})
}

// FuzzIndex takes its input both as text, which must find itself, and as a damaged page.
func FuzzIndex(f *testing.F) {
	f.Add("parseHTTPConfig 数据库 crème f5cbb41d")
	f.Add("\x03abc\x05\x01\x01\xff\xff\xff")
	f.Fuzz(func(t *testing.T, text string) {
		var b Builder
		b.Add(1, []Document{{Number: 1, Text: text}})
		indexed := map[string]bool{}
		for _, page := range b.Pages() {
			for term := range Entries(page.Data) {
				indexed[string(term)] = true
			}
		}
		for _, term := range Terms(text) {
			if !indexed[term.Text] {
				t.Errorf("%q is looked for, and not indexed", term.Text)
			}
		}
		for _, postings := range Entries([]byte(text)) {
			for run := range Runs(postings) {
				run.Each(func(int, int, Shape) {})
			}
		}
	})
}
