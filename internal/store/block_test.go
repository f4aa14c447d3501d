package store

import (
	"encoding/json"
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"github.com/baton/baton/session"
)

func TestALineReadsBackAsItsEvent(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.OneOf(rapid.String(), rapid.StringOf(rapid.RuneFrom([]rune("a\"\\\n\t\r\x00}é")))).Draw(t, "text")
		want := session.Event{ID: text, Seq: 1, Kind: session.Call, Text: text, Tool: &session.Tool{Name: text}}
		line, err := lineOf(want)
		var got session.Event
		if err == nil {
			err = json.Unmarshal(line, &got)
		}
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%s reads as %+v, %v", line, got, err)
		}
	})
}
