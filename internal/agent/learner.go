package agent

import "github.com/baton/baton/internal/config"

// Learner is a [Host] that takes its standing notes and its skills from other places than AGENTS.md and .agents/skills.
type Learner interface {
	// Schooling returns those places, for work in the checkout at root.
	Schooling(env config.Env, root string) Schooling
}

// Schooling is where an agent can be taught.
type Schooling struct {
	// Notes is the file that it reads at every start. It need not exist.
	Notes string
	// Separator stands between the file's entries. Without one the file is Markdown.
	Separator string
	// Limit is the most characters that the file may have, or 0.
	Limit int
	// Lock is a file that the agent holds with flock while it writes, if it does.
	Lock string
	// Skills are folders with a SKILL.md somewhere below for each skill. New ones go in the first.
	Skills []string
	// Bank is its bank in Hindsight, if it has one.
	Bank string
}
