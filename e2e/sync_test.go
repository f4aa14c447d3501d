//go:build unix

package e2e_test

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

const (
	plantedRule = "Deploy with the quokkaflange script."
	// plantedOutput is only ever in a transcript.
	plantedOutput = "wombatsprocket"
)

// relays has A, B and C paired in a row, so that C hears of A only by way of B.
func relays(t *testing.T, pair func(a, b, c *world), sync func(a, b, c *world)) (a, b, c *world) {
	t.Helper()
	w := newWorld(t)
	a, b, c = w.device("laptop"), w.device("desktop"), w.device("server")
	session := a.start().ask("We deploy with the quokkaflange script.").call("Bash", object{"command": "make"}).result(plantedOutput)
	id := gjson.Get(session.shell().baton("remember", "--json", plantedRule).s, "id").Str
	session.shell().baton("remember", "Keep the numbatwidget proposal waiting.")
	session.reply("Noted.").end()
	a.baton("promote", id)
	pair(a, b, c)
	sync(a, b, c)
	c.start().told.has(plantedRule).lacks("We deploy")
	c.baton("show", id).has("by claude-code", "promoted by User of laptop", "on device laptop", "session "+session.id).lacks("We deploy")
	for _, d := range []*world{b, c} {
		d.holdsNone(plantedOutput, "numbatwidget")
	}
	return a, b, c
}

func hasNoPlantedWord(t *testing.T, bytes string) {
	t.Helper()
	if len(bytes) < 500 {
		t.Errorf("only %d bytes went by", len(bytes))
	}
	// Compressed is not encrypted, so the start of a zstd frame must not show either.
	for _, word := range []string{"quokka", "laptop", "desktop", "shop", "memory", "\x28\xb5\x2f\xfd"} {
		if strings.Contains(bytes, word) {
			t.Errorf("%q is in the clear", word)
		}
	}
}

func TestAMemoryReachesAThirdDeviceThroughFolders(t *testing.T) {
	a, _, _ := relays(t, func(a, b, c *world) {
		b.join(a.invite("--folder", a.folder()))
		code := b.invite("--folder", b.path("second"))
		b.check(os.Symlink(b.path("second"), c.path("elsewhere")))
		c.join(code, "--folder", c.path("elsewhere"))
	}, func(a, b, c *world) { syncAll(c, b, a, c, b, a, c) })
	var all string
	for name, content := range a.files(a.folder()) {
		if all += string(content); !regexp.MustCompile(`^[0-9a-f]{64}\.baton$`).MatchString(name) || !strings.HasPrefix(string(content), "age-encryption.org/v1\n") {
			t.Errorf("%s is not an age file under a hash", name)
		}
	}
	hasNoPlantedWord(t, all)
}

func TestAMemoryReachesAThirdDeviceDirectly(t *testing.T) {
	var first, second *wire
	relays(t, func(a, b, c *world) {
		code := a.invite()
		first = a.tap(a.listens())
		b.join(code, "--peer", first.address)
		code, second = b.invite(), b.tap(b.listens())
		c.join(code, "--peer", second.address)
	}, func(_, _, _ *world) {})
	hasNoPlantedWord(t, first.heard()+second.heard())
}

func TestAMemoryReachesAThirdDeviceOverSSH(t *testing.T) {
	_, b, c := relays(t, func(a, b, c *world) {
		a.hostsSSH(b)
		b.hostsSSH(c)
		b.join(a.invite(), "--ssh", "laptop")
		c.join(b.invite(), "--ssh", "desktop")
	}, func(_, b, c *world) { syncAll(b, c) })
	sent, err := os.ReadFile(b.path("ssh-input"))
	b.check(err)
	hasNoPlantedWord(t, string(sent))
	c.tries(1, "", "sync", "--ssh", "desktop", "--remote", "no-such-baton").has("--remote")
	c.tries(2, "", "sync", "--ssh=-oProxyCommand=touch x").has("is not a host")
}

func TestOnlyAReviewedSnapshotTravelsUnasked(t *testing.T) {
	_, laptop, desktop := pairedPair(t)
	reviewed := laptop.start().work(retryTask, "send.go", "Deliveries now retry.\n\n"+retryDecision)
	laptop.start().work(parkTask, "dead.go", "Failed deliveries are now parked.")
	syncAll(laptop, desktop)
	desktop.holdsNone("exponential", "dead_letters")
	laptop.baton("promote", reviewed.id)
	syncAll(laptop, desktop)
	desktop.start().told.has("exponential backoff", "on laptop, reviewed by User of laptop")
	desktop.holdsNone("dead_letters")
}

func TestWorkGoesOnWhereAnotherDeviceStopped(t *testing.T) {
	_, laptop, desktop := pairedPair(t, "--snapshots", "all")
	laptop.git("switch", "--create", "retries")
	desktop.git("switch", "--create", "retries")
	// The lid shuts after this turn: no end hook fires, and nobody runs sync.
	first := laptop.start().ask(retryTask).call("Bash", object{"command": "make"}).result(plantedOutput).edit("send.go").reply("Deliveries now retry.\n\n" + retryDecision)
	second := desktop.start()
	second.told.isEmpty()
	second.ask("continue").told.has("exponential backoff", "on laptop, unreviewed", "made in laptop:")
	second.reply("Which part?").ask(parkTask).told.isEmpty()
	second.edit("dead.go").reply("Failed deliveries are now parked.").end()
	desktop.baton("log").has(first.id, "(on laptop, unreviewed)")
	desktop.baton("search", "exponential backoff").has(first.id, "on laptop, unreviewed")
	desktop.baton("show", first.id).has("Recorded: on laptop, unreviewed", "exponential backoff", "not on this device")
	desktop.holdsNone(plantedOutput)
	laptop.baton("sync")
	for _, d := range []*world{laptop, desktop} {
		d.baton("handoff").has(first.id, second.id)
	}
	restored := desktop.with("BATON_HOME=" + desktop.path("restored"))
	backup, _ := desktop.exportTo("backup.jsonl")
	restored.baton("import", backup)
	restored.baton("show", first.id).has("on laptop", "exponential backoff")
	desktop.baton("close", first.id)
	desktop.baton("handoff", "--session", first.id).has("exponential backoff")

	desktop.baton("strike", "Retries use exponential backoff")
	desktop.baton("promote", first.id)
	syncAll(desktop, laptop, desktop)
	for _, d := range []*world{laptop, desktop} {
		d.baton("handoff", "--session", first.id).has("reviewed by User of desktop").lacks("exponential backoff")
	}
}

func TestAMemoryThatArrivesLateIsDeliveredAtTheNextPromptOnce(t *testing.T) {
	_, laptop, desktop := pairedPair(t)
	laptop.remember(pnpmRule)
	laptop.start().end()
	c := desktop.start()
	c.told.isEmpty()
	c.ask(retryTask).told.has(pnpmRule)
	c.reply("On it.").ask("And then?").told.isEmpty()
	text{t, gjson.Get(desktop.baton("devices", "--json").s, `devices.#(name=="laptop").last_contact`).Str}.has("T")
	out, _ := desktop.command("baton", "doctor").Output()
	text{t, string(out)}.has("laptop (", "last contact moments ago")
}

func TestTwoEditsOfAMemoryBothSurviveAndGoToReview(t *testing.T) {
	for name, edit := range map[string]func(d *world, id, words string){
		"in place":       func(d *world, id, words string) { d.baton("promote", id, "--text", words) },
		"by superseding": func(d *world, id, words string) { d.baton("remember", "--yes", "--supersedes", id, words) },
	} {
		t.Run(name, func(t *testing.T) {
			_, laptop, desktop := pairedPair(t)
			id := laptop.remember("The staging database is on port 5432.")
			syncAll(laptop, desktop)
			edit(laptop, id, "Staging has moved to Frankfurt.")
			edit(desktop, id, "Ask Priya before touching the database.")
			syncAll(laptop, desktop, laptop)
			for _, d := range []*world{laptop, desktop} {
				d.memories().has("Frankfurt", "Priya").lacks("5432")
				text{t, gjson.Get(d.baton("review", "--json").s, "conflicts").Raw}.has("Frankfurt", "Priya")
			}
			desktop.review("1\n")
			syncAll(desktop, laptop)
			laptop.baton("review").has("Nothing is waiting")
			left := laptop.memories().hasTimes(1, "\n").has(desktop.memories().s)
			laptop.baton("reject", strings.Fields(left.s)[0])
			syncAll(laptop, desktop)
			desktop.memories().isEmpty()
		})
	}
}

func TestALimitedDeviceGetsAndWritesOnlyItsProjects(t *testing.T) {
	w, laptop, desktop := pairedPair(t)
	box := w.device("box")
	laptop.remember(pnpmRule)
	laptop.in(laptop.path("secret")).remember("The acquisition is called zebrafinch.")
	box.join(laptop.invite("--only", "."))
	box.remember("The box builds with make.")
	box.baton("remember", "--yes", "--all", "Everyone obeys the narwhaltusk.")
	syncAll(box, laptop, box, desktop)
	box.memories().has(pnpmRule)
	box.holdsNone("zebrafinch")
	desktop.memories().has("zebrafinch", "builds with make").lacks("narwhaltusk")
	box.tries(1, "", "pair").has("limited")
	laptop.baton("devices").has("limited to example.com/acme/shop")
	laptop.baton("devices", "limit", "box", "--all")
	syncAll(laptop, box)
	box.memories().has("zebrafinch")
}

func TestASharedTranscriptTravelsAndNoOther(t *testing.T) {
	_, laptop, desktop := pairedPair(t)
	shared := laptop.start().ask(retryTask).call("Bash", object{"command": "make"}).result(plantedOutput).reply("Deliveries now retry.").end()
	laptop.start().work(parkTask, "dead.go", "Failed deliveries are now parked.")
	laptop.baton("share", "--transcripts", shared.id)
	syncAll(laptop, desktop)
	message := gjson.Get(desktop.baton("search", "--json", plantedOutput).s, "hits.0.ref").Str
	desktop.holdsNone("dead_letters")
	desktop.baton("forget", "--yes", message)
	syncAll(desktop, laptop, desktop)
	for _, d := range []*world{laptop, desktop} {
		d.holdsNone(plantedOutput)
		d.baton("show", shared.id).has("Deliveries now retry")
	}
}

func TestForgettingErasesOnEveryDeviceAndInTheFolder(t *testing.T) {
	const secret = "okapi7lantern42"
	w, laptop, desktop := pairedPair(t, "--snapshots", "all")
	pairing := laptop.files(laptop.folder())
	id := laptop.remember(plantedRule)
	leaky := laptop.start().work("Log in to staging with the word "+secret+" and fix the login form.", "login.go", "The login form is fixed.")
	gone := laptop.start().work("Rename the axolotlgauge metric across the dashboards.", "metrics.go", "The metric is renamed.")
	syncAll(laptop, desktop)
	desktop.stillStores("quokkaflange", secret, "axolotlgauge")
	before := laptop.files(laptop.folder())

	laptop.baton("promote", id, "--text", "Deploy with the quokkaflange script on Mondays.")
	desktop.baton("forget", "--yes", id)
	desktop.baton("forget", "--yes", "--secret", secret)
	desktop.baton("forget", "--yes", gone.id)
	syncAll(laptop, desktop, laptop, desktop)
	for name := range laptop.files(laptop.folder()) {
		if before[name] != nil && pairing[name] == nil {
			t.Errorf("the old file %s is still in the folder", name)
		}
	}
	// A sync tool brings the old files back, and a new device joins.
	for name, content := range before {
		laptop.write(laptop.folder()+"/"+name, string(content))
	}
	late := w.device("late")
	late.join(desktop.invite())
	syncAll(desktop, late, laptop)
	laptop.baton("import")
	for _, d := range []*world{laptop, desktop, late} {
		d.holdsNone("quokkaflange", secret, "axolotlgauge")
		d.baton("show", leaky.id).has("login form")
	}
	laptop.remember(plantedRule)
	syncAll(laptop, desktop)
	desktop.memories().has(plantedRule)
}

func TestAForgottenProjectGoesOnPairedDevicesButNotOnOneThatJoinsLater(t *testing.T) {
	w, laptop, desktop := pairedPair(t)
	late := w.device("late")
	for _, d := range []*world{desktop, late} {
		d.past(time.Hour).work(parkTask, "dead.go", "Failed deliveries are now parked.")
		d.baton("import")
	}
	desktop.remember(plantedRule)
	syncAll(desktop, laptop)
	laptop.baton("forget", "--yes", "--project", ".").has("Your other devices")
	late.join(laptop.invite())
	syncAll(laptop, desktop, late)
	desktop.holdsNone("quokkaflange", "dead_letters")
	late.holdsNone("quokkaflange")
	late.stillStores("dead_letters")
}

// The recipe's commands are taken from the page. A new home folder on the same volume stands in for a rebuild.
func TestTheDevContainerRecipeJoinsUnattendedAndOutlivesARebuild(t *testing.T) {
	w := newWorld(t)
	page, err := os.ReadFile("../docs/sync.md")
	w.check(err)
	_, recipe, _ := strings.Cut(string(page), "## A dev container")
	blocks := strings.Split(recipe, "```")
	onHost, container := strings.TrimPrefix(blocks[1], "sh"), gjson.Parse(strings.TrimPrefix(blocks[3], "json"))
	host, box := w.device("laptop"), w.device("box")
	shell := func(d *world, script string) string {
		cmd := exec.Command("/bin/sh", "-ec", script)
		cmd.Dir, cmd.Env = d.dir, d.env
		return d.run(cmd)
	}
	host.remember(pnpmRule)
	code := strings.TrimSpace(shell(host, onHost+`echo "$BATON_INVITE"`))
	// The mounts' targets become folders of the test's.
	mounted := strings.NewReplacer("/baton/sync", host.path("home/baton-sync"), "/baton/home", string(box.home))
	text{t, container.Get("mounts").Raw}.has("source=${localEnv:HOME}/baton-sync,target=/baton/sync", "target=/baton/home,type=volume")
	build := func(home string) *world {
		built := box.with("HOME="+box.path(home), "BATON_INVITE="+code, "BATON_HOME="+mounted.Replace(container.Get("containerEnv.BATON_HOME").Str))
		built.check(os.MkdirAll(box.path(home+"/.claude"), 0o700))
		shell(built, mounted.Replace(container.Get("postCreateCommand").Str))
		return built
	}
	first := build("home")
	syncAll(host, first)
	first.remember("The box builds with make.")
	build("rebuilt").start().told.has(pnpmRule, "builds with make")
	host.baton("sync")
	host.memories().has("builds with make")
	host.baton("devices").hasTimes(1, "limited to")
}

func TestSyncCanBeScheduled(t *testing.T) {
	_, laptop, desktop := pairedPair(t)
	laptop.write(laptop.path("bin/crontab"), "#!/bin/sh\nif [ \"$1\" = - ]; then /bin/cat >\"$HOME/table\"; else /bin/cat \"$HOME/table\"; fi\n")
	laptop.write(laptop.path("home/table"), "")
	laptop.check(os.Chmod(laptop.path("bin/crontab"), 0o700))
	laptop.baton("sync", "--schedule").has("cron")
	laptop.remember(pnpmRule)
	table, err := os.ReadFile(laptop.path("home/table"))
	laptop.check(err)
	cron := exec.Command("/bin/sh", "-c", strings.TrimPrefix(string(table), "*/15 * * * *"))
	cron.Env = []string{}
	laptop.run(cron)
	desktop.baton("sync")
	desktop.memories().has(pnpmRule)
	laptop.baton("uninstall")
	if table, _ := os.ReadFile(laptop.path("home/table")); len(table) > 0 {
		t.Errorf("uninstall left: %s", table)
	}
}

func TestAForgottenMessageLeavesTheSnapshotsThatOtherDevicesHaveAndHaveCarriedOn(t *testing.T) {
	_, laptop, desktop := pairedPair(t, "--snapshots", "all")
	laptop.git("switch", "--create", "retries")
	desktop.git("switch", "--create", "retries")
	first := laptop.start().ask(parkTask).edit("dead.go").reply("Failed deliveries are now parked.").
		work(retryTask, "send.go", "Deliveries now retry.\n\n"+retryDecision)
	desktop.baton("sync")
	desktop.start().work("Add a metric for the queue's depth.", "metrics.go", "The depth is now reported.")
	desktop.baton("handoff").lead().has("exponential")
	laptop.baton("forget", "--yes", gjson.Get(laptop.baton("search", "--json", "--layer", "artifact", "exponential").s, "hits.0.ref").Str)
	syncAll(laptop, desktop, laptop)
	for _, d := range []*world{laptop, desktop} {
		d.baton("show", first.id).has("dead_letters")
		d.holdsNone("exponential")
	}
}

func TestPairCanListenForTheDeviceThatItInvites(t *testing.T) {
	w := newWorld(t)
	laptop, desktop := w.device("laptop"), w.device("desktop")
	laptop.remember(pnpmRule)
	out, err := os.Create(laptop.path("invitation"))
	w.check(err)
	defer out.Close()
	pair := laptop.command("baton", "pair", "--json", "--listen", "127.0.0.1:0")
	pair.Stdout = out
	laptop.serve(pair, "listening on")
	invitation, err := os.ReadFile(out.Name())
	w.check(err)
	desktop.join(gjson.GetBytes(invitation, "code").Str)
	desktop.memories().has(pnpmRule)
}
