package why

import (
	"context"
	"path"
	"strings"

	"github.com/baton/baton/internal/project"
)

// answerStored is for a project that has no checkout here, as on a hub. It goes by the history alone.
func (q *inquiry) answerStored(ctx context.Context, subject string) error {
	if hash := strings.ToLower(subject); project.IsHash(hash) {
		return q.ofLostCommit(ctx, hash)
	}
	if file, _, _, ok := cutLines(subject); ok {
		subject = file
		q.note("There is no checkout here to find the line in, so this is of the whole file.")
	}
	q.Path = path.Clean(subject)
	found, err := q.tellEdits(ctx, target{names: []name{{path: q.Path}}})
	if !found {
		q.note("No recorded session edited it. Give the path from the top of the repository.")
	}
	return err
}
