package jsonedit

import (
	"bytes"
	"encoding/json"
	"strings"
)

// Object is a JSON object whose members keep their order, for names that a struct cannot fix.
type Object []Member

// Member is one name and its value.
type Member struct {
	Name  string
	Value any
}

// MarshalJSON implements [json.Marshaler].
func (o Object) MarshalJSON() ([]byte, error) {
	text := bytes.NewBufferString("{")
	encoder := json.NewEncoder(text)
	encoder.SetEscapeHTML(false)
	for i, member := range o {
		if i > 0 {
			text.WriteByte(',')
		}
		text.WriteString(Quote(member.Name) + ":")
		if err := encoder.Encode(member.Value); err != nil {
			return nil, err
		}
	}
	return append(text.Bytes(), '}'), nil
}

// Quote spells a string, and unlike [json.Marshal] leaves <, > and & as they are.
func Quote(text string) string {
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return strings.TrimSpace(quoted.String())
}
