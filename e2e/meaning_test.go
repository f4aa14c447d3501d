//go:build unix

package e2e_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
)

// embedder is a model that knows a few words to mean the same, behind both protocols.
type embedder struct {
	*httptest.Server
	mutex sync.Mutex
	// budget is the number of requests that it will still answer, and seen counts the texts of those it has.
	budget int
	seen   map[string]int
}

func newEmbedder(t *testing.T) *embedder {
	e := &embedder{budget: 1 << 20, seen: map[string]int{}}
	e.Server = httptest.NewServer(e)
	t.Cleanup(e.Close)
	return e
}

func (e *embedder) allow(requests int) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	e.budget = requests
}

func (e *embedder) ServeHTTP(out http.ResponseWriter, r *http.Request) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	var request struct {
		Model string
		Input []string
	}
	if e.budget--; json.NewDecoder(r.Body).Decode(&request) != nil || e.budget < 0 {
		http.Error(out, `{"error":"out of memory"}`, http.StatusInternalServerError)
		return
	}
	var vectors [][]float64
	var data []object
	for i, text := range request.Input {
		e.seen[text]++
		vector := []float64{0, 0, 0.2}
		for axis, words := range [][]string{{"puppy", "dog"}, {"sedan", "car"}} {
			if strings.Contains(text, words[0]) || strings.Contains(text, words[1]) {
				vector[axis] = 1
			}
		}
		if request.Model == "mirrored" {
			vector[0], vector[1] = vector[1], vector[0]
		}
		vectors, data = append(vectors, vector), append(data, object{"index": i, "embedding": vector})
	}
	replies := map[string]object{"/api/embed": {"embeddings": vectors}, "/v1/embeddings": {"data": data}}
	_ = json.NewEncoder(out).Encode(replies[r.URL.Path])
}

var petTalk = [][]string{{"We adopted a puppy."}, {"The sedan broke down."}, {"Lunch is at noon."}, {"It rained."}}

func TestMeaningFindsWhatSharesNoWord(t *testing.T) {
	for _, provider := range []string{"ollama", "openai"} {
		t.Run(provider, func(t *testing.T) {
			plain, server := newWorld(t), newEmbedder(t)
			w := plain.with("BATON_EMBED="+provider+"/tiny", "OLLAMA_ENDPOINT="+server.URL, "OPENAI_BASE_URL="+server.URL+"/v1")
			w.importTalk("s", petTalk...)
			w.finds("s1", "session", "dog")
			w.finds("s3", "session", "--limit", "1", "lunch")
			plain.finds("", "session", "dog")
		})
	}
}

func TestVectorsOfTwoModelsNeverMix(t *testing.T) {
	w := newWorld(t).with("OLLAMA_ENDPOINT=" + newEmbedder(t).URL)
	w.with("BATON_EMBED=ollama/tiny").importTalk("s", petTalk...)
	other := w.with("BATON_EMBED=ollama/mirrored")
	other.baton("search", "--json", "dog").has(`"hits": []`, "4 of 4 sessions were searched by words only")
	other.baton("embed")
	other.finds("s1", "session", "dog")
	w.with("BATON_EMBED=ollama/tiny").finds("s1", "session", "dog")
}

func TestEmbeddingResumesAndSearchFallsBackToWordsMeanwhile(t *testing.T) {
	server := newEmbedder(t)
	w := newWorld(t).with("BATON_EMBED=ollama/tiny", "OLLAMA_ENDPOINT="+server.URL)
	var messages []string
	for n := range 100 {
		messages = append(messages, fmt.Sprint("note ", n))
	}
	server.allow(2)
	w.importTalk("s", append(messages, "We adopted a puppy."))
	w.baton("search", "--json", "puppy").has("We adopted a puppy.", "Searched by words only", "out of memory")

	server.allow(100)
	w.baton("embed")
	for _, message := range messages {
		if server.seen[message] != 1 {
			t.Fatalf("%q was embedded %d times", message, server.seen[message])
		}
	}
	w.finds("1.101", "message", "--limit", "1", "dog")
}

func TestATurnIsEmbeddedInTheBackground(t *testing.T) {
	w := newWorld(t).with("BATON_EMBED=ollama/tiny", "OLLAMA_ENDPOINT="+newEmbedder(t).URL)
	c := w.start().ask("Tell me some news.").reply("We adopted a puppy.")
	w.finds(c.id, "session", "dog")
}
