package model

import (
	"encoding/json"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/model/wire"
)

// FuzzReply checks that a server's reply reads the same however it arrives, and that only whole objects are taken from it.
func FuzzReply(f *testing.F) {
	f.Add(`{"message":{"content":"a"},"done":false}` + "\n" + `{"done":true,"eval_count":2}`)
	f.Add(": hello\r\ndata: {\"choices\":[{\"delta\":{\"content\":\"a\"},\"finish_reason\":\"stop\"}]}\r\n\r\ndata: [DONE]\r\n")
	f.Add("event: x\ndata: {\"delta\":{\"text\":\"a\"}}\n\ndata: {\"error\":{\"code\":429,\"message\":\"slow\"}}\n")
	f.Add("Here [1]:\n```json\n{\"a\": [1]}\n```")
	f.Fuzz(func(t *testing.T, body string) {
		read := func(r io.Reader) (parts []part) {
			for next := objects(r); ; {
				object, err := next()
				if err != nil {
					return parts
				} else if !json.Valid(object) {
					t.Fatalf("took %q", object)
				}
				_ = wire.Server{}.RefusalIn(object)
				o := gjson.ParseBytes(object)
				parts = append(parts, readOllama(o), readOpenAI(o), readAnthropic(o))
			}
		}
		if whole, slow := read(strings.NewReader(body)), read(iotest.OneByteReader(strings.NewReader(body))); !slices.Equal(whole, slow) {
			t.Errorf("whole %+v, and byte by byte %+v", whole, slow)
		}
		if object := objectIn(body); object != "" && (object[0] != '{' || !json.Valid([]byte(object)) || !strings.Contains(body, object)) {
			t.Errorf("found %q", object)
		}
	})
}

func TestAnEventWithNoDataOnlyKeepsAStreamAlive(t *testing.T) {
	if object, err := objects(strings.NewReader("data:\n\ndata: {}\n\n"))(); string(object) != "{}" || err != nil {
		t.Errorf("got %q, %v", object, err)
	}
}
