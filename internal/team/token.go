package team

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"strings"

	"github.com/baton/baton/internal/store"
)

// TokenPrefix starts every token. Package redact knows it, so a token that is pasted into a session is not kept.
const TokenPrefix = "baton_hub_"

// ErrUnknownToken is returned alike for a token that never was, one that was replaced, and one that was revoked.
var ErrUnknownToken = errors.New("that token is unknown or has been revoked")

// newToken returns one of 260 random bits, which is why a plain hash is enough to store.
func newToken() (token string, hash []byte) {
	token = TokenPrefix + rand.Text() + rand.Text()
	return token, hashOf(token)
}

func hashOf(token string) []byte {
	sum := sha256.Sum256([]byte(token))
	return sum[:]
}

// Identify returns the member who has a token. It asks the store each time, so that a lost right counts at once on every hub.
func Identify(ctx context.Context, r store.Reader, token string) (Caller, error) {
	if !strings.HasPrefix(token, TokenPrefix) {
		return Caller{}, ErrUnknownToken
	}
	a, err := r.AdmissionOf(ctx, hashOf(token))
	if errors.Is(err, store.ErrNotFound) || err == nil && !a.Revoked.IsZero() {
		return Caller{}, ErrUnknownToken
	}
	return Caller{Member: a.Member}, err
}
