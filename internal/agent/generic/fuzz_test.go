package generic

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/agent/jsonl"
)

// FuzzTime checks that a time which is read can be written and read again, and that no common spelling is misread.
func FuzzTime(f *testing.F) {
	for _, text := range []string{"1769851800000", "2026/1/31", "1/31/2026, 9:30:00 AM", "Sat, 31 Jan 2026 09:30:00 GMT", "January 31, 2026 at 9:30 am PST"} {
		f.Add(text, uint32(1769851800))
	}
	f.Fuzz(func(t *testing.T, text string, seconds uint32) {
		if read := jsonl.Plausible(parseTime(text)); !read.IsZero() && !parseTime(read.Format(time.RFC3339Nano)).Equal(read) {
			t.Errorf("%v is not read again", read)
		}
		at := time.Unix(int64(seconds), 0).UTC()
		for _, layout := range []string{time.RFC1123, time.RFC1123Z, time.ANSIC, time.RubyDate, time.DateTime, "1/2/2006 3:04:05 PM", "02/01/2006 15:04:05"} {
			if read := parseTime(at.Format(layout)); !read.IsZero() && !read.Equal(at) {
				t.Errorf("%s is read as %v", at.Format(layout), read)
			}
		}
	})
}

// FuzzPosted checks that a body which is taken has only whole events, each with an identity, whatever its line ends.
func FuzzPosted(f *testing.F) {
	f.Add("\ufeff" + `{"session":1,"role":"user","text":"Heat","source":"a"}` + "\n\n" + `{"Session":"b","role":"tool","id":"m","tool":{"command":"ls"}}`)
	f.Fuzz(func(t *testing.T, body string) {
		batch, err := Parse(body, "request")
		other, otherErr := Parse(strings.ReplaceAll(body, "\n", "\r\n"), "request")
		if fmt.Sprint(err) != fmt.Sprint(otherErr) || !reflect.DeepEqual(batch, other) {
			t.Errorf("got %v, and with CRLF %v", err, otherErr)
		}
		for _, part := range batch.Parts {
			for _, e := range part.Events {
				if e.Seq = 1; part.Session.ID == "" || e.Identity == "" || !e.IsWhole() {
					t.Errorf("ill-formed: %+v", e)
				}
			}
		}
	})
}
