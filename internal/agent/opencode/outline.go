package opencode

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strconv"
)

// outline is enough to name a session's events once their rows are gone.
type outline struct {
	family string
	turns  []turn
}

type turn struct{ began, events int64 }

func (o *outline) open(began int64) {
	if len(o.turns) == 0 || o.turns[len(o.turns)-1].began != began {
		o.turns = append(o.turns, turn{began: began})
	}
}

func (o *outline) next() string {
	t := &o.turns[len(o.turns)-1]
	t.events++
	return o.identity(t.began, t.events)
}

func (o *outline) identity(began, number int64) string {
	return o.family + " " + strconv.FormatInt(began, 10) + " " + strconv.FormatInt(number, 10)
}

func (o *outline) has(began int64) bool {
	return slices.ContainsFunc(o.turns, func(t turn) bool { return t.began == began })
}

// beyond returns the identities at the outline's end that now lacks. Only there can a turn be undone.
func (o *outline) beyond(now outline) (identities []string) {
	for _, t := range slices.Backward(o.turns) {
		var kept int64
		i := slices.IndexFunc(now.turns, func(other turn) bool { return other.began == t.began })
		if i >= 0 {
			kept = now.turns[i].events
		}
		for number := kept + 1; number <= t.events; number++ {
			identities = append(identities, o.identity(t.began, number))
		}
		if i >= 0 {
			break
		}
	}
	return identities
}

// bytes keeps the last turns only. Between two readings, few are undone.
func (o *outline) bytes() []byte {
	const remembered = 16
	out := []byte(o.family + " ")
	for _, t := range o.turns[max(0, len(o.turns)-remembered):] {
		out = binary.AppendVarint(binary.AppendVarint(out, t.began), t.events)
	}
	return out
}

func parseOutline(saved []byte) (o outline) {
	family, rest, _ := bytes.Cut(saved, []byte(" "))
	o.family = string(family)
	for in := bytes.NewReader(rest); ; {
		began, _ := binary.ReadVarint(in) // if this fails, so does the next
		events, err := binary.ReadVarint(in)
		if err != nil {
			return o
		}
		o.turns = append(o.turns, turn{began, events})
	}
}
