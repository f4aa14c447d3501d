// Package jsonl reads transcripts that are JSON Lines, from where it left off
// and past the damage that real files have. A format supplies a [Parser], and
// hands its files to [Read] and [Probe]; or a [Skimmer], and [Skim].
package jsonl

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/agent"
)

// batchBytes is how much of a file goes into one batch.
const batchBytes = 4 << 20

// Parser turns the records of one file into events. Its exported fields are
// saved in the cursor, so they must hold nothing that was said.
type Parser interface {
	// Record adds what a record holds to batch, and reports whether it knew the record.
	Record(record gjson.Result, batch *agent.Batch) bool
}

// Rereader is a [Parser] that keeps some of its state when its file is rewritten.
type Rereader interface {
	Reread(state []byte)
}

type cursor struct {
	position
	State json.RawMessage `json:"state"`
}

// Read implements [agent.Reader.Read] with a new parser.
func Read(ctx context.Context, path string, saved []byte, parser Parser, emit func(agent.Batch) error) error {
	return read(ctx, path, saved, parser, parsing(parser), emit)
}

// Skim is like [Read], with a new skimmer.
func Skim(ctx context.Context, path string, saved []byte, skimmer Skimmer, emit func(agent.Batch) error) error {
	return read(ctx, path, saved, skimmer, skimming(skimmer), emit)
}

// lineParser adds what a line holds to batch, and reports whether all of it was whole and known.
type lineParser func(line []byte, batch *agent.Batch) bool

func parsing(parser Parser) lineParser {
	return func(line []byte, batch *agent.Batch) bool {
		records, intact := salvage(own(line))
		for _, record := range records {
			intact = parser.Record(gjson.Parse(record), batch) && intact
		}
		return intact
	}
}

// read keeps state in the cursor.
func read(ctx context.Context, path string, saved []byte, state any, parse lineParser, emit func(agent.Batch) error) error {
	var from cursor
	_ = json.Unmarshal(saved, &from) // with no usable cursor, the whole file is read
	lines, err := open(path, from.position)
	if err != nil {
		return err
	}
	defer lines.close()
	if lines.offset > 0 {
		if err := json.Unmarshal(from.State, state); err != nil {
			return fmt.Errorf("%s: saved reading position: %w", path, err)
		}
	} else if rereader, ok := state.(Rereader); ok {
		rereader.Reread(from.State)
	}
	if lines.offset == 0 {
		saved = []byte("{}")
	}
	for {
		batch, stopped := readBatch(ctx, lines, parse)
		if err := ctx.Err(); err != nil {
			return err
		}
		if batch.Cursor, err = saveCursor(lines, state); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		// Nothing is stored of a session before its first event, so a title that comes alone is read again with what follows.
		if errors.Is(stopped, io.EOF) && isOnlyATitle(batch) {
			batch.Cursor = saved
		}
		saved = batch.Cursor
		// What came before a failure, as in a compressed file that was cut short, is still good.
		if err := emit(batch); err != nil || errors.Is(stopped, io.EOF) {
			return err
		}
		if stopped != nil {
			return fmt.Errorf("%s: %w", path, stopped)
		}
	}
}

func isOnlyATitle(batch agent.Batch) bool {
	if len(batch.Parts) != 1 || batch.Skipped > 0 {
		return false
	}
	part := batch.Parts[0]
	return part.Session.Title != "" && len(part.Events)+len(part.Retract) == 0
}

func readBatch(ctx context.Context, lines *lineReader, parse lineParser) (agent.Batch, error) {
	var batch agent.Batch
	for limit := lines.offset + batchBytes; lines.offset < limit; {
		if err := ctx.Err(); err != nil {
			return batch, err
		}
		line, err := lines.next()
		if errors.Is(err, errLongLine) {
			batch.Skipped, batch.Warning = batch.Skipped+1, err.Error()
			continue
		} else if err != nil {
			return batch, err
		}
		if !parse(line, &batch) {
			batch.Skipped++
		}
	}
	return batch, nil
}

func saveCursor(lines *lineReader, state any) ([]byte, error) {
	saved, err := json.Marshal(state)
	if err != nil {
		return nil, err
	}
	at, err := lines.position()
	if err != nil {
		return nil, err
	}
	return json.Marshal(cursor{position: at, State: saved})
}

// Probe implements [agent.Reader.Probe]: a file is recognised if one of its
// first records is.
func Probe(path string, recognise func(record gjson.Result) bool) (agent.Probe, error) {
	const enoughLines, mostBlanks = 100, 10_000
	var probe agent.Probe
	lines, err := open(path, position{})
	if err != nil {
		return probe, err
	}
	defer lines.close()
	var found, skipped bool
	for seen, blanks := 0, 0; seen < enoughLines && blanks < mostBlanks && (!probe.Recognised || probe.Created.IsZero()); {
		data, err := lines.next()
		line := own(data)
		// In a file that is recognised, Read keeps what comes before a failure, and reports it.
		if errors.Is(err, io.EOF) || err != nil && probe.Recognised {
			break
		}
		if errors.Is(err, errLongLine) {
			skipped = true
		} else if err != nil {
			return probe, fmt.Errorf("%s: %w", path, err)
		}
		if seen == 0 && strings.HasPrefix(line, "SQLite format 3") {
			break // records could be salvaged from its pages
		}
		if strings.TrimSpace(line) != "" {
			seen++
		} else {
			blanks++
		}
		records, _ := salvage(line)
		found = found || len(records) > 0
		for _, raw := range records[:min(enoughLines, len(records))] {
			record := gjson.Parse(raw)
			probe.Recognised = probe.Recognised || recognise(record)
			if probe.Created.IsZero() {
				probe.Created = Time(record.Get("timestamp"))
			}
		}
	}
	if skipped && !found {
		return probe, fmt.Errorf("%s: %w, and it has no other record", path, errLongLine)
	}
	return probe, nil
}

// Time reads an RFC 3339 time, and returns the zero time for anything else.
func Time(value gjson.Result) time.Time {
	t, _ := time.Parse(time.RFC3339Nano, value.Str)
	return Plausible(t)
}

// Plausible returns t in UTC, or the zero time for a year that no transcript
// has. Some of those could not even be stored.
func Plausible(t time.Time) time.Time {
	if t = t.UTC(); t.Year() < 1971 || t.Year() > 2200 {
		return time.Time{}
	}
	return t
}
