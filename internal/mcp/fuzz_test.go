package mcp

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/baton/baton/internal/terminal"
	"github.com/baton/baton/session"
)

// FuzzTransport checks that every line is either taken or answered, and that none costs the session its next request.
func FuzzTransport(f *testing.F) {
	f.Add([]byte("\ufeff" + `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"search"}}` + "\r\n\n" + `{"jsonrpc":"2.0","id":"a"}`))
	f.Add([]byte("[1]\n{\"id\":1e99,\"result\":{}}\nContent-Length: 2\n"))
	f.Fuzz(func(t *testing.T, input []byte) {
		var out bytes.Buffer
		input = append(bytes.Clone(input), "\n"+`{"jsonrpc":"2.0","method":"last"}`...)
		waiting := 0
		for line := range bytes.Lines(input) {
			if len(bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff")))) > 0 {
				waiting++
			}
		}
		connection := newTransport(bytes.NewReader(input), &out)
		defer connection.Close()
		var last jsonrpc.Message
		for ; waiting > bytes.Count(out.Bytes(), []byte("\n")); waiting-- {
			var err error
			if last, err = connection.Read(t.Context()); err != nil {
				t.Fatal(err)
			}
		}
		if request, ok := last.(*jsonrpc.Request); !ok || request.Method != "last" {
			t.Errorf("the last message is %+v", last)
		}
		for answer := range bytes.Lines(out.Bytes()) {
			if !json.Valid(answer) {
				t.Errorf("answered %q", answer)
			}
		}
	})
}

// FuzzPages checks that the pages of any text each fit a reply, and have all of its words between them.
func FuzzPages(f *testing.F) {
	f.Add("a line\n", uint16(3000))
	f.Add("é→", uint16(5000))
	f.Fuzz(func(t *testing.T, piece string, times uint16) {
		text := strings.Repeat(terminal.Plain(piece), min(int(times), 5*pageBytes/(len(piece)+1)))
		var whole strings.Builder
		for n, more := 1, true; more; n++ {
			page, err := paged(text, n)
			if err != nil || len(page) > pageBytes {
				t.Fatalf("page %d has %d bytes: %v", n, len(page), err)
			}
			_, err = paged(text, n+1)
			if page, more = session.Inside(page), err == nil; more {
				page = page[:strings.LastIndex(page, "More: ")]
			}
			whole.WriteString(page)
		}
		squeezed := func(text string) string { return strings.Join(strings.Fields(text), "") }
		// A fence's tags are defused.
		if !strings.Contains(strings.ToLower(text), "baton") && squeezed(whole.String()) != squeezed(text) {
			t.Errorf("the pages have %q", whole.String())
		}
	})
}
