package store

import (
	"bytes"
	"encoding/json"
	"fmt"
	"sync"

	"github.com/baton/baton/internal/swar"
	"github.com/baton/baton/session"
)

// blockBytes is the size at which a block is ended. Larger ones compress a
// little better, and make reading one event slower.
const blockBytes = 128 << 10

// block is a run of events, one a line. Its data is compressed while it is in the database.
type block struct {
	firstSeq, lastSeq int
	data              []byte
}

var lineBuffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func blocksOf(events []session.Event) (blocks []block, err error) {
	lines := lineBuffers.Get().(*bytes.Buffer)
	defer lineBuffers.Put(lines)
	for next := 0; next < len(events); {
		first := events[next].Seq
		for lines.Reset(); next < len(events) && lines.Len() < blockBytes; next++ {
			if err := writeLine(lines, events[next]); err != nil {
				return nil, err
			}
		}
		blocks = append(blocks, block{firstSeq: first, lastSeq: events[next-1].Seq, data: compress(lines.Bytes())})
	}
	return blocks, nil
}

func lineOf(e session.Event) ([]byte, error) {
	var line bytes.Buffer
	err := writeLine(&line, e)
	return line.Bytes(), err
}

// writeLine adds an event as a line of JSON. Its text, which is most of the archive, is quoted here and goes last.
func writeLine(lines *bytes.Buffer, e session.Event) error {
	text := e.Text
	e.Text = ""
	encoder := json.NewEncoder(lines)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(&e); err != nil || text == "" {
		return err
	}
	lines.Truncate(lines.Len() - len("}\n"))
	lines.Grow(len(text) + len(text)/8)
	line := append(lines.AvailableBuffer(), `,"text":"`...)
	lines.Write(append(appendEscaped(line, text), "\"}\n"...))
	return nil
}

func appendEscaped(out []byte, text string) []byte {
	for {
		n := swar.Verbatim(text)
		if out = append(out, text[:n]...); n == len(text) {
			return out
		}
		switch c := text[n]; c {
		case '\n':
			out = append(out, `\n`...)
		case '\t':
			out = append(out, `\t`...)
		case '"', '\\':
			out = append(out, '\\', c)
		default:
			out = fmt.Appendf(out, `\u%04x`, c)
		}
		text = text[n+1:]
	}
}
