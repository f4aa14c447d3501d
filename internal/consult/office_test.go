package consult_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/consult"
	"github.com/baton/baton/internal/model/modeltest"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/internal/worker"
)

// office is a panel in a scratch project, with a mock for every provider and a clock that the test moves.
type office struct {
	consult.Panel
	t         *testing.T
	server    *modeltest.Server
	variables map[string]string
	now       time.Time
}

func newOffice(t *testing.T, script ...modeltest.Answer) *office {
	t.Parallel()
	o := &office{t: t, server: modeltest.New(t, script...), now: time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)}
	root := t.TempDir()
	o.variables = o.server.Env("")
	o.variables["HOME"], o.variables["BATON_HOME"] = root, filepath.Join(root, "baton")
	env, err := config.NewEnv(func(name string) string { return o.variables[name] })
	o.check(err)
	o.Panel = worker.Panel(env, filepath.Join(root, "shop"))
	o.Now = func() time.Time { return o.now }
	o.write("README.md", "# Shop\nSells teapots.\n")
	return o
}

func (o *office) check(err error) {
	o.t.Helper()
	if err != nil {
		o.t.Fatal(err)
	}
}

func (o *office) write(name, text string) {
	o.check(safefile.Write(filepath.Join(o.Dir, name), []byte(text)))
}

func (o *office) link(name, target string) {
	if err := os.Symlink(target, filepath.Join(o.Dir, name)); err != nil {
		o.t.Skip(err)
	}
}

func (o *office) set(settings string) { o.check(safefile.Write(o.Env.SettingsFile, []byte(settings))) }

func (o *office) ask(role, id, question string) consult.Answer {
	o.t.Helper()
	answer, err := o.Ask(o.t.Context(), consult.Question{Role: role, Session: id, Text: question})
	o.check(err)
	return answer
}

func (o *office) prompt(role, id, question string) consult.Prompt {
	o.t.Helper()
	prompt, err := o.Prompt(o.t.Context(), consult.Question{Role: role, Session: id, Text: question})
	o.check(err)
	return prompt
}

// refusal returns the error of a question that must fail.
func (o *office) refusal(role, id string) string {
	o.t.Helper()
	answer, err := o.Ask(o.t.Context(), consult.Question{Role: role, Session: id, Text: "Well?"})
	if err == nil {
		o.t.Fatalf("got %+v", answer)
	}
	return err.Error()
}

func (o *office) last() modeltest.Request {
	requests := o.server.Requests()
	return requests[len(requests)-1]
}

func (o *office) has(text string, phrases ...string) {
	o.t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			o.t.Errorf("%q is missing from:\n%s", phrase, text)
		}
	}
}

func (o *office) lacks(text string, phrases ...string) {
	o.t.Helper()
	for _, phrase := range phrases {
		if strings.Contains(text, phrase) {
			o.t.Errorf("%q should not be in:\n%s", phrase, text)
		}
	}
}

func say(text string) modeltest.Answer { return modeltest.Answer{Text: text} }
