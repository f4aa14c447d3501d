//go:build unix && slow

package e2e_test

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/e2e/rig"
)

// The model is far too small to advise. This tests the protocol and the window, and nothing of quality.
func TestARealOllamaIsConsultedThroughARealClient(t *testing.T) {
	w := newWorld(t)
	w = w.with("OLLAMA_ENDPOINT="+rig.New(t).Ollama(), "CTO_MODEL="+rig.SmallModel)
	w.commitRetries()
	w.write(string(w.home)+"/config.toml", "[model]\nfirst_byte_timeout = 600\n[consult.roles.cto]\nmax_tokens = 60\ntemperature = 0.0")
	ask := w.adviser("--role", "cto")

	// Each digit is a token, so the prompt is beyond the 4,096 at which Ollama would cut it unless told otherwise.
	const usualWindow = 4096
	first := ask(object{"question": "Should webhook deliveries be retried?", "context": "Delivery ids: " + strings.Repeat("1234567890 ", 350)}).Get("structuredContent")
	second := ask(object{"question": "How often?", "session_id": first.Get("session_id").Str}).Get("structuredContent")
	if first.Get("response").Str == "" || second.Get("response").Str == "" || second.Get("turn_count").Int() != 2 {
		t.Fatalf("got %s, then %s", first.Raw, second.Raw)
	}
	if use := gjson.Get(w.baton("stats", "--json").s, "ledger.uses.0"); use.Get("mean_input_tokens").Int() <= usualWindow {
		t.Errorf("Ollama read %s", use.Raw)
	}
	text{t, ask(object{"question": "Well?", "role": "ceo"}).Raw}.has(`"isError":true`, "ollama pull llama3.1:8b")
}
