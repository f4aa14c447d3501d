package session

import (
	"strings"
	"time"
)

// Injection is what baton gave a session at one time. Readers strip baton's own
// output from transcripts, so this is the only record of it.
type Injection struct {
	Time     time.Time `json:"time"`
	Occasion Occasion  `json:"occasion"`
	Project  string    `json:"project"`
	Audience Audience  `json:"audience"`
	// Text is without its fence. It is empty for a start at which there was nothing to say.
	Text string `json:"text"`
}

// Occasion says why a session was given something.
type Occasion string

// The occasions. The first four come from the [Moment] of a hook, and are spelled alike.
const (
	OnStart      Occasion = "start"
	OnResume     Occasion = "resume"
	OnCompaction Occasion = "compact"
	OnPrompt     Occasion = "prompt"   // news, or the handoff of an agent that takes none at its start
	OnContinue   Occasion = "continue" // the first prompt that baton continue wrote
	OnError      Occasion = "error"    // how an error was fixed before
	OnRequest    Occasion = "request"  // the answer of the handoff tool
)

// Inside returns baton's own output without the fences that [Fence] put around it.
func Inside(fenced string) string {
	return strings.ReplaceAll(strings.ReplaceAll(fenced, fenceOpen+"\n"+fenceNote+"\n", ""), "\n"+fenceClose, "")
}
