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
		fields, valid := fieldsOf(object, nil)
		if valid != IsRecord(object) {
			t.Fatalf("fieldsOf finds it valid: %v", valid)
		} else if !valid {
			return
		}
		for name, value := range Members(object) {
			if len(fields) == 0 || fields[0] != (Field{name, Lent{value}}) {
				t.Fatalf("the fields from %q on are %q", name, fields)
			}
			fields = fields[1:]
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

func TestWhatIsTakenFromALentValueOutlastsItsLine(t *testing.T) {
	line := []byte(`{"plain":"kiln","escaped":"a\nb","blocks":[{"text":"glaze"}],"object":{"n":7}}`)
	fields, _ := fieldsOf(lend(line), nil)
	kept := []string{own(line)[2:7], fields[3].Value.Member("n").Parse().Raw}
	for _, f := range fields {
		kept = append(kept, f.Value.Str(), f.Value.Text(), f.Value.Parse().String())
	}
	clear(line)
	if want := []string{"plain", "7", "kiln", "kiln", "kiln", "a\nb", "a\nb", "a\nb", "", "glaze", `[{"text":"glaze"}]`, "", "", `{"n":7}`}; !slices.Equal(kept, want) {
		t.Errorf("got %q, want %q", kept, want)
	}
}
