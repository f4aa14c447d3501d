package gemini

import (
	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/jsonl"
)

func probeDocument(path string) (agent.Probe, error) {
	const enough = 4096
	text, err := jsonl.Head(path, enough)
	start := gjson.Parse(text)
	return agent.Probe{Recognised: isHeader(start), Created: jsonl.Time(start.Get("startTime"))}, err
}

// readDocument reads an older session, which is one JSON object. It reads all of it each time,
// since the whole file is rewritten with each message.
func (p *parser) readDocument(emit func(agent.Batch) error) error {
	document, err := jsonl.Whole(p.path)
	if err != nil {
		return err
	}
	batch := agent.Batch{Cursor: []byte("{}")}
	if !p.Record(gjson.Parse(document), &batch) {
		batch.Skipped++
	}
	return emit(batch)
}
