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
	f.Add(`{"a":"\ud83d\ude00 \ud83d \ud83d\u0041 \/\b\f\n\r\t","b":[0,-0.5E+2,true,false]} `)
	for _, value := range []string{`01`, `1.`, `-`, `1e`, `1e+`, `tru`, `"\x"`, `"\u12g4"`, `"\u+123"`, "\"\t\"", `[1,]`, `[1 2]`, `{"a"}`, `{"a":1,}`, `1}{`, ``} {
		f.Add(`{"a":` + value + `}`)
	}
	f.Fuzz(func(t *testing.T, object string) {
		if valid := strings.HasPrefix(object, "{") && gjson.Valid(object); IsRecord(object) != valid && len(object) < maxDepth {
			t.Fatalf("IsRecord is %v", !valid)
		}
		var got, want []string
		for name, value := range Members(object) {
			got = append(got, name, string(value), value.Parse().String())
			for element := range Elements(string(value)) {
				got = append(got, string(element))
			}
		}
		if !IsRecord(object) {
			return
		}
		gjson.Parse(object).ForEach(func(name, value gjson.Result) bool {
			if want = append(want, name.Str, value.Raw, value.String()); value.IsArray() {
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
