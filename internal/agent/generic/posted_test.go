package generic_test

import (
	"reflect"
	"testing"

	"github.com/baton/baton/internal/agent/generic"
)

// FuzzParse checks that a post which is sent again gives the same events, and so is stored once.
func FuzzParse(f *testing.F) {
	f.Add(`{"session":"1","role":"user","text":"Go"}`+"\r\n\n"+`{"session":1,"source":"a","role":"tool","tool":{"edited":["x"]}}`, "key")
	f.Add(`{"session":"1","role":"user","text":""}`, "")
	f.Add("{\n[]", "")
	f.Fuzz(func(t *testing.T, body, name string) {
		first, firstErr := generic.Parse(body, name)
		again, err := generic.Parse(body, name)
		if (err == nil) != (firstErr == nil) || !reflect.DeepEqual(first, again) {
			t.Errorf("%+v, %v became %+v, %v", first, firstErr, again, err)
		}
	})
}
