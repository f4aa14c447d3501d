package openclaw

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/jsonedit"
	"github.com/baton/baton/internal/config"
)

const settingsName = "openclaw.json"

// settings is an openclaw.json. The zero value has OpenClaw's defaults.
type settings struct{ gjson.Result }

func readSettings(path string) (settings, error) {
	content, err := jsonedit.JSON5.Read(path)
	return settings{content}, err
}

// isOwner reports whether the settings name a sender as the owner. Where they name nobody,
// the one person who is let in on a channel is.
func (s settings) isOwner(channel, id string) bool {
	names := func(listed string) bool {
		return id != "" && (strings.EqualFold(listed, id) || strings.EqualFold(listed, channel+":"+id))
	}
	if owners := stringsIn(s.Get("commands.ownerAllowFrom")); len(owners) > 0 {
		return slices.ContainsFunc(owners, names)
	}
	allowed := admitted(s.Get("channels." + gjson.Escape(channel)))
	return len(allowed) == 1 && names(allowed[0])
}

// admitted returns who may send direct messages on a channel or any of its accounts, with * for anyone.
// People who were let in by pairing are not listed in the settings.
func admitted(channel gjson.Result) []string {
	var ids []string
	accounts := []gjson.Result{channel}
	for _, account := range channel.Get("accounts").Map() {
		accounts = append(accounts, account)
	}
	for _, account := range accounts {
		if account.Get("dmPolicy").Str == "open" || account.Get("dm.policy").Str == "open" {
			ids = append(ids, "*")
		}
		ids = slices.Concat(ids, stringsIn(account.Get("allowFrom")), stringsIn(account.Get("dm.allowFrom")))
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

func stringsIn(list gjson.Result) (values []string) {
	for _, value := range list.Array() {
		values = append(values, value.String())
	}
	return values
}

// scopes returns the values that a session setting has, for all chats and for single bindings.
func (s settings) scopes(name string) []string {
	return append(stringsIn(s.Get("bindings.#.session."+name)), s.Get("session."+name).Str)
}

// sharesDirect reports whether direct messages go to the main session, as they do by default.
func (s settings) sharesDirect() bool {
	return s.Get("session.dmScope").Str == "" || slices.Contains(s.scopes("dmScope"), "main")
}

// sharesGroups reports whether any group's messages do.
func (s settings) sharesGroups() bool {
	return s.Get("session.scope").Str == "global" || slices.Contains(s.scopes("groupScope"), "main")
}

// letsOthersIn reports whether the settings admit direct messages from anyone but the owner.
func (s settings) letsOthersIn() bool {
	for name, channel := range s.Get("channels").Map() {
		isOther := func(id string) bool { return id == "*" || !s.isOwner(name, strings.TrimPrefix(id, name+":")) }
		if channel.Get("enabled").Type != gjson.False && slices.ContainsFunc(admitted(channel), isOther) {
			return true
		}
	}
	return false
}

// Advise implements [agent.Assistant].
func (Agent) Advise(env config.Env) (advice []agent.Problem) {
	path := settingsFile(env)
	s, err := readSettings(path)
	if err != nil {
		return nil // it is a problem of the hooks
	}
	if s.sharesDirect() {
		advice = append(advice, agent.Problem{
			What: "everyone's direct messages share the main session, so each can be told what another said; baton injects nothing there if others write to it",
			Fix:  `set session.dmScope to "per-channel-peer" in ` + path,
		})
	}
	if s.sharesGroups() {
		advice = append(advice, agent.Problem{
			What: "groups share the main session, so baton injects nothing there",
			Fix:  `remove the groupScope of "main", or the session.scope of "global", from ` + path,
		})
	}
	return advice
}
