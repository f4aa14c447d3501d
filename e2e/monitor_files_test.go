//go:build unix

package e2e_test

import (
	"os"
	"strings"
	"testing"
)

// label gives a conversation its name, until it is next written to.
func (c *clawFiles) label(key, name string) {
	c.entries[key]["origin"] = object{"label": name}
	c.talk(mainKey, "main", 1, "Hello", "Hi")
}

func TestANewNameDoesNotUndoBeingUnprofiled(t *testing.T) {
	c := watched(t)
	c.write(c.memory("session-monitor-config.json"), `{"unprofiled": ["Trail Club", "Mira"], "thresholds": {"group": {"notice_kb": 0.1, "warning_kb": 0.2}}}`)
	const other = "agent:main:telegram:group:-6"
	c.talk(other, "other", 2, "I live in Porto.", "Noted.")
	c.add(other, "other", object{"type": "message", "message": object{
		"role": "user", "content": "I am allergic to walnuts.", "__openclaw": object{"senderId": "2", "senderName": "M."},
	}})
	c.talk(other, "other", 3, "My bike is teal.", "Noted.")
	for _, name := range []string{"Trail Club", "Peak Club"} {
		c.label(clubKey, name)
		c.baton("monitor", "--once").has("left it unprofiled")
	}
	c.page("channels/peak-club.md").isEmpty()
	c.page("channels/group-6.md").has("teal").lacks("Porto", "walnuts")
	c.write(c.memory("session-monitor-config.json"), `{"thresholds": {"group": {"notice_kb": 0.1, "warning_kb": 0.2}}}`)
	c.baton("monitor", "--once")
	c.page("channels/peak-club.md").has("7731")
}

func TestTheLastTurnsAreSavedWhenOpenClawEndsALargeSessionItself(t *testing.T) {
	c := watched(t)
	c.baton("monitor", "--once")
	c.talk(clubKey, "club", 3, "My bike is teal.", "Noted.")
	c.check(os.Rename(c.file("club.jsonl"), c.file("club.jsonl.reset.2026-01-01T04-00-00.000Z")))
	c.baton("monitor", "--once").has("1 ok")
	c.page("channels/group-5.md").under("Details").has("teal")
}

func TestASessionWhoseFileWasPutAwayIsHandedItsOwnTurns(t *testing.T) {
	c := watched(t)
	c.told("start", clubKey, "club").isEmpty()
	c.tryMonitor().has("putting its file away", "until you run baton init")
	c.told("start", clubKey, "club").has("7731", "Any news?")
}

func TestTheSharedFileNamesASenderOnlyOfAGroup(t *testing.T) {
	c := watched(t)
	c.write(c.memory("session-monitor-config.json"), `{"thresholds": {
		"group": {"notice_kb": 1, "warning_kb": 1, "critical_kb": 1}, "dm": {"notice_kb": 1, "warning_kb": 1, "critical_kb": 1}}}`)
	c.talk(miraKey, "mira", 2, strings.Repeat("Dear diary. ", 900), "Noted.")
	c.talk(clubKey, "club", 3, strings.Repeat("A long route. ", 900), "Noted.")
	c.baton("monitor", "--once")
	c.page("session-learning.md").has("messages from Tomas", "a direct chat").lacks("Mira")
}

func TestADryRunNamesTheFilesOfTwinsAndOnlyAPersonAgrees(t *testing.T) {
	c := watched(t)
	for _, key := range []string{miraKey, tomasKey} {
		c.talk(key, "dm"+key[len(key)-1:], 2, "I live in Porto.", "Noted.")
		c.label(key, "Sam")
	}
	c.baton("monitor", "--dry-run").hasTimes(1, "contacts/sam.md").hasTimes(1, "contacts/sam-")
	out, _ := c.with("CLAUDECODE=1").command("baton", "monitor", "--once", "--yes").CombinedOutput()
	text{t, string(out)}.has("only a person can agree", "yet to agree")
}

func TestForgettingAContactsNameErasesTheContact(t *testing.T) {
	c := watched(t)
	c.talk(miraKey, "mira", 2, "I am allergic to walnuts.", "Noted.")
	c.baton("monitor", "--once", "--yes").has("putting its file away")
	c.baton("forget", "--yes", "Mira").has("the contact telegram:2", "club.jsonl.reset.")
	c.page("telegram/contacts/mira.md").isEmpty()
	c.page("channels/group-5.md").has("Tomas").lacks("7731")
}

func TestACheckSaysWhatWentWrongAndClearsUpAfterAKilledOne(t *testing.T) {
	c := watched(t)
	const leftover = "session-monitor-config.json.1x.tmp"
	c.write(c.memory(leftover), "{")
	c.gateway("exit 0")
	c.tryMonitor().has("did not confirm the reset: it gave no answer")
	c.page(leftover).isEmpty()
	c.baton("forget", "--yes", "club")
	c.talk(clubKey, "club", 3, "Still here.", "Good.")
	c.tryMonitor().has("were forgotten").lacks("archived it")
}
