package mcp

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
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
