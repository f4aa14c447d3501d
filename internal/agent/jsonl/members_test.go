package jsonl

import (
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// FuzzMembers holds the quick scanner to what gjson finds.
func FuzzMembers(f *testing.F) {
	f.Add(`{"a":"x\\","b\"":[1,{"c":"]}\""}, null] , "\u0064" : -1e3 ,"e":{}}`)
	f.Add(`{"cut":"sho`)
	f.Fuzz(func(t *testing.T, object string) {
		var got, want []string
		for name, value := range Members(object) {
			got = append(got, name, strings.TrimSpace(string(value)))
			for element := range Elements(string(value)) {
				got = append(got, strings.TrimSpace(string(element)))
			}
		}
		if !IsRecord(object) {
			return
		}
		gjson.Parse(object).ForEach(func(name, value gjson.Result) bool {
			if want = append(want, name.Str, value.Raw); value.IsArray() {
				for _, element := range value.Array() {
					want = append(want, element.Raw)
				}
			}
			return true
		})
		if !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
