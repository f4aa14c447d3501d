package team

import (
	"strings"

	"github.com/baton/baton/internal/agent/generic"
	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/session"
)

// WriterOf returns the member for whom [Caller.SessionIn] would make a key, or "" if it is not of that form.
func WriterOf(key session.Key) string {
	dot := strings.LastIndex(key.Source, ".")
	if tail := key.Source[dot+1:]; key.Agent != generic.Name || dot < 0 || len(tail) != 8 || !project.IsHash(tail) {
		return ""
	}
	return key.Source[:dot]
}
