package session

// Rationale is the section of an episode for a model's account of why things were done.
const Rationale Section = "Rationale"

// Chunk is a range of a session's events, by their numbers.
type Chunk struct {
	From int `json:"from"`
	To   int `json:"to"`
}

// Compression is what a model has made of a session, and the events have borne out.
type Compression struct {
	// Compressor names the prompt's version and the model.
	Compressor string    `json:"compressor"`
	Readings   []Reading `json:"readings"`
}

// Reading is what a model has made of a session's work on one branch.
type Reading struct {
	Turns
	// Chunks are the pieces that the model read. Through is the last event that it has read to the end.
	Chunks  []Chunk `json:"chunks"`
	Through int     `json:"through"`
	Items   []Item  `json:"items"`
	// Wishes are the owner's lasting preferences, which may be proposed as memories.
	Wishes []Item `json:"wishes,omitempty"`
}

// Turns names the turns that a session has spent on one branch.
type Turns struct {
	// Prompts holds the ids of the events that opened them.
	Prompts []string `json:"prompts"`
	// Mark changes when anything more is said or done in them.
	Mark string `json:"mark"`
}

// EpisodeRef names an episode that a state rests on.
type EpisodeRef struct {
	Key
	// Ref is what show takes.
	Ref string `json:"ref"`
	// Number is 0 for a session that has not closed yet.
	Number     int64  `json:"number"`
	Compressor string `json:"compressor,omitempty"`
}
