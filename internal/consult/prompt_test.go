package consult_test

import (
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/baton/baton/internal/consult"
	"github.com/baton/baton/internal/model"
	"github.com/baton/baton/session"
)

func TestTheSeventhQuestionHasTurnsTwoToSixInFullAndTheGistOfTheFirst(t *testing.T) {
	o := newOffice(t)
	var id string
	var want []model.Message
	for _, subject := range []string{"billing", "search", "login", "export", "caching", "backups", "alerts"} {
		question := "What should we do about " + subject + "?"
		response := "Rewrite " + subject + " first. " + strings.Repeat("It has many faults. ", 20) + "That is all on " + subject + "."
		o.server.Script(say(response))
		id, want = o.ask("cto", id, question).SessionID, append(want, model.User(question), model.Assistant(response))
	}
	if got := o.last().Messages; !slices.Equal(got, want[2:13]) || len(o.server.Requests()) != 7 {
		t.Errorf("the last of %d requests has %q", len(o.server.Requests()), got)
	}
	o.lacks(o.last().Text(), want[0].Content, "That is all on billing")
	o.has(o.last().System, "Turn 1 was about: billing", "Rewrite billing first.")
}

func TestThePromptThatIsShownIsTheOneThatIsSent(t *testing.T) {
	o := newOffice(t)
	id := o.ask("cto", "", "First?").SessionID
	prompt, answer := o.prompt("cto", id, "Second?"), o.ask("cto", id, "Second?")
	if sent := o.last(); sent.System != prompt.System || !slices.Equal(sent.Messages, prompt.Messages) || answer.EstimatedTokens != prompt.Tokens || answer.TurnCount != 2 {
		t.Errorf("shown %+v\nsent %+v\ngot %+v", prompt, sent, answer)
	}
}

func TestEachTierKeepsToItsBudgetHoweverMuchThereIs(t *testing.T) {
	o := newOffice(t)
	long := strings.Repeat("Größere Teekannen für alle. ", 500)
	o.write("README.md", "[![build](badge.svg)](ci)\n# Shop\n"+long)
	o.write("AGENTS.md", "Run make check.\n"+long)
	o.set("[consult.roles.cto]\ninstructions = '" + long + "'")
	for i := 1; i <= 6; i++ {
		_, err := o.Decide(t.Context(), session.Memo{Role: "cto", Subject: fmt.Sprint("Decision ", i, " ", long), Status: "pending", Mode: "human_in_the_loop"})
		o.check(err)
		_, err = o.Send(t.Context(), session.Memo{Role: "ceo", To: "CTO", Subject: fmt.Sprint("Message ", i), Body: long})
		o.check(err)
	}
	_, err := o.Send(t.Context(), session.Memo{Role: "cto", To: "chro", Subject: "Hiring", Type: "response"})
	o.check(err)
	prompt := o.prompt("cto", "", "Well?")
	o.has(prompt.System, "# Shop", "Run make check.", "Decision 2", "Decision 6", "pending, human-in-the-loop", "Message 3", "request from ceo to cto", "Hiring (response from cto to chro")
	o.lacks(prompt.System, "badge", "Decision 1", "Message 2")
	o.lacks(o.prompt("test_lead", "", "Well?").System, "Decision 6", "Message 6")
	var names []string
	for _, tier := range prompt.Tiers {
		if names = append(names, tier.Name); tier.Budget > 0 && tier.Tokens > tier.Budget {
			t.Errorf("%+v", tier)
		}
	}
	if got := strings.Join(names, " "); got != "project role status activity git tools turns question" || prompt.Tokens < 1500 || prompt.Tokens > 2000 {
		t.Errorf("%d tokens in %s", prompt.Tokens, got)
	}
}

func TestTurnsThatOverflowTheWindowAreSummedUpWithAWarning(t *testing.T) {
	o := newOffice(t, say("Go on. "+strings.Repeat("word ", 1000)))
	o.set("[model]\nwindow = 4096")
	var answer consult.Answer
	for range 4 {
		answer = o.ask("cto", answer.SessionID, "More?")
	}
	o.has(strings.Join(answer.Warnings, "\n"), "only 2 of the last 3 turns fit")
	if window := o.last().Body.Get("options.num_ctx").Int(); window != 4096 {
		t.Errorf("the window was %d", window)
	}
}

func TestWarningsAtTheirBoundaries(t *testing.T) {
	o := newOffice(t)
	base := o.prompt("cto", "", "").Tokens
	for tokens, want := range map[int]string{4000: "", 4001: "the context is about 4001", 6000: "the context is about 6000", 6001: "critical: "} {
		answer := o.ask("cto", "", strings.Repeat("x", 4*(tokens-base)))
		if got := strings.Join(answer.Warnings, "\n"); answer.EstimatedTokens != tokens || !strings.HasPrefix(got, want) || (got == "") != (want == "") {
			t.Errorf("at %d tokens: %q", answer.EstimatedTokens, got)
		}
	}
	var answer consult.Answer
	for turn := 1; turn <= 8; turn++ {
		if answer = o.ask("cto", answer.SessionID, "More?"); (len(answer.Warnings) > 0) != (turn == 8) {
			t.Errorf("at turn %d: %q", turn, answer.Warnings)
		}
	}
	o.set("[consult]\nwarn_tokens = 10\ncritical_tokens = 20")
	o.has(strings.Join(o.ask("cto", "", "Well?").Warnings, ""), "critical", "above 20")
}

func TestEachRoleUsesItsModel(t *testing.T) {
	o := newOffice(t)
	o.set("[model]\nmodel = 'anthropic/for-closing'")
	for name, roles := range map[string][]string{
		"llama3.1:8b": {"ceo", "chro", "product_manager", "uiux_engineer"}, "mistral:7b": {"operations_head"},
		"deepseek-coder:6.7b": {"cto", "senior_architect", "senior_developer", "test_lead"},
	} {
		for _, role := range roles {
			if answer := o.ask(role, "", "Well?"); answer.Model != name || o.last().Model != name || o.last().Provider != "ollama" || !strings.HasPrefix(answer.SessionID, role+"_") {
				t.Errorf("%s: %+v", role, answer)
			}
			o.has(o.last().System, "("+role+")", "Your responsibilities", "authority to approve", "escalate", "You work with")
		}
	}
}

func TestOverridesFromWeakestToStrongest(t *testing.T) {
	o := newOffice(t)
	uses := func(role, want string) {
		t.Helper()
		if o.ask(role, "", "Well?"); o.last().Provider+" "+o.last().Model != want {
			t.Errorf("%s used %s %s, want %s", role, o.last().Provider, o.last().Model, want)
		}
	}
	const roles = "[consult.roles.cto]\nmodel = 'hf.co/some/coder'\n[consult.roles.counsel]\nresponsibilities = ['licences']\n"
	o.set(roles)
	uses("cto", "ollama hf.co/some/coder")
	o.has(o.last().System, "technical debt")
	uses("counsel", "ollama llama3.1:8b")
	o.has(o.last().System, "licences")
	o.variables["BATON_MODEL"] = "off"
	uses("ceo", "ollama llama3.1:8b")
	o.variables["BATON_MODEL"] = "anthropic/this-run"
	uses("ceo", "anthropic this-run")
	uses("counsel", "anthropic this-run")
	uses("cto", "ollama hf.co/some/coder")
	o.set("[consult]\nmodel = 'openai/one-for-all'\n" + roles)
	uses("cto", "openai one-for-all")
	o.variables["SENIOR_ARCHITECT_MODEL"], o.variables["CTO_MODEL"] = "anthropic/big", "qwen:1b"
	uses("Senior-Architect", "anthropic big")
	uses("cto", "ollama qwen:1b")
	uses("ceo", "openai one-for-all")
}

func TestWhatCountsAsSetUp(t *testing.T) {
	o := newOffice(t)
	home := map[string]string{"BATON_HOME": o.variables["BATON_HOME"]}
	for _, c := range []struct {
		variables, settings string
		want                bool
	}{
		{"", "", false},
		{"BATON_MODEL=openai/x", "", false},
		{"CTO_MODEL=x", "", true},
		{"CEO_LLM_ENABLED=false", "", true},
		{"OLLAMA_ENDPOINT=x", "", true},
		{"OLLAMA_ENDPOINT=x BATON_EMBED=ollama/x", "", false},
		{"OLLAMA_ENDPOINT=x BATON_MODEL=ollama/x", "", false},
		{"", "[consult]\nenabled = true", true},
		{"", "[consult]\nmodel = 'x'", true},
		{"CTO_MODEL=x", "[consult]\nenabled = false", false},
		{"LLM_ENABLED=false", "[consult]\nenabled = true", false},
	} {
		o.variables = maps.Clone(home)
		for variable := range strings.FieldsSeq(c.variables) {
			name, value, _ := strings.Cut(variable, "=")
			o.variables[name] = value
		}
		if o.set(c.settings); consult.IsSetUp(o.Env) != c.want {
			t.Errorf("%+v", c)
		}
	}
}

// answering listens on loopback, and says reply to whatever it is told.
func (o *office) answering(reply string) net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	o.check(err)
	o.t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_, _ = conn.Read(make([]byte, 64))
			_, _ = io.WriteString(conn, reply)
			_ = conn.Close()
		}
	}()
	return listener
}

func TestServicesAreReallyProbed(t *testing.T) {
	o := newOffice(t)
	sick := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) }))
	defer sick.Close()
	redis, postgres := o.answering("+PONG\r\n"), o.answering("N")
	o.set(fmt.Sprintf("[consult.services]\ncache = 'redis://%s'\ndb = 'postgres://app:hunter2@%s/shop'\nmixup = 'redis://%[2]s'\nplain = '%[1]s'\napi = '%[3]s/health'",
		redis.Addr(), postgres.Addr(), sick.URL))
	status := o.prompt("cto", "", "").System
	o.has(status, "Store: up", "Active agents: none", "Model server: up", "cache: up", "db: up", "plain: up", "mixup: down (what listens", "api: down (status 503)")
	o.lacks(status, "hunter2")
	o.check(redis.Close())
	o.variables["OLLAMA_ENDPOINT"] = redis.Addr().String()
	o.has(o.prompt("cto", "", "").System, "Model server: down", "cache: down", "plain: down", "db: up")
}
