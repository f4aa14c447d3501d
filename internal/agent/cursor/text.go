package cursor

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/jsonedit"
	"github.com/baton/baton/internal/agent/jsonl"
)

// The lines that open each piece of the older format, which is plain text.
const (
	userLine, assistantLine = "user:", "assistant:"
	callLine, resultLine    = "[Tool call] ", "[Tool result]"
	thinkingLine            = "[Thinking]"
)

func probeText(path string) (agent.Probe, error) {
	const enough = 64 << 10
	start, err := jsonl.Head(path, enough)
	start = strings.TrimSpace(start)
	first, _, _ := strings.Cut(start, "\n")
	return agent.Probe{Recognised: strings.TrimSpace(first) == userLine && strings.Contains(start, "<user_query>")}, err
}

// piece is a line that opens something, and the lines up to the next such.
type piece struct {
	opening string
	lines   []string
}

func piecesOf(text string) (pieces []piece) {
	// What the user pasted may have such lines too.
	inQuery := false
	for line := range strings.SplitSeq(strings.ReplaceAll(text, "\r\n", "\n"), "\n") {
		last := len(pieces) - 1
		opens := line == userLine || line == assistantLine
		if last >= 0 && pieces[last].opening != userLine {
			opens = opens || strings.HasPrefix(line, callLine) || strings.HasPrefix(line, resultLine) || strings.HasPrefix(line, thinkingLine)
		}
		if opens && !inQuery {
			pieces = append(pieces, piece{opening: line})
		} else if last >= 0 {
			pieces[last].lines = append(pieces[last].lines, line)
			inQuery = pieces[last].opening == userLine && (inQuery || strings.HasPrefix(line, "<user_query>")) && !strings.Contains(line, "</user_query>")
		}
	}
	return pieces
}

// readText reads all of the file each time, since Cursor rewrites it.
func (p *parser) readText(emit func(agent.Batch) error) error {
	text, err := jsonl.Whole(p.path)
	if err != nil {
		return err
	}
	p.batch = &agent.Batch{Cursor: []byte("{}")}
	for _, piece := range piecesOf(text) {
		body := strings.Join(piece.lines, "\n")
		switch toolName, isCall := strings.CutPrefix(piece.opening, callLine); {
		case isCall:
			p.call(strings.TrimSpace(toolName), argumentsOf(piece.lines))
		case piece.opening == userLine:
			p.Open = nil
			p.prompt(body)
		case piece.opening == assistantLine:
			p.endCalls()
			p.reply(body, false)
		case strings.HasPrefix(piece.opening, thinkingLine):
			// Nothing marks where reasoning ends, so only its first line is known for such.
			p.reply(body, false)
		default:
			p.endCalls()
		}
	}
	return emit(*p.batch)
}

// argumentsOf reads lines of the form "  NAME: VALUE", where a value may run on.
func argumentsOf(lines []string) gjson.Result {
	var names, values []string
	for _, line := range lines {
		rest, indented := strings.CutPrefix(line, "  ")
		key, value, named := strings.Cut(rest, ": ")
		if indented && named && key != "" && strings.Trim(key, "abcdefghijklmnopqrstuvwxyz_") == "" && !slices.Contains(names, key) {
			names, values = append(names, key), append(values, value)
		} else if len(values) > 0 {
			values[len(values)-1] += "\n" + line
		}
	}
	var arguments jsonedit.Object
	for i, key := range names {
		arguments = append(arguments, jsonedit.Member{Name: key, Value: strings.TrimRight(values[i], "\n")})
	}
	data, _ := json.Marshal(arguments) // strings always encode
	return gjson.ParseBytes(data)
}
