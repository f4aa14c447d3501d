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

func TestAShellCommandIsReadWithItsOutput(t *testing.T) {
	const call = `"tool_name":"Bash","tool_input":{"command":"make"},`
	ran := func(event, output string, failed bool) agent.Hook {
		return agent.Hook{Event: event, Moment: session.CommandRan, Session: "s1", Command: "make", Output: output, Failed: failed}
	}
	var ignored agent.Hook
	for members, want := range map[string]agent.Hook{
		`"PostToolUseFailure",` + call + `"error":"Exit code 2\nno rule","is_interrupt":false`: ran("PostToolUseFailure", "Exit code 2\nno rule", true),
		`"PostToolUse",` + call + `"tool_response":{"stdout":"cc","stderr":"no rule"}`:         ran("PostToolUse", "cc\nno rule", false),
		`"PostToolUse",` + call + `"tool_response":{"stdout":"cc","stderr":""}`:                ran("PostToolUse", "cc", false),
		`"PostToolUse",` + call + `"tool_response":"{\"interrupted\":true}\n","agent_id":"a7"`: ran("PostToolUse", "{\"interrupted\":true}\n", false),
		`"PostToolUseFailure",` + call + `"error":"Interrupted","is_interrupt":true`:           ignored,
		`"PostToolUse",` + call + `"tool_response":{"stdout":"cc","interrupted":true}`:         ignored,
		`"PostToolUse","tool_name":"apply_patch","tool_input":{"command":"*** Begin Patch"}`:   ignored,
	} {
		hook, ours := hooks.Dialect{}.ParseHook([]byte(`{"session_id":"s1","hook_event_name":` + members + `}`))
		if ours != (want != ignored) || ours && hook != want {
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
