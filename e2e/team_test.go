//go:build unix

package e2e_test

import (
	"encoding/pem"
	"net"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/project"
)

const (
	tabsRule    = "Indent the ledger templates with tabs."
	retryReply  = "Deliveries now retry.\n\n" + retryDecision
	parkedReply = "Failed deliveries are now parked."
)

func TestATeammatesReviewedWorkReachesASessionStartUnderTheirName(t *testing.T) {
	w, h := newTeam(t)
	line := w.tap(h.address)
	alice, bob := w.device("alice"), w.teammate(h, "bob", "read")
	till := alice.checkoutOf(tillRemote)
	till.remember("The till's drawer sticks on Marmosetdays.")
	alice.baton("forget", "--yes", till.remember("The till is behind the pangolinshelf door."))
	alice.baton("remember", "--yes", "--all", "Call me Axolotlcaptain.")
	alice.baton("promote", till.start().work("Oil the narwhalhinge of the till.", "hinge.go", "It is oiled.").id)
	alice.tries(0, "\ufeff"+h.admit("alice", "--review", "*")+"\r\n", "join", "http://"+line.address).has("a hub can read what it is given", "as alice", "acme/shop (review right)")
	if info, err := os.Stat(alice.home.Joined()); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the token's file is %v, %v", info, err)
	}

	reviewed := alice.start().ask(retryTask).call("Bash", object{"command": "make"}).result(plantedOutput).edit("send.go").reply(retryReply)
	reviewed.shell().baton("remember", "Keep the numbatwidget proposal waiting.")
	reviewed.end()
	alice.baton("promote", reviewed.id)
	alice.remember(plantedRule)
	// Nobody runs sync: the hooks of her next session send it, and those of his fetch it.
	alice.start().work(parkTask, "dead.go", parkedReply)
	first := bob.start()
	first.ask("continue").told.has(plantedRule + " (alice)")
	bob.start().told.has("exponential backoff", "on alice's machine, reviewed by alice", plantedRule+" (alice)", "or the teammate named").lacks("User of alice")
	alice.start().told.has(plantedRule + "\n")
	bob.tries(1, "", "doctor", "--json").has(`"member": "bob"`, `"right": "read"`)

	tillKey, _ := project.OfRemote("", tillRemote)
	text{t, line.heard()}.has("quokkaflange").lacks("Marmoset", "pangolin", "Axolotl", "narwhal", "numbat", "dead_letters", plantedOutput, tillKey.Key, "acme/till", "retraction")
	areQuiet(alice, bob)

	alice.baton("team", "add", "--transcripts").has("and transcripts")
	syncAll(bob)
	bob.baton("search", plantedOutput).has(reviewed.id)
	bob.baton("log").has("on alice's machine, unreviewed")
	alice.baton("team", "drop").has("No project is shared")
	alice.remember(tabsRule)
	syncAll(alice, bob)
	bob.memories().lacks(tabsRule)
	alice.baton("team", "add")
	bob.baton("sync")
	bob.memories().has(tabsRule)

	token := bob.hubToken()
	bob.baton("team", "leave", "--yes")
	bob.tries(1, "", "sync").has("not paired")
	bob.with("BATON_TOKEN="+token).baton("join", h.url()).has("Sent 0 records and received 0.")
	bob.memories().hasTimes(1, tabsRule)
}

func TestTheHubDecidesWhatCountsAsReviewedAndALaterRightBringsTheBacklog(t *testing.T) {
	w, h := newTeam(t)
	alice, bob, bot := w.teammate(h, "alice", "read"), w.teammate(h, "bob", "review"), w.device("bot")
	bot.tries(0, h.admit("bot", "--agent", "--write", shopRemote), "join", h.url())
	alice.remember(plantedRule)
	alice.baton("promote", alice.start().work(retryTask, "send.go", retryReply).id)
	alice.tries(0, "", "sync").has("which alice may only read")
	proposal := bot.remember(tabsRule)
	bot.tries(0, "", "sync").has("waits on the hub as a proposal")
	bot.start().notice.has("the hub has refused part")
	bob.baton("sync").has("received 0")

	h.baton("members", "grant", "alice", "--write", shopRemote)
	alice.tries(0, "", "sync").has("as a proposal", "marked as unreviewed")
	syncAll(bob)
	bob.start().told.has("exponential backoff", "on alice's machine, unreviewed").lacks(plantedRule, tabsRule)

	h.baton("members", "grant", "alice", "--review", shopRemote)
	alice.tries(0, "", "sync").lacks("refused")
	h.ask(bob.hubToken(), "/api/promote", `{"id":"`+proposal+`","text":"Indent every template with tabs."}`)
	syncAll(bob, bot)
	bob.start().told.has("reviewed by alice", plantedRule+" (alice)", "Indent every template with tabs. (bot, approved by bob)")
	bot.memories().has("Indent every template").lacks(tabsRule)

	h.baton("members", "revoke", "alice")
	alice.start().end()
	alice.start().notice.has("the hub refuses this device's token")
	alice.tries(1, "", "doctor").has("the hub refuses this device's token")
}

func TestWhatIsWrittenOrReviewedOnTheHubReachesLaptops(t *testing.T) {
	w, h := newTeam(t)
	h.remember(plantedRule)
	h.baton("remember", "--yes", "--all", "Call me Axolotlcaptain.")
	alice, bob := w.teammate(h, "alice", "review", "--snapshots"), w.teammate(h, "bob", "review")
	bot := h.admit("bot", "--agent", "--write", shopRemote)
	h.ask(bot, "/api/events", `{"session":"night","role":"user","text":"Rebuild the okapiindex of the catalogue.","branch":"main"}
{"session":"night","role":"assistant","text":"I rebuilt it. We decided to do that nightly because it drifts.","branch":"main"}`)
	h.ask(bob.hubToken(), "/api/remember?project=shop", `{"project":"shop","text":"`+tabsRule+`"}`)
	work := alice.start().work(retryTask, "send.go", retryReply)
	h.ask(bob.hubToken(), "/api/approve", `{"agent":"claude-code","session":"`+work.id+`"}`)
	areQuiet(alice, bob, alice)
	for _, d := range []*world{alice, bob} {
		d.baton("log").has("okapiindex", "on the hub, by bot, unreviewed")
		d.baton("handoff", "--session", work.id).has("reviewed by bob")
		d.start().told.has(plantedRule+" (User of hub)", tabsRule+" (bob)").lacks("Axolotl")
	}
	bob.baton("strike", "Retries use exponential backoff")
	h.baton("forget", "--yes", "--secret", "quokkaflange")
	areQuiet(bob, alice, bob)
	for _, d := range []*world{alice, bob, h.world} {
		d.baton("handoff", "--session", work.id).lacks("exponential backoff")
	}
	bob.memories().lacks("Deploy with")
}

func TestAnErasureReachesOnlyWhatItsSenderHasARightTo(t *testing.T) {
	const secret, rule = "zebrafinch7731key", "Ask the capybaradesk before any release."
	w, h := newTeam(t)
	alice, bob := w.teammate(h, "alice", "review", "--transcripts"), w.teammate(h, "bob", "write")
	h.baton("members", "grant", "bob", "--review", tillRemote)
	till := bob.checkoutOf(tillRemote)
	till.baton("team", "add")
	till.remember("The till opens with " + secret + ".")
	till.remember(rule)
	private := bob.start().work("Rotate "+secret+" in staging. "+rule, "keys.go", "It is rotated.")
	shared := alice.start().work("Call the gateway with "+secret+" and retry.", "send.go", retryReply)
	whole := alice.start().work("Paint the flamingobanner.", "banner.go", "It is painted.")
	memory := alice.remember(rule)
	syncAll(alice, bob)
	bob.baton("show", shared.id+":1-9").has(secret)

	// A writer erases a teammate's work only on their own device.
	bob.baton("forget", "--yes", whole.id)
	bob.tries(0, "", "sync").has("to erase what a teammate has shared")
	h.baton("log").has(whole.id)

	alice.baton("forget", "--yes", "--secret", secret)
	alice.baton("forget", "--yes", memory)
	alice.baton("forget", "--yes", whole.id)
	areQuiet(alice, bob)
	for _, d := range []*world{h.world, bob} {
		d.baton("show", shared.id+":1-9").has("Call the gateway").lacks(secret)
		d.baton("memories").lacks("capybaradesk")
		d.memories().has(secret, rule)
		d.holdsNone("flamingobanner")
	}
	bob.baton("show", private.id+":1-9").has(secret, rule)
	bob.start().work("Once more with "+secret+".", "keys.go", "Done.")
	bob.baton("search", secret).has("Once more")

	// Who forgets a project takes back what they gave, and no more.
	carol := w.teammate(h, "carol", "review")
	carol.remember(tabsRule)
	syncAll(carol, alice)
	carol.baton("team", "drop")
	carol.baton("forget", "--yes", "--project", ".")
	syncAll(carol, alice)
	for _, d := range []*world{h.world, alice} {
		d.memories().lacks(tabsRule)
		d.baton("log").has(shared.id)
	}
}

func TestLaptopsWorkOnWithoutTheHubAndSendAgainAfterARestore(t *testing.T) {
	w, h := newTeam(t)
	alice, bob := w.teammate(h, "alice", "review"), w.teammate(h, "bob", "review")
	forgotten := alice.remember("Ask the capybaradesk before any release.")
	syncAll(alice, bob)
	h.kill()
	h.copyFolder(string(h.home), h.path("backup"))

	// A hook must return while the hub hangs: the worker's call ends only once the hook has.
	hanging, err := net.Listen("tcp", h.address)
	w.check(err)
	alice.remember(plantedRule)
	hook := alice.command("baton", "hook", "claude-code")
	hook.Stdin = strings.NewReader(`{"hook_event_name":"SessionStart","source":"startup","session_id":"s1","cwd":"` + alice.dir + `","transcript_path":"` + alice.path("s1.jsonl") + `"}`)
	exited, gone := alice.launch(hook)
	call, err := hanging.Accept()
	w.check(err)
	if exited() != 0 {
		t.Error("the hook failed")
	}
	alice.baton("forget", "--yes", forgotten)
	alice.baton("team").has("some wait to be sent")
	w.check(hanging.Close())
	w.check(call.Close())
	gone()
	alice.tries(1, "", "doctor").has("the last sync with the hub failed", "nothing is lost")

	h.up()
	alice.baton("promote", alice.start().work(retryTask, "send.go", retryReply).id)
	syncAll(alice, bob)
	bob.memories().has(plantedRule).lacks("capybara")

	h.kill()
	w.check(os.RemoveAll(string(h.home)))
	h.copyFolder(h.path("backup"), string(h.home))
	h.up()
	h.memories().has("capybara").lacks(plantedRule)
	h.remember(tabsRule)
	bob.tries(0, "", "sync").has("as after a restore")
	alice.tries(0, "", "sync").has("as after a restore")
	areQuiet(bob, alice)
	for _, d := range []*world{h.world, alice, bob} {
		d.memories().hasTimes(1, plantedRule).hasTimes(1, tabsRule).lacks("capybara")
		d.baton("log").hasTimes(1, "webhook")
	}
}

func TestAHubAndPairedDevicesWorkTogether(t *testing.T) {
	w, laptop, desktop := pairedPair(t, "--snapshots", "all")
	h := &teamHub{world: w.device("hub"), address: "127.0.0.1:0"}
	h.up()
	token, bob := h.admit("alice", "--review", shopRemote), w.teammate(h, "bob", "review")
	laptop.tries(0, token, "join", h.url())
	id := desktop.remember(plantedRule)
	desktop.baton("promote", desktop.start().work(retryTask, "send.go", retryReply).id)
	desktop.start().work(parkTask, "dead.go", parkedReply)
	bob.remember(tabsRule)
	syncAll(desktop, laptop, bob)
	bob.start().told.has(plantedRule+" (alice)", "reviewed by alice")
	bob.holdsNone("dead_letters")

	desktop.tries(0, token, "join", h.url())
	bob.baton("promote", id, "--text", "Deploy with the new script.")
	syncAll(bob, desktop, laptop)
	laptop.baton("promote", id, "--text", "Deploy with the newest script.")
	areQuiet(laptop, desktop, bob, laptop, desktop)
	for _, d := range []*world{laptop, desktop, bob, h.world} {
		d.memories().hasTimes(1, "Deploy with").has("newest").hasTimes(1, tabsRule)
		d.baton("log").hasTimes(1, "webhook")
	}

	// Two edits that know nothing of each other both stay, each under its writer's name.
	desktop.baton("promote", id, "--text", "Deploy on Mondays.")
	bob.baton("promote", id, "--text", "Deploy on Fridays.")
	areQuiet(desktop, bob, laptop, desktop, bob, laptop)
	bob.start().told.has("Deploy on Mondays. (alice)").hasTimes(2, "Deploy on")
	laptop.start().told.has("Deploy on Fridays. (bob)").hasTimes(2, "Deploy on")

	laptop.baton("devices", "leave", "--yes")
	laptop.remember(pnpmRule)
	areQuiet(laptop, bob)
	bob.memories().has(pnpmRule).hasTimes(2, "Deploy on")
}

func TestJoiningTakesHTTPSOffLoopbackAndAPrivateCA(t *testing.T) {
	w, h := newTeam(t)
	alice, token := w.device("alice"), h.admit("alice", "--review", shopRemote)
	alice.tries(2, token, "join", "http://baton.invalid").has("plain http")
	alice.tries(2, "", "join", h.url()).has("BATON_TOKEN")
	alice.tries(1, token+"x", "join", h.url()).has("nothing was changed", "refuses this device's token")
	alice.baton("team").has("joined no hub")

	proxy := httptest.NewTLSServer(httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: h.address}))
	defer proxy.Close()
	alice.tries(1, token, "join", proxy.URL).has("--ca FILE")
	ca := filepath.Join(w.root, "ca.pem")
	w.write(ca, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: proxy.Certificate().Raw})))
	status := alice.with("BATON_TOKEN="+token).baton("join", proxy.URL, "--ca", ca, "--json").lacks(token)
	if gjson.Get(status.s, "projects.0.right").Str != "review" {
		t.Errorf("joined as %s", status.s)
	}
	alice.tries(1, token, "join", h.url()).has("baton team leave")
	alice.start().shell().tries(1, "", "team", "add", "--transcripts").has("only a person")
}

func TestAMistakeInJoiningIsNeverPassedOverInSilence(t *testing.T) {
	w, h := newTeam(t)
	h.tries(0, "", "members", "add", "eve", "--read", "till").has("till is no git remote")
	alice := w.teammate(h, "alice", "review")
	h.tries(0, "", "members", "grant", "eve", "--read", "shop", "--write", "*").lacks("no git remote")
	alice.checkoutOf(tillRemote).tries(0, alice.hubToken(), "join", h.url()).lacks("acme/till")
	alice.tries(0, alice.hubToken(), "join", h.url(), "--snapshots").has("every snapshot")

	alice.check(os.WriteFile(alice.home.Joined(), []byte("{"), 0o600))
	alice.start().end()
	alice.start().notice.has("is damaged; join again")
}
