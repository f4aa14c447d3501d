package model_test

import (
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/model"
	"github.com/baton/baton/internal/model/modeltest"
)

type answer = modeltest.Answer

const schema = `{"type":"object","properties":{"colour":{"type":"string"}},"required":["colour"],"additionalProperties":false}`

func question() model.Request {
	return model.Request{Purpose: "test", System: "Be brief.", Messages: []model.Message{model.User("What colour is a clear sky?")}, MaxTokens: 50}
}

func structured() model.Request {
	r := question()
	r.Schema = json.RawMessage(schema)
	return r
}

// setUp returns a scratch home with variables, and table as its [model] settings.
func setUp(t *testing.T, variables map[string]string, table string) (config.Env, config.ModelSettings) {
	t.Helper()
	all := map[string]string{"BATON_HOME": t.TempDir()}
	maps.Copy(all, variables)
	env, err := config.NewEnv(func(name string) string { return all[name] })
	must(t, err)
	must(t, os.WriteFile(env.SettingsFile, []byte("[model]\n"+table), 0o600))
	settings, err := config.LoadSettings(env)
	must(t, err)
	return env, settings.Model
}

func client(t *testing.T, variables map[string]string, table string) (*model.Client, config.Home) {
	t.Helper()
	env, settings := setUp(t, variables, table)
	c, err := model.Chosen(env, settings)
	must(t, err)
	return c, env.Home
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eachProvider(t *testing.T, test func(t *testing.T, id string)) {
	t.Parallel()
	for _, provider := range modeltest.Providers() {
		t.Run(provider, func(t *testing.T) {
			t.Parallel()
			test(t, provider+"/org/small:1b")
		})
	}
}

func TestItIsOffUntilChosen(t *testing.T) {
	for variable, table := range map[string]string{"": "", "off": `model = "ollama/x"`} {
		if c, _ := client(t, map[string]string{"BATON_MODEL": variable, "OPENAI_API_KEY": "set"}, table); c != nil {
			t.Errorf("BATON_MODEL=%q and %q chose %s", variable, table, c.ID)
		}
	}
	env, settings := setUp(t, nil, "")
	for _, id := range []string{"llama3", "ollama/", "gemini/pro", "claude/--help"} {
		if _, err := model.New(env, settings, id); err == nil || !strings.Contains(err.Error(), "ollama/NAME") {
			t.Errorf("%q: %v", id, err)
		}
	}
}

func TestAReplyIsReadStreamedOrWhole(t *testing.T) {
	eachProvider(t, func(t *testing.T, id string) {
		server := modeltest.New(t, answer{Text: "It is blue."}, answer{Text: "It is blue.", Whole: true})
		c, home := client(t, server.Env(id), "")
		for _, wantPieces := range []int{3, 1} {
			var pieces []string
			r := question()
			r.Role, r.Stream = "cto", func(text string) { pieces = append(pieces, text) }
			r.Messages = append(r.Messages, model.Assistant("Where?"), model.User("Here."))
			reply, err := c.Ask(t.Context(), r)
			if err != nil || reply.Text != "It is blue." || len(pieces) != wantPieces || strings.Join(pieces, "") != reply.Text {
				t.Errorf("got %q in %q, %v", reply.Text, pieces, err)
			}
		}
		if got := server.Requests()[0]; got.Model != "org/small:1b" || got.System != "Be brief." || len(got.Messages) != 3 {
			t.Errorf("it sent %s", got.Body.Raw)
		}
		calls, err := model.Calls(home, time.Time{})
		if must(t, err); len(calls) != 2 {
			t.Fatalf("the ledger has %+v", calls)
		}
		for _, call := range calls {
			if !call.Ended || call.Model != id || call.Role != "cto" || call.InputTokens != modeltest.InputTokens || call.OutputTokens != modeltest.OutputTokens {
				t.Errorf("the ledger has %+v", call)
			}
		}
	})
}

func TestEachProtocolGetsItsOwnParameters(t *testing.T) {
	for id, want := range map[string]map[string]string{
		"ollama/m": {
			"format": schema, "options.num_ctx": "4096", "options.num_predict": "50", "options.temperature": "0.3",
			"truncate": "false", "shift": "false", "think": "false",
		},
		"openai/m":    {"response_format.json_schema.schema": schema, "max_tokens": "50", "temperature": "0.3", "provider": ""},
		"anthropic/m": {"output_config.format.schema": schema, "max_tokens": "50", "temperature": ""},
	} {
		server := modeltest.New(t, answer{Text: "Here it is:\n```json\n{\"colour\": \"blue\"}\n```"})
		c, _ := client(t, server.Env(id), "window = 4096")
		r := structured()
		r.Temperature = new(0.3)
		if reply, err := c.Ask(t.Context(), r); err != nil || reply.Text != `{"colour": "blue"}` {
			t.Errorf("%s: got %q, %v", id, reply.Text, err)
		}
		for path, value := range want {
			if got := server.Requests()[0].Body.Get(path).Raw; got != value {
				t.Errorf("%s: %s is %q, want %q", id, path, got, value)
			}
		}
	}
}

func TestFailuresAreNamedAndRetriedWithinBounds(t *testing.T) {
	eachProvider(t, func(t *testing.T, id string) {
		for name, c := range map[string]struct {
			answer   answer
			fault    model.Fault
			requests int
		}{
			"429":          {answer{Status: 429, Error: "slow down"}, model.Busy, 2},
			"429 for long": {answer{Status: 429, Error: "slow down", Header: http.Header{"Retry-After": {"3600"}}}, model.Busy, 1},
			"500":          {answer{Status: 500, Raw: "<html>oops</html>"}, model.Broken, 2},
			"under 200":    {answer{Error: "upstream died"}, model.Broken, 2},
			"midway":       {answer{Text: `{"colour": "blue"}`, Error: "upstream died"}, model.Broken, 2},
			"dropped":      {answer{Text: `{"colour": "blue"}`, Drop: true}, model.Broken, 2},
			"half a body":  {answer{Raw: `{"message":{"con`}, model.Broken, 2},
			"cut off":      {answer{Text: `{"colour": "bl`, CutOff: true}, model.CutOff, 1},
			"invalid":      {answer{Text: `{"a": {"colour": "blue"},, }`}, model.BadReply, 1},
			"prose":        {answer{Text: "Blue, I think."}, model.BadReply, 1},
			"a web page":   {answer{Raw: "<html>Sign in</html>"}, model.BadReply, 1},
			"401":          {answer{Status: 401, Error: "wrong key " + modeltest.Key}, model.BadKey, 1},
			"402":          {answer{Status: 402, Error: "pay"}, model.NoCredit, 1},
			"404":          {answer{Status: 404, Error: "model not found"}, model.Missing, 1},
			"overflow":     {answer{Status: 400, Error: "the input length exceeds the context length"}, model.TooLong, 1},
		} {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				server := modeltest.New(t, c.answer)
				m, home := client(t, server.Env(id), "retries = 1")
				reply, err := m.Ask(t.Context(), structured())
				if !errors.Is(err, c.fault) || reply.Text != "" || len(server.Requests()) != c.requests {
					t.Fatalf("got %q and %v after %d requests", reply.Text, err, len(server.Requests()))
				}
				if !strings.HasPrefix(id, "ollama") && strings.Contains(err.Error(), modeltest.Key) {
					t.Errorf("the key is in %q", err)
				}
				if calls, _ := model.Calls(home, time.Time{}); len(calls) != 1 || calls[0].Fault != c.fault {
					t.Errorf("the ledger has %+v", calls)
				}
			})
		}
	})
}

func TestAHangEndsAtEachTimeOut(t *testing.T) {
	eachProvider(t, func(t *testing.T, id string) {
		for setting, c := range map[string]struct{ text, want string }{
			"first_byte_timeout": {"", "no reply in"}, "stall_timeout": {"It is", "stalled"}, "timeout": {"It is", "no whole reply"},
		} {
			m, _ := client(t, modeltest.New(t, answer{Text: c.text, Hang: true}).Env(id), setting+" = 0.05")
			if _, err := m.Ask(t.Context(), question()); !errors.Is(err, model.TimedOut) || !strings.Contains(err.Error(), c.want) {
				t.Errorf("%s: %v", setting, err)
			}
		}
	})
}

func TestRetryAfterIsSatOut(t *testing.T) {
	eachProvider(t, func(t *testing.T, id string) {
		server := modeltest.New(t)
		opens := sync.OnceValue(func() time.Time { return time.Now().Add(time.Second) })
		server.Answer(func(modeltest.Request) answer {
			if time.Now().Before(opens()) {
				return answer{Status: 429, Error: "slow down", Header: http.Header{"Retry-After": {"1"}}}
			}
			return answer{Text: "Blue."}
		})
		c, _ := client(t, server.Env(id), "retries = 1")
		if reply, err := c.Ask(t.Context(), question()); err != nil || reply.Text != "Blue." {
			t.Errorf("got %q, %v", reply.Text, err)
		}
	})
}

func TestWhatWasStreamedIsNotRepeated(t *testing.T) {
	server := modeltest.New(t, answer{Text: "It is", Drop: true}, answer{Text: "It is blue."})
	c, _ := client(t, server.Env("openai/m"), "")
	var heard string
	r := question()
	r.Stream = func(text string) { heard += text }
	if _, err := c.Ask(t.Context(), r); !errors.Is(err, model.Broken) || heard != "It is" {
		t.Errorf("heard %q, then %v", heard, err)
	}
}

func TestAParameterThatIsRefusedIsLeftOut(t *testing.T) {
	server := modeltest.New(t,
		answer{Status: 400, Error: "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."},
		answer{Status: 400, Error: "This response_format type is unavailable"},
		answer{Text: `<think>The {sky}.</think>{"colour":"blue"}`})
	c, _ := client(t, server.Env("openai/m"), "retries = 0")
	_, err := c.Ask(t.Context(), structured())
	must(t, err)
	last := server.Requests()[2]
	if last.Body.Get("max_tokens").Exists() || last.Body.Get("max_completion_tokens").Int() != 50 ||
		last.Body.Get("response_format").Exists() || !strings.Contains(last.System, schema) {
		t.Errorf("it sent %s", last.Body.Raw)
	}
}

func TestErrorsSayWhatToDo(t *testing.T) {
	c, _ := client(t, modeltest.New(t, answer{Status: 404, Error: "model not found"}).Env("ollama/mistral:7b"), "")
	if _, err := c.Ask(t.Context(), question()); err == nil || !strings.Contains(err.Error(), "ollama pull mistral:7b") {
		t.Errorf("not pulled: %v", err)
	}
	var gone map[string]string
	t.Run("a server that stops", func(t *testing.T) { gone = modeltest.New(t).Env("ollama/m") })
	c, _ = client(t, gone, "retries = 0")
	if _, err := c.Ask(t.Context(), question()); !errors.Is(err, model.Down) || !strings.Contains(err.Error(), "ollama serve") {
		t.Errorf("down: %v", err)
	}
}

func TestTheCapHoldsForCallsAtOnce(t *testing.T) {
	server := modeltest.New(t)
	env, settings := setUp(t, server.Env("ollama/m"), "daily_tokens = 1000")
	// Each call may cost a little over 300, and none is answered until all the others have been turned away.
	const callers, allowed = 12, 3
	var turnedAway atomic.Int32
	release := make(chan struct{})
	server.Answer(func(modeltest.Request) answer {
		select {
		case <-release:
		case <-time.After(30 * time.Second):
		}
		return answer{Text: "Blue."}
	})
	var all sync.WaitGroup
	for range callers {
		all.Go(func() {
			c, _ := model.Chosen(env, settings)
			r := question()
			r.MaxTokens = 300
			if _, err := c.Ask(t.Context(), r); errors.Is(err, model.OverCap) && turnedAway.Add(1) == callers-allowed {
				close(release)
			}
		})
	}
	all.Wait()
	calls, err := model.Calls(env.Home, time.Time{})
	must(t, err)
	if sent, spent := len(server.Requests()), model.SpentOn(calls[0].Time, calls); sent != allowed || spent != allowed*120 {
		t.Errorf("%d requests cost %d tokens", sent, spent)
	}
	if spent := model.SpentOn(calls[0].Time.AddDate(0, 0, 1), calls); spent != 0 {
		t.Errorf("the next day starts at %d", spent)
	}
}

func TestSecretsAndKeysStayWhereTheyBelong(t *testing.T) {
	usual, own := modeltest.New(t), modeltest.New(t)
	keyOf := func(s *modeltest.Server) string {
		last := s.Requests()[len(s.Requests())-1]
		return strings.TrimPrefix(last.Header.Get("Authorization"), "Bearer ") + last.Header.Get("X-Api-Key")
	}
	for id, address := range map[string]string{"openai/m": own.URL + "/v1", "anthropic/m": own.URL} {
		variables := usual.Env(id)
		variables["OWN_KEY"] = "key-of-my-own-server"
		for table, want := range map[string]string{"url = '" + address + "'": "", "url = '" + address + "'\nkey_env = 'OWN_KEY'": variables["OWN_KEY"]} {
			c, _ := client(t, variables, table)
			if _, err := c.Ask(t.Context(), question()); err != nil || keyOf(own) != want {
				t.Errorf("%s with %q: got the key %q, %v", id, table, keyOf(own), err)
			}
		}

		// The table is for another provider, and the server redirects.
		asked := len(own.Requests())
		usual.Script(answer{Status: 307, Raw: "moved", Header: http.Header{"Location": {own.URL + "/v1/messages"}}})
		c, home := client(t, variables, "model = 'ollama/m'\nurl = '"+own.URL+"'\nkey_env = 'OWN_KEY'")
		r := question()
		r.Messages = []model.Message{model.User("password=hunter2hunter2 <private>my plans</private> " + modeltest.Key)}
		if _, err := c.Ask(t.Context(), r); !errors.Is(err, model.Refused) || len(own.Requests()) != asked || keyOf(usual) != modeltest.Key {
			t.Errorf("%s: after a redirect: %v", id, err)
		}
		files, _ := filepath.Glob(filepath.Join(home.Ledger(), "*.jsonl"))
		ledger, err := os.ReadFile(files[0])
		must(t, err)
		for _, secret := range []string{"hunter2", "my plans", modeltest.Key} {
			if strings.Contains(usual.Requests()[len(usual.Requests())-1].Body.Raw+string(ledger), secret) {
				t.Errorf("%s: %q was sent or written", id, secret)
			}
		}
	}
}
