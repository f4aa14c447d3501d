package hooks_test

import (
	"testing"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/hooks"
	"github.com/baton/baton/session"
)

func TestPayloadsAreReadAsMoments(t *testing.T) {
	const ignored = session.Moment("")
	for members, want := range map[string]session.Moment{
		`"SessionStart","source":"clear"`:   session.Started,
		`"SessionStart","source":"fork"`:    session.Resumed,
		`"SessionStart","source":"compact"`: session.Compacted,
		`"UserPromptSubmit"`:                session.Prompted,
		`"StopFailure"`:                     session.TurnEnded,
		`"SessionEnd"`:                      session.Ended,
		`"Stop","agent_id":"a7"`:            ignored,
		`"PreToolUse"`:                      ignored,
	} {
		hook, ours := hooks.Dialect{}.ParseHook([]byte(`{"session_id":"s1","hook_event_name":` + members + `}`))
		if ours != (want != ignored) || ours && hook.Moment != want {
			t.Errorf("%s: got %+v, %v", members, hook, ours)
		}
	}
}

func TestAReplyHasOnlyTheMembersThatCodexKnows(t *testing.T) {
	for context, want := range map[string]string{
		"":  `{"systemMessage":"n"}`,
		"c": `{"systemMessage":"n","hookSpecificOutput":{"hookEventName":"SessionStart","additionalContext":"c"}}`,
	} {
		if got := (hooks.Dialect{}).HookReply(agent.Hook{Event: "SessionStart"}, context, "n"); string(got) != want+"\n" {
			t.Errorf("got %s", got)
		}
	}
}
