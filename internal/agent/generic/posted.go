package generic

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/jsonl"
	"github.com/baton/baton/session"
)

// Parse reads the lines that were posted to a hub: all, or else none. A line's source becomes part of its session's id.
// Messages with no id are told by name from the same ones in a request with another name.
func Parse(body, name string) (agent.Batch, error) {
	const noSource = "\x00"
	p := &parser{Source: noSource}
	var all agent.Batch
	number := 0
	for line := range strings.Lines(strings.TrimPrefix(body, "\ufeff")) {
		if number, line = number+1, strings.TrimSpace(line); line == "" {
			continue
		}
		if !jsonl.IsRecord(line) {
			return all, fmt.Errorf("line %d is not one JSON object", number)
		}
		var one agent.Batch
		record := gjson.Parse(line)
		if !p.Record(record, &one) {
			return all, fmt.Errorf("line %d: %s", number, strings.Replace(one.Warning, "are skipped", "are refused", 1))
		}
		key, unnamed := one.Parts[0].Session.Key, gather(record).field("id") == ""
		part := all.Part(session.Key{Agent: Name, ID: strings.TrimPrefix(key.Source+"/", noSource+"/") + key.ID})
		for _, e := range one.Parts[0].Events {
			if unnamed && name != "" {
				e.ID = session.Hash(name, e.ID)
			}
			e.Identity = session.Hash(key.Source, e.ID, e.Identity)
			part.Events = append(part.Events, e)
		}
		all.Warning = cmp.Or(all.Warning, one.Warning)
	}
	return all, nil
}
