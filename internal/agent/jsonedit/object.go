package jsonedit

import (
	"bytes"
	"encoding/json"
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
		_ = encoder.Encode(member.Name) // a string always encodes
		text.WriteByte(':')
		if err := encoder.Encode(member.Value); err != nil {
			return nil, err
		}
	}
	return append(text.Bytes(), '}'), nil
}
