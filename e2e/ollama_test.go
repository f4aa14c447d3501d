//go:build unix && slow

package e2e_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/e2e/rig"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/ground"
	"github.com/baton/baton/internal/model"
	"github.com/baton/baton/session"
)

// The model is far too small to write well. This tests the protocol and the window, and nothing of quality.
func TestARealOllama(t *testing.T) {
	url := rig.New(t).Ollama()
	variables := map[string]string{"OLLAMA_ENDPOINT": url, "OPENAI_BASE_URL": url + "/v1"}
	client := func(id string) *model.Client {
		env := config.Env{Getenv: func(name string) string { return variables[name] }, Home: config.Home(t.TempDir())}
		settings, _ := config.LoadSettings(env)
		settings.Model.Window = config.SmallestWindow
		c, err := model.New(env, settings.Model, id)
		if err != nil {
			t.Fatal(err)
		}
		return c
	}
	ask := func(text string) model.Request {
		return model.Request{Messages: []model.Message{model.User(text)}, MaxTokens: 12, Temperature: new(0.0)}
	}
	c := client("ollama/" + rig.SmallModel)

	// Ollama speaks OpenAI's protocol too.
	for _, c := range []*model.Client{c, client("openai/" + rig.SmallModel)} {
		var pieces []string
		r := ask("Tell a long story about the sea.")
		r.Stream = func(text string) { pieces = append(pieces, text) }
		reply, err := c.Ask(t.Context(), r)
		if err != nil || len(pieces) < 2 || strings.Join(pieces, "") != reply.Text || !reply.CutOff || reply.OutputTokens != r.MaxTokens {
			t.Errorf("%s streamed %q, and gave %+v, %v", c.ID, pieces, reply, err)
		}
		r = ask("What colour is grass?")
		r.MaxTokens = 60
		r.Schema = json.RawMessage(`{"type":"object","properties":{"colour":{"enum":["green","red"]}},"required":["colour"],"additionalProperties":false}`)
		reply, err = c.Ask(t.Context(), r)
		if colour := gjson.Get(reply.Text, "colour").Str; err != nil || colour != "green" && colour != "red" {
			t.Errorf("%s gave %q, %v", c.ID, reply.Text, err)
		}
	}
	if _, err := client("ollama/absent").Ask(t.Context(), ask("Hello.")); !errors.Is(err, model.Missing) {
		t.Errorf("a model that is not pulled: %v", err)
	}

	// Each digit is a token, so this passes for a quarter of its size.
	digits := strings.Repeat("1234567890 ", 220)
	if reply, err := c.Ask(t.Context(), ask(digits)); !errors.Is(err, model.TooLong) {
		t.Errorf("overflow gave %+v, %v", reply, err)
	}
	var events []session.Event
	for i := range 5 {
		events = append(events, session.Event{Seq: i + 1, Kind: session.Reply, Origin: session.FromAssistant, Text: digits[:440]})
	}
	var read []string
	err := ground.Of(events).Fold(t.Context(), c, ground.Fold{
		Request: model.Request{Temperature: new(0.0), Schema: json.RawMessage(`{"type":"object","properties":{"digits":{"type":"boolean"}},"required":["digits"],"additionalProperties":false}`)},
		Take: func(p ground.Piece, _ string) error {
			read = append(read, fmt.Sprint(p.From, "-", p.To))
			return nil
		},
	})
	if t.Logf("pieces: %v", read); err != nil || len(read) < 2 || !strings.HasSuffix(read[len(read)-1], "-5") {
		t.Errorf("a fold that overflows at first read %v, %v", read, err)
	}
}
