// Package embed gets vectors for text from Ollama or an OpenAI-compatible
// server, and packs them for the store. [New] returns the user's choice of model.
package embed

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/model/wire"
	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/internal/redact"
)

// Model is an embedding model on a server.
type Model struct {
	// ID is PROVIDER/NAME. Vectors are stored under it, so those of two models never meet.
	ID string

	name, path string
	server     wire.Server
}

// Choice returns the id of the model that BATON_EMBED or the settings name, or "" if they name none.
func Choice(env config.Env, settings config.EmbedSettings) string {
	if id := strings.TrimSpace(cmp.Or(env.Getenv("BATON_EMBED"), settings.Model)); id != "off" {
		return id
	}
	return ""
}

// New returns the model that the user chose, or nil if there is none.
func New(env config.Env, settings config.EmbedSettings) (*Model, error) {
	id := Choice(env, settings)
	if id == "" {
		return nil, nil
	}
	provider, name, _ := strings.Cut(id, "/")
	m := &Model{ID: id, name: name, path: "/embeddings"}
	switch {
	case name == "", provider != wire.Ollama && provider != wire.OpenAI:
		return nil, fmt.Errorf("the embedding model %q is not ollama/NAME or openai/NAME", id)
	case provider == wire.Ollama:
		m.path = "/api/embed"
	}
	m.server = wire.Locate(env, provider, cmp.Or(env.Getenv("BATON_EMBED_URL"), settings.URL), env.Getenv("BATON_EMBED_KEY"))
	return m, nil
}

// Query returns the vector of a search.
func (m *Model) Query(ctx context.Context, text string) (Vector, error) {
	prefix, _ := m.prefixes()
	vectors, err := m.embed(ctx, prefix, []string{redact.Text(text)})
	if err != nil {
		return nil, err
	}
	return vectors[0], nil
}

// Passages returns the vectors of texts that are to be found.
func (m *Model) Passages(ctx context.Context, texts []string) ([]Vector, error) {
	_, prefix := m.prefixes()
	return m.embed(ctx, prefix, texts)
}

// prefixes returns what a family of models was trained to see before a query and a passage.
func (m *Model) prefixes() (query, passage string) {
	switch name := prose.Words(m.name); {
	case name.HasAny("e5"):
		return "query: ", "passage: "
	case name.HasAny("nomic"):
		return "search_query: ", "search_document: "
	case name.HasAny("mxbai", "arctic"), name.HasAny("bge") && name.HasAny("en"):
		return "Represent this sentence for searching relevant passages: ", ""
	}
	return "", ""
}

// ErrRejected marks a request that the server refused for what was in it, as when a text is too long.
var ErrRejected = errors.New("the text was refused")

type request struct {
	Model string   `json:"model"`
	Input []string `json:"input"`
}

// reply has the members of both protocols.
type reply struct {
	Embeddings []Vector `json:"embeddings"`
	Data       []struct {
		Index     int    `json:"index"`
		Embedding Vector `json:"embedding"`
	} `json:"data"`
}

func (m *Model) embed(ctx context.Context, prefix string, texts []string) ([]Vector, error) {
	ask := request{Model: m.name}
	for _, text := range texts {
		ask.Input = append(ask.Input, prefix+text)
	}
	body, err := m.post(ctx, ask)
	if err != nil {
		return nil, fmt.Errorf("%s at %s: %w", m.ID, m.server, err)
	}
	var r reply
	if err := json.Unmarshal(body, &r); err != nil {
		return nil, fmt.Errorf("%s: its reply is not the JSON expected: %w", m.ID, err)
	}
	vectors := slices.Concat(r.Embeddings, make([]Vector, len(r.Data)))
	for i, entry := range r.Data {
		// Some servers leave the index out.
		if 0 <= entry.Index && entry.Index < len(vectors) && vectors[entry.Index] == nil {
			i = entry.Index
		}
		vectors[i] = entry.Embedding
	}
	if len(vectors) != len(texts) {
		return nil, fmt.Errorf("%s gave %d vectors for %d texts", m.ID, len(vectors), len(texts))
	}
	for _, v := range vectors {
		if len(v) == 0 || len(v) != len(vectors[0]) {
			return nil, fmt.Errorf("%s gave vectors that are empty or differ in length", m.ID)
		}
		v.normalise()
	}
	return vectors, nil
}

func (m *Model) post(ctx context.Context, ask request) ([]byte, error) {
	reply, err := m.server.Post(ctx, m.path, ask)
	if r, ok := errors.AsType[*wire.Refusal](err); ok && (r.Status == http.StatusBadRequest || r.Status == http.StatusRequestEntityTooLarge) {
		return nil, fmt.Errorf("%w: %s", ErrRejected, r.Message)
	} else if err != nil {
		return nil, err
	}
	defer reply.Close()
	body, err := io.ReadAll(io.LimitReader(reply, wire.LongestReply))
	if refusal := m.server.RefusalIn(body); refusal != nil {
		return nil, refusal
	}
	return body, err
}
