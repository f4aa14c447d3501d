package session

import (
	"fmt"
	"strings"
	"time"
	"unicode"
)

// Member is a person or an agent that a hub admits.
type Member struct {
	// Name is given as the author or the reviewer of what the member does.
	Name string `json:"name"`
	// Agent is set for a program, which can never review.
	Agent   bool      `json:"agent"`
	Grants  []Grant   `json:"grants"`
	Added   time.Time `json:"added,omitzero"`
	Revoked time.Time `json:"revoked,omitzero"`
}

// Check returns what is wrong with a member, if anything is.
func (m Member) Check() error {
	const longestName = 64
	unfit := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-@", r)
	}
	if m.Name == "" || len(m.Name) > longestName || strings.ContainsFunc(m.Name, unfit) {
		return fmt.Errorf("%.80q cannot be a member's name: use up to %d letters, digits and ._-@", m.Name, longestName)
	}
	for _, g := range m.Grants {
		switch {
		case !g.Right.Includes(MayRead):
			return fmt.Errorf("%.20q is not a right: read, write or review", g.Right)
		case g.Project != AllProjects && len(g.Project) != len(Hash()):
			return fmt.Errorf("%.80q is not a project's key", g.Project)
		case m.Agent && g.Right == MayReview:
			return fmt.Errorf("%s is an agent, and only a person may review; give it the write right", m.Name)
		}
	}
	return nil
}

// Grant is a member's right in one project.
type Grant struct {
	// Project is a key, or [AllProjects]. Name is what the project was called when the right was given.
	Project string `json:"project"`
	Name    string `json:"name"`
	Right   Right  `json:"right"`
}

// AllProjects stands in a grant for every project, later ones too.
const AllProjects = "*"

// Right is what a member may do in a project.
type Right string

// The rights. Each includes those before it.
const (
	MayRead   Right = "read"
	MayWrite  Right = "write"  // add sessions, checkpoints and proposals
	MayReview Right = "review" // promote, reject, strike, approve and forget
)

// Includes reports whether who has r also has other.
func (r Right) Includes(other Right) bool {
	switch other {
	case MayRead:
		return r == MayRead || r == MayWrite || r == MayReview
	case MayWrite:
		return r == MayWrite || r == MayReview
	}
	return r == MayReview && other == MayReview
}
