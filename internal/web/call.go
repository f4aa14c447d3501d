package web

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"

	"github.com/baton/baton/internal/team"
)

// call is one request to the API.
type call struct {
	*server
	Request *http.Request
	Caller  team.Caller
	query   url.Values
}

// Context ends when the caller has gone.
func (c *call) Context() context.Context { return c.Request.Context() }

// param returns a parameter of the query.
func (c *call) param(name string) string { return c.query.Get(name) }

// decode reads the body into what form points to. A misspelt field is an error, lest it pass for one that was left out.
func (c *call) decode(form any) error {
	body, err := io.ReadAll(c.Request.Body)
	if err != nil {
		return unreadable(err)
	}
	decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(body, []byte("\ufeff"))))
	decoder.DisallowUnknownFields()
	if err = decoder.Decode(form); err == nil {
		if _, err = decoder.Token(); errors.Is(err, io.EOF) {
			return nil
		} else if err == nil {
			err = errors.New("it has more than one value")
		}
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

// unreadable returns the error for a body that could not be read to its end.
func unreadable(err error) error {
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return err
	}
	return badRequest("the body could not be read: %v", err)
}
