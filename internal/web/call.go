package web

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"

	"github.com/baton/baton/internal/team"
)

// Call is one request to the API.
type Call struct {
	*Server
	Request *http.Request
	Caller  team.Caller
	query   url.Values
}

// Context ends when the caller has gone.
func (c *Call) Context() context.Context { return c.Request.Context() }

// Param returns a parameter of the query.
func (c *Call) Param(name string) string { return c.query.Get(name) }

// Decode reads the body into what form points to. A misspelt field is an error, lest it pass for one that was left out.
func (c *Call) Decode(form any) error {
	decoder := json.NewDecoder(c.Request.Body)
	decoder.DisallowUnknownFields()
	err := decoder.Decode(form)
	if err == nil {
		if _, err = decoder.Token(); errors.Is(err, io.EOF) {
			return nil
		} else if err == nil {
			err = errors.New("it has more than one value")
		}
	}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return err
	}
	return badRequest("the body is not the JSON object that this route takes: %v", err)
}

// list returns items as JSON should have them: never null.
func list[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}
