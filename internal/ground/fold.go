package ground

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/model"
)

// Piece is a stretch of a transcript that a model reads at once.
type Piece struct {
	Text string
	// From and To are its first and last event. Through is the last that it has to the end:
	// a fold that stops here goes on after that one.
	From, To, Through int
}

// cut takes from lines as many as fit in room bytes, and at least one. With a negative room it takes all.
func cut(lines []line, room int) (piece Piece, rest []line) {
	var text strings.Builder
	for len(lines) > 0 {
		next := lines[0].text
		if lines[0].seq != piece.To {
			next = lines[0].label + next
		}
		if text.Len() == 0 {
			piece.From = lines[0].seq
		} else if room >= 0 && text.Len()+len(next) > room {
			break
		}
		text.WriteString(next)
		piece.To, lines = lines[0].seq, lines[1:]
	}
	if piece.Text, piece.Through = text.String(), piece.To; len(lines) > 0 && lines[0].seq == piece.To {
		piece.Through--
	}
	return piece, lines
}

// Fold is a reading of a transcript, piece by piece.
type Fold struct {
	// After is the last event that has been read before.
	After int
	// Request has the purpose, the system prompt and any schema. Its messages and its cap on tokens are filled in.
	Request model.Request
	// SoFar returns what has been made of the earlier pieces, in at most room bytes. It may be nil.
	SoFar func(room int) string
	// Take is handed the model's reply to each piece. An error ends the fold.
	Take func(piece Piece, reply string) error
}

const (
	// bytesPerToken is low, because code and logs take more tokens than prose.
	bytesPerToken = 3
	// A longer piece would get no longer reply, and so less of it would be told.
	longestPiece, longestReply = 120_000, 4000
	// frame allows for what a client and a chat template put around the text.
	frame = 300
)

// budget divides a window into the reply's tokens, and the bytes of what has been read and of the next piece.
func (f Fold) budget(window int) (reply, soFar, piece int) {
	reply = min(longestReply, window/4)
	room := (window-reply)*bytesPerToken - len(f.Request.System) - len(f.Request.Schema) - frame
	soFar = max(0, min(room/3, longestReply*bytesPerToken))
	return reply, soFar, max(longestLine, min(room-soFar, longestPiece))
}

// Fold has a model read the transcript. When a piece proves too long for the model, it goes on with shorter ones.
func (t *Transcript) Fold(ctx context.Context, c *model.Client, f Fold) error {
	const shortPiece = 4000
	window, longest := c.Window, longestPiece
	for lines := t.lines(f.After); len(lines) > 0; {
		tokens, roomSoFar, room := f.budget(window)
		piece, rest := cut(lines, min(room, longest))
		text := "<transcript>\n" + strings.ReplaceAll(piece.Text, "</transcript>", "[/transcript]") + "</transcript>"
		if f.SoFar != nil {
			text = strings.TrimSpace(f.SoFar(roomSoFar) + "\n\n" + text)
		}
		r := f.Request
		r.MaxTokens, r.Messages = tokens, []model.Message{model.User(text)}
		reply, err := c.Ask(ctx, r)
		switch {
		case errors.Is(err, model.TooLong) && window > config.SmallestWindow:
			used := tokens + (len(r.System)+len(r.Schema)+len(text))/bytesPerToken
			window = max(config.SmallestWindow, min(window, used)/2)
		case errors.Is(err, model.TooLong) && len(piece.Text) > 2*longestLine, errors.Is(err, model.CutOff) && len(piece.Text) > shortPiece:
			longest = len(piece.Text) / 2
		case err != nil:
			return err
		default:
			if err := f.Take(piece, reply.Text); err != nil {
				return err
			}
			lines = rest
		}
	}
	return nil
}

// Estimate returns about how many calls a fold would make, and how many tokens they would send and receive.
func (t *Transcript) Estimate(c *model.Client, f Fold) (calls, tokens int) {
	reply, soFar, room := f.budget(c.Window)
	for lines := t.lines(f.After); len(lines) > 0; calls++ {
		var piece Piece
		piece, lines = cut(lines, room)
		read := model.Tokens(piece.Text)
		tokens += model.Tokens(f.Request.System+string(f.Request.Schema)) + read + min(reply/2, read) + min(calls, 1)*soFar/8
	}
	return calls, tokens
}

// Numbers returns the numbers of the events with some ids, for showing a model what an earlier statement rests on.
func (t *Transcript) Numbers(ids []string) (numbers []int) {
	for _, e := range t.events {
		if slices.Contains(ids, e.ID) {
			numbers = append(numbers, e.Seq)
		}
	}
	return numbers
}
