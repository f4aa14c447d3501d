//go:build unix

package rig

import (
	"context"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/store/pgtest"
)

// Hindsight starts a real Hindsight on loopback for the rest of the test, and returns its address.
// Its model is its own mock, its embeddings are made here, and its PostgreSQL is a scratch one.
func (w *World) Hindsight() string {
	w.t.Helper()
	program, port := Installed(w.t, "hindsight", "bin/hindsight-api"), fmt.Sprint(w.freePort())
	embedder := httptest.NewServer(http.HandlerFunc(embedByWords))
	w.t.Cleanup(embedder.Close)
	// Its driver knows neither the short scheme nor our options.
	hindsightDatabase, _, _ := strings.Cut(strings.Replace(pgtest.Database(w.t), "postgres:", "postgresql:", 1), "?")
	for name, value := range map[string]string{
		"HOST": "127.0.0.1", "PORT": port, "DATABASE_URL": hindsightDatabase, "LLM_PROVIDER": "mock", "RERANKER_PROVIDER": "rrf", "MCP_ENABLED": "false",
		"EMBEDDINGS_PROVIDER": "openai", "EMBEDDINGS_OPENAI_BASE_URL": embedder.URL, "EMBEDDINGS_OPENAI_API_KEY": "dummy", "EMBEDDINGS_OPENAI_MODEL": "words",
	} {
		w.Setenv("HINDSIGHT_API_"+name, value)
	}
	w.Setenv("LITELLM_LOCAL_MODEL_COST_MAP", "True") // or it is downloaded
	w.serve(program)
	url := "http://127.0.0.1:" + port
	w.Await("Hindsight to be healthy", func() bool {
		response, err := http.Get(url + "/health")
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	})
	return url
}

// serve runs a server until the test ends, and shows the end of its output if the test has failed.
func (w *World) serve(program string) {
	w.t.Helper()
	ctx, stop := context.WithCancel(context.Background())
	var output strings.Builder
	server := w.Command(ctx, program)
	server.Stdout, server.Stderr = &output, &output
	server.Cancel = func() error { return server.Process.Signal(os.Interrupt) }
	w.check(server.Start())
	w.t.Cleanup(func() {
		stop()
		if _ = server.Wait(); w.t.Failed() {
			w.t.Logf("%s:\n%s", program, output.String()[max(0, output.Len()-4000):])
		}
	})
}

// embedByWords answers as OpenAI's embeddings do, with a count of each text's words.
func embedByWords(w http.ResponseWriter, r *http.Request) {
	type embedding struct {
		Index     int         `json:"index"`
		Embedding [384]uint32 `json:"embedding"`
	}
	var reply struct {
		Data []embedding `json:"data"`
	}
	body, _ := io.ReadAll(r.Body)
	for i, text := range gjson.GetBytes(body, "input").Array() {
		e := embedding{Index: i, Embedding: [384]uint32{1}}
		for word := range strings.FieldsSeq(strings.ToLower(text.String())) {
			hash := fnv.New32a()
			_, _ = io.WriteString(hash, word)
			e.Embedding[hash.Sum32()%384]++
		}
		reply.Data = append(reply.Data, e)
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(reply)
}
