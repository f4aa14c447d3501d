package digest

import (
	"strings"

	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/session"
)

// said is some text and the event that it came from.
type said struct {
	Event  string         `json:"event,omitempty"`
	Origin session.Origin `json:"origin,omitempty"`
	Text   string         `json:"text,omitempty"`
}

func (s said) abridged(limit int) said {
	// What has been abridged is a little over the limit, and would lose a line each time.
	if len(s.Text) > limit+len(cutMark)+cutRoom || !strings.Contains(s.Text, cutMark) {
		s.Text = abridge(s.Text, limit)
	}
	return s
}

func saidIn(e session.Event, limit int) said {
	return said{Event: e.ID, Origin: e.Origin, Text: strings.Clone(abridge(e.Text, limit))}
}

// abridge keeps whole lines from both ends: a reply has its result at the top
// and its open items at the bottom.
func abridge(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	head, tail := prose.Head(text, limit*2/3), prose.Tail(text, limit/3)
	if i := strings.LastIndex(head, "\n"); i > len(head)/2 {
		head = head[:i]
	} else {
		head += "…"
	}
	if i := strings.Index(tail, "\n"); i >= 0 && i < len(tail)/2 {
		tail = tail[i+1:]
	} else {
		tail = "…" + tail
	}
	if strings.Count(head, "```")%2 == 1 {
		head += "\n```"
	}
	if strings.Count(tail, "```")%2 == 1 {
		tail = "```\n" + tail
	}
	return head + "\n\n" + cutMark + "\n\n" + tail
}

const (
	cutMark = "[…]"
	// cutRoom is the most that abridge adds around the mark.
	cutRoom = 20
)
