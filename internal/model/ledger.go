package model

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/safefile"
)

// Call is an entry of the ledger, which holds no text of any request or reply.
//
// The ledger is a file a day, of JSON Lines. A call is written twice: before it is made,
// with the most that it may cost, and after, with what it did. So calls in flight count
// against the cap, and so does one whose process died.
type Call struct {
	ID           string    `json:"id"`
	Time         time.Time `json:"time"`
	Model        string    `json:"model"`
	Purpose      string    `json:"purpose"`
	Role         string    `json:"role,omitempty"`
	InputTokens  int       `json:"input_tokens"`
	OutputTokens int       `json:"output_tokens"`
	Millis       int64     `json:"ms,omitempty"`
	Ended        bool      `json:"ended,omitempty"`
	Fault        Fault     `json:"fault,omitempty"`
}

// Interrupted is the fault of a call that its caller gave up.
const Interrupted Fault = "was interrupted"

const ledgerSuffix = ".jsonl"

func ledgerOf(home config.Home, day time.Time) string {
	return filepath.Join(home.Ledger(), day.Local().Format(time.DateOnly)+ledgerSuffix)
}

// Calls returns the calls made on the day of since and later, oldest first.
func Calls(home config.Home, since time.Time) ([]Call, error) {
	files, err := os.ReadDir(home.Ledger())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var calls []Call
	position := map[string]int{}
	for _, file := range files {
		if !strings.HasSuffix(file.Name(), ledgerSuffix) || file.Name() < filepath.Base(ledgerOf(home, since)) {
			continue
		}
		data, err := safefile.Read(filepath.Join(home.Ledger(), file.Name()))
		if err != nil {
			return nil, err
		}
		for line := range bytes.Lines(data) {
			var call Call
			if json.Unmarshal(line, &call) != nil {
				continue // a blank line, or one that a crash cut short
			}
			if i, known := position[call.ID]; known {
				calls[i] = call
			} else {
				position[call.ID], calls = len(calls), append(calls, call)
			}
		}
	}
	return calls, nil
}

// SpentOn returns the tokens that count against the cap of a day.
func SpentOn(day time.Time, calls []Call) (tokens int) {
	for _, call := range calls {
		if call.Time.Local().Format(time.DateOnly) == day.Local().Format(time.DateOnly) {
			tokens += call.InputTokens + call.OutputTokens
		}
	}
	return tokens
}

// reserve enters a call at what it has cost so far and the most that one more attempt may, if the cap allows that.
func (c *Client) reserve(ctx context.Context, call Call, r Request) (err error) {
	lock := safefile.LockAt(filepath.Join(c.env.Home.Ledger(), "lock"))
	if err := lock.Wait(ctx); err != nil {
		return fmt.Errorf("lock the ledger: %w", err)
	}
	defer func() { err = errors.Join(err, lock.Close()) }()
	others, err := Calls(c.env.Home, call.Time)
	if err != nil {
		return err
	}
	others = slices.DeleteFunc(others, func(other Call) bool { return other.ID == call.ID })
	call.InputTokens, call.OutputTokens = call.InputTokens+r.inputTokens(), call.OutputTokens+r.MaxTokens
	if spent, need := SpentOn(call.Time, others), call.InputTokens+call.OutputTokens; spent+need > c.settings.DailyTokens {
		over := c.fail(OverCap, fmt.Sprintf("%d of %d are spent, and this call may take %d", spent, c.settings.DailyTokens, need))
		year, month, day := call.Time.Local().Date()
		over.RetryAfter = time.Date(year, month, day+1, 0, 0, 0, 0, time.Local).Sub(call.Time)
		return over
	}
	return c.enter(call)
}

// settle enters how a call ended.
func (c *Client) settle(call Call, took time.Duration, failure error) error {
	call.Ended, call.Millis = true, took.Milliseconds()
	if failure != nil && !errors.As(failure, &call.Fault) {
		call.Fault = Interrupted
	}
	return c.enter(call)
}

func (c *Client) enter(call Call) error {
	line, err := json.Marshal(call)
	if err != nil {
		return err
	}
	// The break comes first, so that a line which a crash cut short spoils no other.
	return safefile.Append(ledgerOf(c.env.Home, call.Time), "\n"+string(line))
}
