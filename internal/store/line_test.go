package store

import (
	"encoding/json"
	"reflect"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/baton/baton/internal/property"
	"github.com/baton/baton/session"
)

// fill sets every field that v has, or leaves it zero, so that one which is added to an event is tested too.
func fill(t *rapid.T, v reflect.Value) {
	if rapid.IntRange(0, 4).Draw(t, "presence") == 0 {
		return
	}
	switch v.Kind() {
	case reflect.String:
		v.SetString(rapid.OneOf(rapid.String(), rapid.StringOf(rapid.RuneFrom([]rune("a\"\\\n\t\r\x00{[}é")))).Draw(t, "text"))
	case reflect.Bool:
		v.SetBool(true)
	case reflect.Int:
		v.SetInt(rapid.Int64Range(0, 1<<30).Draw(t, "number"))
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(t, v.Elem())
	case reflect.Slice:
		for range rapid.IntRange(1, 3).Draw(t, "length") {
			v.Set(reflect.Append(v, reflect.Zero(v.Type().Elem())))
			fill(t, v.Index(v.Len()-1))
		}
	case reflect.Struct:
		if when, ok := v.Addr().Interface().(*time.Time); ok {
			*when = time.Unix(0, rapid.Int64().Draw(t, "time")).UTC()
			return
		}
		for _, field := range v.Fields() {
			fill(t, field)
		}
	default:
		t.Fatalf("cannot fill a %s", v.Type())
	}
}

func TestALineReadsBackAsItsEvent(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		var want, got session.Event
		fill(t, reflect.ValueOf(&want).Elem())
		want.Identity = "" // it is kept beside the archive
		line, err := appendLine(nil, &want)
		if err == nil {
			err = json.Unmarshal(line, &got)
		}
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%s reads as %+v, %v", line, got, err)
		}
	})
}
