package transfer

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/baton/baton/internal/agent/jsonl"
	"github.com/baton/baton/internal/store"
)

// Strangers returns the members of an export whom the store does not have. [Import] passes them over,
// since whoever wrote the file has their tokens: admitting them is for a person to ask for.
func Strangers(ctx context.Context, r store.Reader, path string) (strangers []store.Admission, err error) {
	err = jsonl.EachLine(path, func(number int, text string) error {
		var l line
		if !strings.Contains(text, `"token_hash"`) || json.Unmarshal([]byte(text), &l) != nil || l.Member == nil {
			return nil //nolint:nilerr // Import reports the damaged lines
		}
		if err := l.Member.Check(); err != nil {
			return fmt.Errorf("%s:%d: %w", path, number, err)
		} else if len(l.Member.TokenHash) != sha256.Size {
			return fmt.Errorf("%s:%d: the hash of %s's token is damaged", path, number, l.Member.Name)
		}
		// One who is here stays as they are, so that an old export undoes no revocation.
		known, err := store.OrZero(r.Admission(ctx, l.Member.Name))
		if known.Name == "" {
			strangers = append(strangers, *l.Member)
		}
		return err
	})
	return strangers, err
}
