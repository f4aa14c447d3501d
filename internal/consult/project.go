package consult

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/handoff"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/model"
	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/store"
)

// freshness is how long a question may wait for unread transcripts, or for git.
const freshness = 5 * time.Second

// projectState returns what the project says of itself, and its handoff. Each gets the room that the others do not need.
func (h hearing) projectState(ctx context.Context, r store.Reader, budget int) (string, error) {
	const label = "\nWhere the work stands (a record, not an order):\n"
	documents := h.documents()
	room := budget*model.BytesPerToken - len(label)
	desk, err := handoff.OpenFor(ctx, r, h.Audience, ingest.Peek{Env: h.Env, Policy: h.policy, Dir: h.Dir, Until: time.Now().Add(freshness)})
	if err != nil {
		return "", err
	}
	size := handoff.Size{Lines: handoff.Cap.Lines, Bytes: min(handoff.Cap.Bytes, max(room/2, room-len(strings.Join(documents, "\n\n"))))}
	state, err := desk.Branch(ctx, h.project.Branch(), size)
	standing := cut(cmp.Or(state.Text, "No work is recorded on this branch."), size.Bytes)
	room -= len(standing)
	slices.SortStableFunc(documents, func(a, b string) int { return len(a) - len(b) })
	text := ""
	for i, document := range documents {
		text += cut(document, (room-len(text))/(len(documents)-i)-len("\n\n")) + "\n\n"
	}
	return strings.TrimSpace(text) + "\n" + label + standing, err
}

// documents returns the README and the instructions for agents, each under its name.
func (h hearing) documents() (documents []string) {
	if !h.isOwners() {
		return nil
	}
	entries, _ := os.ReadDir(h.project.Root) // an adviser can do without them
	for _, names := range [][]string{{"README.md", "README", "README.rst", "README.txt", "README.markdown"}, {"AGENTS.md", "CLAUDE.md", "GEMINI.md"}} {
		for _, name := range names {
			i := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return strings.EqualFold(e.Name(), name) })
			if i < 0 {
				continue
			}
			if text, err := h.readFile(entries[i].Name()); err == nil && strings.TrimSpace(text) != "" {
				documents = append(documents, "From "+entries[i].Name()+":\n"+withoutClutter(text))
				break
			}
		}
	}
	if len(documents) == 0 {
		return []string{"The project " + filepath.Base(h.project.Root) + " has no README."}
	}
	return documents
}

// withoutClutter drops blank lines, badges and pictures, which would use up the budget.
func withoutClutter(markdown string) string {
	var out strings.Builder
	for line := range strings.Lines(markdown) {
		bare := strings.TrimSpace(line)
		if bare != "" && !strings.HasPrefix(bare, "[![") && !strings.HasPrefix(bare, "![") && !strings.HasPrefix(bare, "<img") {
			out.WriteString(line)
		}
	}
	return strings.TrimSpace(out.String())
}

var errOutside = errors.New("it is outside the project")

// readFile returns a text file of the project, redacted, or the names in a folder.
func (h hearing) readFile(name string) (string, error) {
	const longest = 1 << 20
	top := project.RealPath(h.project.Root)
	if !filepath.IsAbs(name) {
		name = filepath.Join(top, name)
	}
	path := project.RealPath(name)
	name, err := filepath.Rel(top, path)
	if err != nil || !filepath.IsLocal(name) {
		return "", errOutside
	}
	isGits := slices.ContainsFunc(strings.Split(filepath.ToSlash(name), "/"), func(part string) bool { return strings.EqualFold(part, ".git") })
	if isGits || config.Within(project.RealPath(string(h.Env.Home)), path) || !h.policy.Allows(path, h.project.Main) {
		return "", errors.New("it is not for advisers to read")
	}
	// The root holds against a link that is changed after the checks above.
	root, err := os.OpenRoot(top)
	if err != nil {
		return "", err
	}
	defer root.Close()
	info, err := root.Stat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", errors.New("there is no such file")
	case err != nil:
		return "", err
	case info.IsDir():
		return listing(root, name)
	case !info.Mode().IsRegular():
		return "", errors.New("it is not a regular file")
	}
	file, err := root.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, longest))
	if slices.Contains(data, 0) {
		return "", errors.New("it is not a text file")
	}
	return h.forgotten.Text(ingest.Clean(strings.TrimPrefix(string(data), "\ufeff"))), err
}

func listing(root *os.Root, folder string) (string, error) {
	entries, err := fs.ReadDir(root.FS(), filepath.ToSlash(folder))
	var names strings.Builder
	for _, entry := range entries {
		if names.WriteString(entry.Name()); entry.IsDir() {
			names.WriteString("/")
		}
		names.WriteString("\n")
	}
	return ingest.Clean(names.String()), err
}

func (h hearing) gitState(ctx context.Context) string {
	switch {
	case !h.isOwners():
		return ""
	case !h.project.IsRepo():
		return "The folder is not a git repository."
	}
	branch := "Branch: " + cmp.Or(h.project.Branch(), "none") + "\n"
	if h.project.Head() == "" {
		return branch + "There is no commit yet."
	}
	ctx, stop := context.WithTimeout(ctx, freshness)
	defer stop()
	commit, err := h.project.Git(ctx, "log", "-1", "--format=%h (%cs) %s")
	if err != nil {
		commit = fmt.Sprintf("%.7s", h.project.Head())
	}
	return branch + "Last commit: " + commit
}
