package web

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"github.com/baton/baton/internal/memory"
	"github.com/baton/baton/internal/search"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/internal/team"
)

// statusError is an error that knows its HTTP status.
type statusError struct {
	status int
	error
}

// errAway answers while a hub's database cannot be had.
var errAway error = statusError{http.StatusServiceUnavailable, errors.New("the hub's database does not answer; send the same request again in a moment")}

// veiled returns what a member is told of the server's own failure, whose cause may name its files or its database.
func veiled(r *http.Request, cause error) error {
	if store.IsAway(cause) || r.Context().Err() != nil {
		return errAway
	}
	return failf(http.StatusInternalServerError, "the server failed; its log says why")
}

// failf returns an error that is sent with a status.
func failf(status int, format string, args ...any) error {
	return statusError{status, fmt.Errorf(format, args...)}
}

func badRequest(format string, args ...any) error {
	return failf(http.StatusBadRequest, format, args...)
}

// statusOf returns the status that an error is sent with.
func statusOf(err error) int {
	if known, ok := errors.AsType[statusError](err); ok {
		return known.status
	}
	switch _, tooLarge := errors.AsType[*http.MaxBytesError](err); {
	case tooLarge:
		return http.StatusRequestEntityTooLarge
	case errors.Is(err, team.ErrForbidden), errors.Is(err, memory.ErrBeyondReach):
		return http.StatusForbidden
	case errors.Is(err, store.ErrNotFound), errors.Is(err, search.ErrUnknownRef):
		return http.StatusNotFound
	case errors.Is(err, memory.ErrUnfit), errors.Is(err, team.ErrWhichProject), errors.Is(err, team.ErrLongName):
		return http.StatusBadRequest
	case errors.Is(err, memory.ErrDeclined):
		return http.StatusConflict
	}
	return http.StatusInternalServerError
}

// refuse answers with an error.
func refuse(w http.ResponseWriter, err error) {
	status, text := statusOf(err), err.Error()
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		text = fmt.Sprintf("the body is longer than %d bytes", tooLarge.Limit)
		w.Header().Set("Connection", "close") // or the rest of it would be waited for
	}
	switch status {
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", "Bearer")
	case http.StatusServiceUnavailable:
		w.Header().Set("Retry-After", "2")
	}
	send(w, status, struct {
		Error string `json:"error"`
	}{text})
}

func send(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // our own types always encode, so the caller has gone
}
