package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/search"
	"github.com/baton/baton/internal/store"
)

const (
	usualHits = 6
	mostHits  = 20
	// mostPages bounds what one call to show may have to read.
	mostPages = 10_000
)

type searchInput struct {
	Query  string `json:"query"`
	Limit  int    `json:"limit,omitempty"`
	Agent  string `json:"agent,omitempty"`
	Branch string `json:"branch,omitempty"`
	Since  string `json:"since,omitempty" jsonschema:"2026-01-31 or 3d"`
	Until  string `json:"until,omitempty"`
	File   string `json:"file,omitempty" jsonschema:"sessions that edited it"`
	Layer  string `json:"layer,omitempty" jsonschema:"state|episode|artifact|memory"`
	Role   string `json:"role,omitempty" jsonschema:"user|assistant|tool"`
}

// searching answers with the searcher of the server's folder and audience.
func (s *Server) searching(ctx context.Context, answer func(context.Context, search.Searcher) (string, error)) (string, error) {
	return s.read(ctx, func(r store.Reader, _ config.Policy) (string, error) {
		searcher, err := search.From(ctx, r, s.Env, s.Dir)
		if err != nil {
			return "", err
		}
		return answer(ctx, searcher.For(s.Audience))
	})
}

func (s *Server) search(ctx context.Context, _ *sdk.CallToolRequest, in searchInput) (string, error) {
	return s.searching(ctx, in.answer)
}

func (in searchInput) answer(ctx context.Context, searcher search.Searcher) (string, error) {
	if in.Limit < 0 {
		return "", errors.New("limit must not be negative")
	}
	limit := min(cmp.Or(in.Limit, usualHits), mostHits)
	q, err := searcher.Query(search.Form{
		Text: in.Query, Limit: limit + 1, Agent: in.Agent, Branch: in.Branch,
		Since: in.Since, Until: in.Until, File: in.File, Layer: in.Layer, Role: in.Role,
	})
	if err != nil {
		return "", err
	}
	results, err := searcher.Find(ctx, q)
	if err != nil {
		return "", err
	}
	return paged(hitsText(results, limit), 1)
}

// hitsText gives as many hits as limit and one page allow, and says how to get the rest.
func hitsText(results search.Results, limit int) string {
	const roomForTheRest = 1000
	found := len(results.Hits)
	for results.Hits = results.Hits[:min(limit, found)]; len(results.Text()) > pageBytes-roomForTheRest; {
		results.Hits = results.Hits[:len(results.Hits)-1]
	}
	ending := "show opens a ref."
	switch {
	case found == 0:
		ending = "Nothing was found. Try other words."
	case found > len(results.Hits):
		ending += fmt.Sprintf(" There are more hits: raise limit (to %d at most), or add a filter.", mostHits)
	}
	return results.Text() + strings.Join(append(results.Notes, ending), "\n")
}

type showInput struct {
	Ref  string `json:"ref" jsonschema:"SESSION, SESSION:12 or SESSION:12-20"`
	Page int    `json:"page,omitempty"`
}

func (s *Server) show(ctx context.Context, _ *sdk.CallToolRequest, in showInput) (string, error) {
	return s.searching(ctx, in.answer)
}

func (in showInput) answer(ctx context.Context, searcher search.Searcher) (string, error) {
	if in.Page < 0 || in.Page > mostPages {
		return "", fmt.Errorf("page must be from 1 to %d", mostPages)
	}
	shown, err := searcher.Show(ctx, in.Ref, max(in.Page, 1)*pageBytes)
	if err != nil {
		return "", err
	}
	return paged(shown.Text, in.Page)
}
