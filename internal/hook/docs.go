package hook

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/baton/baton/internal/digest"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/internal/solution"
	"github.com/baton/baton/internal/store"
)

// docText points to the solution doc that has the error which a command has met, or is empty. It
// needs no history, so it works in a fresh clone. Only a command with such an error gets this far.
func (c *call) docText(ctx context.Context, r store.Reader, scope store.Scope) (string, error) {
	const telling = 30
	line := sync.OnceValue(func() string { return digest.ErrorOf(ingest.Clean(digest.BothEnds(c.Output))) })
	folders := solution.Folders(c.env.Home, c.project.Root, func(key string) bool { return slices.Contains(scope.Projects, key) })
	docs, err := solution.Unforgotten(ctx, r, solution.Find(folders, func(text string) bool {
		// A person's doc has no signatures, but may quote the error.
		return strings.Contains(text, c.signature) || !strings.Contains(text, solution.SourceMark) && len(line()) >= telling && strings.Contains(text, line())
	}))
	docs = slices.DeleteFunc(docs, func(d *solution.Doc) bool { return d.Tells(c.key) })
	if len(docs) == 0 {
		return "", err
	}
	d, kind := docs[0], "solution doc"
	if d.IsGenerated() {
		kind = "generated, unreviewed " + kind
	}
	path := strings.TrimPrefix(d.Path, c.project.Root+string(filepath.Separator))
	text := fmt.Sprintf("A %s has this error: %s, “%s”. %s", kind, path, prose.Clip(d.Title, 120), prose.Clip(d.RootCause, 300))
	return ingest.Clean(strings.TrimSpace(text)) + "\n", nil
}
