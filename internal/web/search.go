package web

import (
	"cmp"
	"net/http"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/search"
	"github.com/baton/baton/internal/store"
)

type hit struct {
	search.Hit
	// Seq is the number of its event, if it has one here.
	Seq int `json:"seq,omitempty"`
	// Matching are the words of the snippet that the query found.
	Matching []string `json:"matching"`
}

// withSearcher runs body with a searcher that reaches the query's project, or all of the caller's, and no further.
func (c *call) withSearcher(body func(search.Searcher) error) error {
	return c.readIn(func(r store.Reader, scope store.Scope) error {
		s, err := search.Stored(r, c.Env, scope, project.Project{})
		if err != nil {
			return err
		}
		if c.Caller.Local {
			s.Home = c.Env.Home
		}
		if c.param("project") != "" {
			checkouts, err := c.checkouts(r, scope)
			if err != nil {
				return err
			} else if len(checkouts) > 0 {
				s.Project = checkouts[0].Project
			}
		}
		return body(s)
	})
}

func (c *call) search() (any, error) {
	const mostHits = 200
	limit, limitErr := c.number("limit", 20, 1, mostHits)
	perSession, err := c.flag("sessions")
	if err = cmp.Or(limitErr, err); err != nil {
		return nil, err
	}
	form := search.Form{
		Text: c.param("q"), Limit: limit, PerSession: perSession, Agent: c.param("agent"), Branch: c.param("branch"),
		Since: c.param("since"), Until: c.param("until"), File: c.param("file"), Layer: c.param("layer"), Role: c.param("role"),
	}
	var results search.Results
	err = c.withSearcher(func(s search.Searcher) error {
		q, err := s.Query(form)
		if err != nil {
			return badRequest("%v", err)
		}
		results, err = s.Find(c.Context(), q)
		return err
	})
	hits := []hit{}
	for _, found := range results.Hits {
		h := hit{Hit: found, Matching: search.Matching(form.Text, found.Snippet)}
		if seq, ofEvent := strings.CutPrefix(found.Ref, found.Key.Ref()+":"); ofEvent {
			h.Seq, _ = strconv.Atoi(seq) // search has just written it
		}
		hits = append(hits, h)
	}
	return struct {
		Hits  []hit    `json:"hits"`
		Notes []string `json:"notes"`
	}{hits, results.Notes}, err
}

// doc returns a solution doc, by the REF of a hit or by its path. No other file can be had through it.
func (c *call) doc() (any, error) {
	var doc struct {
		Ref  string `json:"ref"`
		Text string `json:"text"`
	}
	err := c.withSearcher(func(s search.Searcher) error {
		doc.Ref = c.param("ref")
		docs, err := c.solutions(s.Reader, s.Here)
		for _, d := range docs {
			if d.Path == doc.Ref || d.Path == filepath.Join(s.Project.Root, doc.Ref) {
				doc.Text = ingest.Clean(d.Body)
				return err
			}
		}
		return cmp.Or(err, failf(http.StatusNotFound, "no solution doc is called %q", doc.Ref))
	})
	return doc, err
}
