package pi

import (
	"slices"
	"strings"
)

// tree follows a session whose user moves between its branches. baton's history
// is a line, so the turns of a branch that is left are rewound, and those
// rewinds are withdrawn if the user comes back to it.
type tree struct {
	// Turns are in the order of the file. The first is the root, and has no prompt.
	Turns []turn `json:"turns,omitempty"`
	// Leaf is the last entry, and At the turn that it is in.
	Leaf string `json:"leaf,omitempty"`
	At   int    `json:"at,omitempty"`
}

// turn is a prompt and the entries up to the next.
type turn struct {
	// Entries has their ids, each followed by a space.
	Entries string `json:"entries"`
	Parent  int    `json:"parent,omitempty"`
	// Rewind is the id of the event that took the turn back, and Before the number of turns at that time.
	Rewind string `json:"rewind,omitempty"`
	Before int    `json:"before,omitempty"`
}

// moveTo prepares for an entry that follows parent. It returns the ids of the
// rewinds that this calls for, and of those that no longer hold.
func (t *tree) moveTo(parent, entry string) (left, rejoined []string) {
	if len(t.Turns) == 0 {
		t.Turns = []turn{{}}
	}
	if parent == t.Leaf {
		return nil, nil
	}
	at := slices.IndexFunc(t.Turns, func(turn turn) bool { return parent == "" || strings.Contains(" "+turn.Entries, " "+parent+" ") })
	if at < 0 {
		return nil, nil // the parent's line is damaged, and most likely was the last
	}
	t.At = at
	for i := len(t.Turns) - 1; i > t.At; i-- {
		if turn := &t.Turns[i]; turn.Rewind == "" {
			prompt, _, _ := strings.Cut(turn.Entries, " ")
			turn.Rewind, turn.Before = entry+"-rewind-"+prompt, len(t.Turns)
			left = append(left, turn.Rewind)
		}
	}
	for kept := t.At; kept > 0; kept = t.Turns[kept].Parent {
		// A rewind takes back the last turn that stands, so none may reach past one that is kept.
		for i := kept; i > t.Turns[kept].Parent; i-- {
			if turn := &t.Turns[i]; turn.Rewind != "" && turn.Before > kept {
				rejoined, turn.Rewind = append(rejoined, turn.Rewind), ""
			}
		}
	}
	return left, rejoined
}

func (t *tree) add(entry string, isPrompt bool) {
	if isPrompt {
		t.Turns, t.At = append(t.Turns, turn{Parent: t.At}), len(t.Turns)
	}
	t.Turns[t.At].Entries += entry + " "
	t.Leaf = entry
}
