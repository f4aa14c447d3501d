//go:build unix

package e2e_test

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/safefile"
)

// remains returns everythingStored, and all that can be unpacked from the raw files,
// free pages included. It reads a copy, or this process would lose its locks on the store.
func (w *world) remains() string {
	w.t.Helper()
	copied := *w
	copied.home = config.Home(filepath.Join(w.t.TempDir(), "copy"))
	// Closing the store's files in this process would drop the locks of a reader that the test holds open.
	w.check(exec.Command("/bin/cp", "-R", string(w.home), string(copied.home)).Run())
	decoder, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1))
	w.check(err)
	defer decoder.Close()
	var frames bytes.Buffer
	w.walk(string(copied.home), func(path string, info fs.FileInfo) error {
		if info.IsDir() {
			return nil
		}
		data, err := os.ReadFile(path)
		for i := range data {
			if bytes.HasPrefix(data[i:], []byte("\x28\xb5\x2f\xfd")) {
				w.check(decoder.Reset(bytes.NewReader(data[i:])))
				_, _ = io.Copy(&frames, decoder) // what follows a frame is not one
			}
		}
		return err
	})
	return strings.ToLower(frames.String()) + strings.ReplaceAll(copied.everythingStored(), strings.ToLower(string(copied.home)), "")
}

// hasErased checks each word's start and end, since the index holds stems and parts.
func (w *world) hasErased(words ...string) {
	w.t.Helper()
	const piece = 6
	remains := w.remains()
	for _, word := range words {
		for _, part := range []string{word[:piece], word[len(word)-piece:]} {
			if i := strings.Index(remains, strings.ToLower(part)); i >= 0 {
				w.t.Errorf("%q is still stored: %q", word, remains[max(0, i-150):min(len(remains), i+80)])
			}
		}
	}
}

func (w *world) stillStores(words ...string) {
	w.t.Helper()
	remains := w.remains()
	for _, word := range words {
		if !strings.Contains(remains, strings.ToLower(word)) {
			w.t.Errorf("%q is not stored", word)
		}
	}
}

// tries runs baton with some input, and checks its exit code. It returns stdout and stderr together.
func (w *world) tries(want int, stdin string, args ...string) text {
	w.t.Helper()
	var out strings.Builder
	cmd := w.command("baton", args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &out, &out
	exited, gone := w.launch(cmd)
	defer gone()
	code := exited()
	if w.t.Logf("baton %s\n%s", strings.Join(args, " "), &out); code != want {
		w.t.Errorf("baton %q: exit %d, want %d", args, code, want)
	}
	return text{w.t, out.String()}
}

// inUse starts baton mcp, and keeps an idle connection open so that the write-ahead log outlasts each command.
func (w *world) inUse() *mcpClient {
	w.t.Helper()
	w.importTalk("bystander", []string{"How do the lighthouse keepers rotate?", "They change every fortnight."})
	w.sql("SELECT count(*) FROM sessions")
	server := w.mcp()
	server.use("search", object{"query": "lighthouse"}).has("keepers")
	return server
}

func (c *chat) titled(title string) *chat {
	c.t.Helper()
	c.check(safefile.Append(c.transcript, fmt.Sprintf(`{"type":"ai-title","aiTitle":%q,"sessionId":%q}`+"\n", title, c.id)))
	return c
}

// forked returns a session that begins with a copy of this one.
func (c *chat) forked() *chat {
	c.t.Helper()
	data, err := os.ReadFile(c.transcript)
	c.check(err)
	fork := c.past(time.Millisecond)
	c.write(fork.transcript, strings.ReplaceAll(string(data), `"sessionId":"`+c.id, `"sessionId":"`+fork.id))
	return fork
}

// comesBackEveryWay has baton meet a transcript again: forked, at a start, moved and rewritten.
func (c *chat) comesBackEveryWay(absent ...string) {
	c.t.Helper()
	c.forked().ask("Now water the geraniums.").edit("garden.go").reply("Watered.")
	c.start().told.has("geraniums").lacks(absent...)
	data, err := os.ReadFile(c.transcript)
	c.check(err)
	c.write(c.path("moved/copy.jsonl"), string(data))
	c.write(c.transcript, "\n"+string(data))
	c.baton("import", c.path("moved"))
	c.baton("import")
}

func TestAForgottenSecretIsInNoFileAndStaysOut(t *testing.T) {
	w := newWorld(t)
	server := w.inUse()
	const secret = "WombatXylo_9Quartzite7"
	w.git("switch", "--create", "try-"+secret)
	c := w.start().ask("Sign in to the pelican service, whose phrase is "+secret+". "+strings.Repeat("It must work. ", 3)+strings.ToUpper(secret)).
		call("Bash", object{"command": "login --as=x" + secret + "y"}).result(`{"reply":"{\"echo\":\"\\n`+secret+`\"}"}`).
		call("TodoWrite", object{"todos": []object{{"content": "Rotate " + secret, "status": "pending"}}}).result("ok").
		edit(secret + ".txt").titled("Signing in with " + secret).reply("We chose " + secret + " instead of a token, because tokens expire.")
	w.baton("notes", "--now", "--session", c.id).has(secret)
	c.end()
	w.start().ask("continue").edit("next.go").reply("Carried on.").end()
	w.baton("remember", "--yes", "The phrase is "+secret)
	w.baton("remember", "--yes", pnpmRule)
	w.write(filepath.Join(w.home.Handoffs(), "elsewhere", "x.md.1"+safefile.TempSuffix), secret)
	w.write(w.home.Problem(), secret)
	w.write(w.path("home/.claude/history.jsonl"), `{"display":"Sign in with `+secret+`"}`)
	w.check(os.Remove(w.abs(secret + ".txt")))
	w.git("switch", "main")
	w.stillStores(secret, "quartzite7")

	w.tries(0, secret+"\r\n", "forget", "--yes", "--secret").has("Erased", c.transcript, "history.jsonl", "the memory mem-").lacks(secret)
	w.hasErased(secret, "Quartzite7")
	server.use("search", object{"query": "pelican phrase"}).has("whose phrase is [redacted:forgotten]")
	w.baton("memories").has(pnpmRule)

	w.start().ask("Get rid of it.").call("Bash", object{"command": "baton forget --yes '" + secret + "'"}).result("only the user can").reply("Run it yourself.").end()
	c.comesBackEveryWay(secret)
	w.tries(2, "", "remember", "--yes", "The phrase is "+secret).has("forgotten")
	w.hasErased(secret, "Quartzite7")
	w.baton("search", "baton forget").has("[redacted:forgotten]")
}

func TestASecretIsFoundHoweverItIsEscaped(t *testing.T) {
	w := newWorld(t)
	const secret = `wombat"x\ylo/é 'quartzite`
	w.importTalk("before", []string{"it is " + secret, `{"a":"wombat\"x\\ylo\/é 'quartzite"}`, `["{\"a\":\"wombat\\\"x\\\\ylo/\\u00e9 'quartzite\"}"]`})
	w.baton("forget", "--yes", secret).has("3 events", "before.jsonl")
	w.importTalk("after", []string{`echo 'wombat"x\ylo/é '\''quartzite'`, "GET /?q=wombat%22x%5Cylo%2F%C3%A9+%27quartzite"})
	w.hasErased("wombat", "quartzite")
	w.baton("forget", "--yes", secret).has("does not have", "before.jsonl", "after.jsonl")

	// Redaction takes only the first word of this for the password.
	w.importTalk("phrase", []string{"password=Tr0ub4dor stapled marmalade"})
	w.stillStores("marmalade")
	w.baton("forget", "--yes", "Tr0ub4dor stapled marmalade")
	w.hasErased("marmalade")
}

func TestAForgottenMessageLeavesItsNeighboursWhole(t *testing.T) {
	w := newWorld(t)
	server := w.inUse()
	c := w.start().ask(retryTask).edit("send.go").reply("Deliveries now retry.").end().restart("resume")
	c.ask("My neighbour Zygmunt Przybylski needs the dosage of haloperidol changed.")
	message := fmt.Sprint(c.id, "-", c.records)
	c.call("TodoWrite", object{"todos": []object{{"content": "Telephone Vexillology Ltd", "status": "pending"}}})
	todo := fmt.Sprint(c.id, "#", c.id, "-", c.records)
	c.result("ok").titled("Haloperidol for Zygmunt").reply("I cannot advise on that.").ask("Then add the flamingo metric.").edit("metric.go").reply("Added.").end()
	before := w.found("ref", "flamingo")

	w.tries(0, "y\n", "forget", message).has("1 event of session "+c.id, "Zygmunt", c.transcript)
	w.baton("forget", "--yes", todo).lacks("Vexillology")
	w.hasErased("Zygmunt", "Przybylski", "haloperidol", "Vexillology")
	w.finds(before, "ref", "flamingo")
	server.use("show", object{"ref": c.id + ":1-"}).has(retryTask, "I cannot advise", "flamingo")
	w.baton("handoff", "--history").has("# 1 of 2", "Deliveries now retry", "flamingo")

	c.restart("resume").ask("And a heron metric.").titled("Haloperidol for Zygmunt").reply("Added too.").end()
	c.comesBackEveryWay("Zygmunt")
	w.hasErased("Zygmunt", "Przybylski", "haloperidol", "Vexillology")
	w.baton("search", "heron").has("heron metric")
}

func TestAForgottenSessionTakesItsSubagentsAndWhatOthersCarriedOn(t *testing.T) {
	w := newWorld(t)
	server := w.inUse()
	w.git("switch", "--create", "feature")
	c := w.start().ask("Migrate the Brobdingnag ledger to the new schema.").edit("ledger.go")
	sub := w.past(time.Millisecond)
	sub.transcript = filepath.Join(strings.TrimSuffix(c.transcript, ".jsonl"), "subagents", "agent-a1.jsonl")
	sub.record("user", "Look into the Kilimanjaro tables.", object{"isSidechain": true, "agentId": "a1", "sessionId": c.id})
	c.reply("We use Quetzalcoatl instead of triggers, because they lock the table. Should the Snuffleupagus rows move too?")
	w.baton("notes", "--now", "--session", c.id).has("Brobdingnag")
	c.shell().baton("remember", "The ledger is kept by Rumpelstiltskin.")
	w.baton("strike", "Should the Snuffleupagus rows move")
	c.end()
	w.start().ask("continue").edit("ledger.go").reply("The flamingo column is in.").end()
	w.start().ask(parkTask).edit("park.go").reply("Parked.").end()
	words := []string{"Brobdingnag", "Kilimanjaro", "Quetzalcoatl", "Snuffleupagus", "Rumpelstiltskin"}
	w.baton("handoff", "--history").hasTimes(3, "Snapshot of").has("which took up “Migrate the Brobdingnag")
	w.stillStores(words...)
	w.write(w.path("export.jsonl"), w.baton("export", "--all").s)

	w.baton("forget", "--yes", c.id).has("all of session "+c.id, "all of session agent-a1", c.transcript, sub.transcript, "1 struck line")
	w.hasErased(words...)
	w.baton("handoff", "--history").hasTimes(2, "Snapshot of").has("flamingo", "Parked")
	server.use("handoff", object{}).has("Parked")

	c.restart("resume").ask("More about Brobdingnag.").reply("Brobdingnag is large.").end()
	w.hasErased(words...)
	c.comesBackEveryWay(words...)
	w.baton("import", w.path("export.jsonl"))
	w.hasErased(words...)
	w.start().notice.lacks("not working")
}

func TestAForgottenProjectStartsAfresh(t *testing.T) {
	w := newWorld(t)
	server := w.inUse()
	secretive := w.in(w.path("Thelonious"))
	secretive.git("init", "--initial-branch=Marzipan", "--template=")
	secretive.commitByHand("a.txt", "Start")
	old := secretive.start().work("Price the Gorgonzola merger.", "merger.go", "It is worth a Sesterce.")
	secretive.baton("remember", "--yes", "The buyer is Abercrombie.")
	w.baton("remember", "--yes", "--all", pnpmRule)
	// One session works in both projects, and one has not been read yet.
	both := w.start().ask(retryTask).edit("send.go").reply("Deliveries now retry.")
	both.world = secretive
	both.ask("Draft the Periwinkle contract.").edit("contract.go").reply("Drafted.").end()
	secretive.past(time.Minute).work("Call Nebuchadnezzar.", "call.go", "Called.")
	words := []string{"Gorgonzola", "Sesterce", "Abercrombie", "Periwinkle", "Nebuchadnezzar"}

	w.baton("forget", "--yes", "--project", secretive.dir).has("all of session "+old.id, "events of session "+both.id, old.transcript)
	w.hasErased(append(words, "Thelonious", "Marzipan")...)
	server.use("handoff", object{}).has("Deliveries now retry")

	w.baton("import")
	anew := secretive.start()
	anew.told.has(pnpmRule).lacks(words...)
	anew.work("Plant the geraniums.", "garden.go", "Planted.")
	secretive.start().told.has("geraniums")
	w.hasErased(words...)
}

func TestAForgottenMemoryIsNotProposedAgainButAPersonMayRememberIt(t *testing.T) {
	w := newWorld(t)
	server := w.inUse()
	const rule = "Releases are signed by Bartholomew on Thursdays."
	c := w.start().ask("Note who signs.").call("mcp__baton__remember", object{"text": rule}).result("Proposed.")
	server.use("remember", object{"text": rule})
	c.reply("Noted.").end()
	id := w.onlyProposal().Get("id").Str
	w.baton("promote", id)
	w.start().told.has(rule)

	w.baton("forget", "--yes", id).has(id, c.transcript)
	w.start().told.lacks(rule)
	server.send(toolCall("remember", object{"text": strings.ToLower(rule)}))
	w.hasErased("Bartholomew")

	w.baton("remember", "--yes", rule)
	w.start().ask("Is it true? " + rule).reply("Yes.")
	w.baton("search", "true Bartholomew").has("Is it true? " + rule)
}

func TestForgettingTakesOutVectors(t *testing.T) {
	plain, server := newWorld(t), newEmbedder(t)
	w := plain.with("BATON_EMBED=ollama/tiny", "OLLAMA_ENDPOINT="+server.URL)
	w.importTalk("s", petTalk...)
	size := func() int { return len(bytes.Join(w.values(w.database(), "SELECT data FROM vectors"), nil)) }
	before := size()
	w.baton("forget", "--yes", w.found("ref", "--limit", "1", "dog"))
	if after := size(); after >= before || after == 0 {
		t.Errorf("the vectors went from %d bytes to %d", before, after)
	}
	w.finds("s3", "session", "--limit", "1", "lunch")
}

func TestAGenericFileThatIsTrimmedAndMovedBringsNothingBack(t *testing.T) {
	w := newWorld(t)
	w.importTalk("talk", []string{"Hello there.", "Hello.", "The vault is in Timbuktu.", "Understood."})
	w.baton("forget", "--yes", "talk1:3")
	data, err := os.ReadFile(w.path("talk.jsonl"))
	w.check(err)
	_, trimmed, _ := strings.Cut(string(data), "\n")
	w.write(w.path("trimmed.jsonl"), trimmed)
	w.baton("import", w.path("trimmed.jsonl"))
	w.hasErased("Timbuktu")
}

func TestNothingIsErasedBySurprise(t *testing.T) {
	w := newWorld(t)
	c := w.start().work("Document the database in README.md, with the phrase WombatXylo9.", "README.md", "Documented.")
	before := w.baton("export", "--all").s
	for _, slip := range []string{"chat-999", "chat-0", c.id + ":99", c.id + ":x", c.id + "#nothing", "mem-abcdefgh", "database", "README.md", "nowhere/", "c", " "} {
		w.tries(1, "", "forget", "--yes", slip)
	}
	w.tries(1, "", "forget", "--yes", "--project", "nowhere").has("no history")
	w.tries(1, "abc\n", "forget", "--yes", "--secret").has("fewer than 6")
	w.tries(2, "", "forget", "--yes")
	w.tries(1, "n\n", "forget", c.id).has("Document the database", "nothing was changed")
	w.tries(1, "", "forget", c.id).has("--yes")
	c.shell().tries(1, "", "forget", "--yes", c.id).has("only the user")
	plan := gjson.Parse(w.baton("forget", "--dry-run", "--json", "--secret=WombatXylo9").lacks("WombatXylo9").s)
	if got := plan.Get("[kind,erased,sessions.0.redacted,still_in.0,memories]").Raw; strings.Join(strings.Fields(got), "") != fmt.Sprintf(`["secret",false,1,%q,[]]`, c.transcript) {
		t.Errorf("the plan is %s", got)
	}
	if after := w.baton("export", "--all").s; after != before {
		t.Errorf("the history changed to:\n%s", after)
	}

	w.check(os.Remove(c.transcript))
	w.baton("forget", "--yes", "WombatXylo9").has("Erased", "None of the agents' files")
}

func TestAnErasureIsPendingWhileAReaderHoldsOn(t *testing.T) {
	w := newWorld(t)
	server := w.inUse()
	c := w.start().work("Migrate the Brobdingnag ledger.", "ledger.go", "Migrated.")
	cursor, err := w.database().Query("SELECT data FROM blocks")
	w.check(err)
	if !cursor.Next() {
		t.Fatal(cursor.Err())
	}

	w.tries(1, "", "forget", "--yes", "--json", c.id).has(`"erased": false`, `"pending": true`, "another program is reading")
	w.stillStores("Brobdingnag")
	w.tries(1, "", "forget", "--yes", c.id).has("pending")
	w.tries(1, "", "doctor").has("an erasure is pending")
	server.use("search", object{"query": "Brobdingnag ledger"}).lacks("Migrate")
	next := w.start()
	next.told.lacks("Brobdingnag")
	next.work(retryTask, "send.go", "Deliveries now retry.")

	w.check(cursor.Close())
	w.baton("log").has(retryTask)
	w.hasErased("Brobdingnag")
	w.tries(1, "", "doctor").has("has no baton hook").lacks("pending")
}

func TestAKilledErasureIsFinishedOrNeverBegan(t *testing.T) {
	w := newWorld(t)
	w.inUse()
	for round := range 8 {
		secret := fmt.Sprintf("Wombat%dXylo%[1]dQuartz%[1]d", round)
		var messages []string
		for i := range 60 {
			messages = append(messages, fmt.Sprint("Message ", i, " has ", secret))
		}
		w.importTalk(fmt.Sprint("round", round, "-"), messages)
		cmd := w.command("baton", "forget", "--yes", secret)
		exited, gone := w.launch(cmd)
		// The kill comes a little later in each round, counted from the erasure's first step.
		for deadline := time.Now().Add(2 * time.Second); time.Now().Before(deadline); time.Sleep(100 * time.Microsecond) {
			if _, err := os.Stat(w.home.Erasing()); err == nil {
				break
			}
		}
		time.Sleep(time.Duration(round*round) * time.Millisecond)
		_ = cmd.Process.Kill() // it may have finished
		exited()
		gone()

		w.baton("doctor").lacks("pending")
		switch shown := w.baton("show", fmt.Sprint("round", round, "-1:1-")); strings.Count(shown.s, secret) {
		case 0:
			if strings.Contains(w.remains(), strings.ToLower(secret[:7])) {
				t.Errorf("round %d was left half done", round)
			}
		default:
			shown.lacks("[redacted:forgotten]")
		}
	}
}
