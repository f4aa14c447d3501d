//go:build unix

package e2e_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/e2e/rig"
)

func TestInABrowserSearchEvidenceAndPromotionReachTheNextStart(t *testing.T) {
	w := newWorld(t)
	c := w.retriedEarlier()
	c.shell().baton("remember", "Webhook delivery must retry when an endpoint is down.")
	w.start().told.lacks("## Memories")
	s := w.site()
	b := s.browse().Sees("h1", "retries")
	text{t, b.Eval("location.href").Str}.lacks(s.token)

	b.Click("nav a", "Search").Sees("h1", "Search").Type("flamingo").Press("Enter").Click(".hit mark", "flamingo")
	b.Sees(".target pre", "the flamingo case passes").Sees(".diff del", "return post(hook)").Sees(".diff ins", "return retry(post, hook)")
	b.Reload().Sees(".target pre", "flamingo")
	b.Eval("history.back()")
	b.Sees(".hit", "flamingo")

	b.Click("nav a", "Now").Click(".line a", "exponential backoff").Sees("dialog .message", "Deliveries now retry.")
	b.Reload().Sees("dialog .claim", retryDecision).Click("dialog a", "Open in the conversation").Sees("main .target", retryDecision).Loses("dialog", "")

	b.Click("nav a", "Review").Click(".case .claimed a", "must retry").Sees("dialog .message", retryTask).Press("Escape").Loses("dialog", "")
	b.Click(".case button", "Accept").Sees(".ruling", "accepted by Test").Loses(".badge", "1")
	told := w.start().told
	told.under("Memories").has("Webhook delivery must retry")
	b.Click("nav a", "Now").Click(".tabs a", "Exact text").Sees("pre.exact", told.s)
}

func TestInABrowserAllCanBeDoneByKeyboard(t *testing.T) {
	w := newWorld(t)
	c := w.retriedEarlier()
	w.baton("remember", "--yes", "Use npm for installs.")
	c.shell().baton("remember", "Use pnpm instead of npm for installs.")
	c.shell().baton("remember", "Releases are cut on Fridays.")
	b := w.site().browse().Sees("h1", "retries")
	moveTo := func(words string) {
		t.Helper()
		for range 20 {
			if strings.Contains(b.Press("j").Eval("document.activeElement.textContent").Str, words) {
				b.Until("getComputedStyle(document.activeElement).outlineStyle === 'solid'")
				return
			}
		}
		t.Fatalf("j never reaches %q", words)
	}
	moveTo("exponential")
	b.Press("Enter").Sees("dialog .message", retryDecision).Press("Escape").Loses("dialog", "").Sees("a:focus", "exponential")
	b.Press("e").Type(" Jitter too.").Press("Enter").Sees("a:focus", "Jitter too.")
	moveTo("Retry-After")
	b.Press("x").Loses(".line", "Retry-After")
	w.start().told.has("Jitter too.").lacks("Retry-After")
	b.Press("u").Sees(".line", "Retry-After")
	b.Click("button", "Add a line").Type("Quotas stay as they are.").Press("Enter").Sees(".line", "Quotas stay")

	b.Press("4").Sees(".case .check", "Supersede Use npm")
	moveTo("Use pnpm")
	b.Press("e").Type(" Even in CI.").Press("Enter").Sees(".case:focus", "Fridays").Press("x").Sees(".empty", "Nothing is waiting")
	w.start().told.has("Quotas stay as they are.").under("Memories").has("Even in CI.").lacks("Use npm", "Fridays")

	b.Sees("a:focus", "Even in CI.").Press("s").Type("Install with bun.").Press("Enter").Sees("summary", "3 rejected or superseded")
	w.start().told.under("Memories").has("Install with bun.").lacks("Even in CI.")

	b.Click(".ruling button", "Forget").Sees("dialog", "cannot be undone").Click("dialog button", "Erase for good").Sees("dialog", "Erased.").Press("Escape")
	b.Loses(".ruling", "with bun")
	w.baton("export", "--all").lacks("with bun")
	b.Press("?").Sees("dialog", "Keyboard").Press("Escape").Loses("dialog", "").Press("/").Sees("input:focus", "")
	b.Type("flamingo").Press("Enter").Sees(".hit", "flamingo").Press("Escape", "j", "Enter").Sees(".target", "flamingo")
}

func TestInABrowserHTMLAndScriptStayText(t *testing.T) {
	const markup = `<img src=x onerror="window.pwned=1"><script>window.pwned=1</script><svg onload="window.pwned=1"><iframe src="/api/me">`
	w := newWorld(t)
	const code, aside = "Match src/**/*.js and lib/**/*.ts, or *.c,*.h, by calls[0](x) in 2**8 or 3**4 ways.", " [Really](and-run-this) _so_."
	w.git("switch", "--create", "<b>bold</b>")
	c := w.start().ask("Escape the walrus "+markup).
		call("Edit", object{"file_path": w.abs("<i>.html"), "old_string": "safe", "new_string": markup}).result("Done.").
		call(markup, object{markup: markup}).result("walrus " + markup).
		reply("I chose to escape `" + markup + "` rather than strip it, because users paste markup.\n\n" + markup + "\n\n**" + markup + "**\n\n" + code + "\n\n" +
			"[a link](javascript:window.pwned=1) ![an image](https://example.com/x.png) [docs](https://example.com/docs)\n\n" +
			"| a | b |\n|---|---|\n| " + markup + " | 2 |\n\n1. one\n   - nested\n2. two\n\n```html\n" + markup + "\n```\n\n" + strings.Repeat("> ", 5000) + "deep")
	w.baton("notes", "--now")
	c.shell().baton("remember", "Walrus "+markup+aside)
	s := w.site()
	b := s.browse()
	staysText := func(selector string) {
		t.Helper()
		b.Sees(selector, markup[:40])
		if found := b.Eval(`window.pwned ?? document.querySelector(':is(main, dialog) :is(img, script, iframe, [onload], [onerror], a[href^=javascript])')?.outerHTML`); found.Exists() {
			t.Errorf("in %s, text has become %s", selector, found.Raw)
		}
	}
	b.Sees("h1", "<b>bold</b>").Click(".notes summary", "Live notes")
	staysText(".handoff")
	staysText(".notes")
	b.Click(".handoff .line a", "Escape the walrus")
	staysText("dialog .message")
	b.Click("dialog a", "Open in the conversation").Click("main .tool:not(.edit) summary", "")
	for _, part := range []string{".typed", ".diff ins", ".part dd", ".output pre", ".prose strong", ".prose td", ".prose pre"} {
		staysText("main " + part)
	}
	b.Sees(".prose ol ul li", "nested").Sees(`.prose a[href="https://example.com/docs"][rel=noreferrer]`, "docs").Sees(".prose blockquote", "deep")
	b.Sees(".prose p", code).Click("nav a", "Review").Sees(".claimed", aside)
	for view, part := range map[string]string{"history": ".moment", "search?q=walrus": ".hit", "review": ".case", "session?as=episode&session=" + c.id: ".line"} {
		b.Open(s.origin + "/#/" + view)
		staysText(part)
	}

	// Even a slip in the page's own code could make no markup, and would be seen.
	b.Eval(`(async () => { try { document.body.innerHTML = '<b>x</b>' } catch {} await fetch('http://127.0.0.1:1/').catch(() => {}) })()`)
	text{t, strings.Join(b.Sees("nav a", "Now").Faults(), "\n")}.has("TrustedHTML", "connect-src")
}

func TestInABrowserEveryViewOfTheDemoFitsAPhoneInLightAndDark(t *testing.T) {
	s := newWorld(t).openSite("demo", "--serve")
	b := s.browse().Sees("h1", "parcel")
	grounds := map[string]bool{}
	for _, scheme := range []string{"light", "dark"} {
		b.Screen(360, scheme)
		grounds[b.Eval("getComputedStyle(document.documentElement).backgroundColor").Str] = true
		for _, view := range [][3]string{
			{"now", ".handoff", "dead_letters"},
			{"now?project=all", ".project", "label-pdf"},
			{"history?branch=main", ".moment", "Sign each delivery"},
			{"snapshots", ".removed", "usage limit"},
			{"session?session=019b54f2", ".diff ins", "func park"},
			{"session?session=019b54f2&as=told", ".exact", "usage limit"},
			{"search?q=jitter&role=assistant", ".hit", "random jitter"},
			{"review", ".case", "new dependencies"},
			{"health", `[aria-label="Session sizes"] text`, "Claude Code"},
			{"health", ".measure svg[role=img][aria-label^=Compression] text", "0"},
		} {
			b.Open(s.origin+"/#/"+view[0]).Sees(view[1], view[2]).Loses(".loading", "").Loses(".failure[role=alert]", "")
			if over := b.Eval("document.documentElement.scrollWidth - document.documentElement.clientWidth").Int(); over > 0 {
				t.Errorf("%s is %d pixels too wide", view[0], over)
			}
		}
	}
	if len(grounds) != 2 {
		t.Errorf("light and dark have the grounds %v", grounds)
	}
	b.Click(".measure button", "case").Click("dialog .hit", "").Sees(".thread .message", "")
	b.Open(s.origin+"/#/session?session=nobody").Sees(".failure", "nobody")
	text{t, strings.Join(b.Faults(), "\n")}.has("404")
}

func TestInABrowserAHitDeepInALongSessionOpensInPlace(t *testing.T) {
	w := newWorld(t)
	w.importLong(3000)
	s := w.site()
	b := s.browse().Sees("h1", "").Open(s.origin+"/#/search?q=m2500x").Click(".hit", "m2500x").Sees(".target", "m2500x")
	inSight := func(selector string) string {
		return fmt.Sprintf("((box) => box.top > 0 && box.top < innerHeight)(document.querySelector(%q).getBoundingClientRect())", selector)
	}
	if b.Until(inSight(".target")); b.Eval("document.querySelectorAll('.message').length").Int() > 300 {
		t.Error("far more was fetched than can be seen")
	}
	b.Eval("scrollTo(0, 0)")
	b.Sees(".message", "m2400x").Until(inSight(`[data-seq="2487"]`))
	b.Eval("scrollTo(0, document.body.scrollHeight)")
	b.Sees(".message", "m2600x")
	b.Eval(`document.querySelector('[data-seq="2600"]').scrollIntoView()`)
	b.Until("history.state?.seq >= 2598").Reload().Sees(".message", "m2600x").Until(inSight(`[data-seq="2601"]`))
	b.Click("a", "To the end").Sees(".target", "m3000x")
}

func TestInABrowserAHubAsksForATokenAndShowsNothingOfItsMachine(t *testing.T) {
	w := newWorld(t)
	c := w.retriedEarlier()
	w.in(w.path("other")).past(time.Hour).work(parkTask, "park.go", "They are parked.")
	w.baton("import")
	c.shell().baton("remember", pnpmRule)
	key := gjson.Get(w.baton("log", "--json").s, "sessions.0.project").Str
	member := func(name, right string) string {
		return gjson.Get(w.baton("members", "add", name, right, key, "--json").s, "token").Str
	}
	reader, reviewer := member("rita", "--read"), member("vera", "--review")
	s := w.openSite("serve", "--hub", "--addr", "127.0.0.1:0")
	b := rig.NewBrowser(t, s.origin).Open(s.origin+"/#/review").Sees("h1", "Enter your token").Type("wrong").Press("Enter").Sees(".problem", "not accepted")
	text{t, strings.Join(b.Faults(), "\n")}.has("401")

	b.Type(reader).Press("Enter").Sees(".case", pnpmRule).Loses("button", "Accept")
	b.Press("1").Sees(".handoff", retryDecision).Sees(".rail", "Running").Loses(".loading", "").Loses(".line button", "")
	b.Press("2").Sees(".moment", retryTask).Loses(".moment", parkTask)
	b.Press("5").Sees(".measure", "Compression").Loses(".card", "Model spend")
	b.Click("[aria-label='Sign out']", "").Sees("h1", "Enter your token").Type(reviewer).Press("Enter")
	b.Click("nav a", "Review").Click(".case button", "Accept").Sees(".ruling", "accepted by vera")
}

func TestInABrowserHealthShowsSizesAndTheHub(t *testing.T) {
	w, h := newTeam(t)
	laptop := w.teammate(h, "ada", "write")
	laptop.past(time.Hour).ask(retryTask).call("Read", object{"file_path": "log.txt"}).result(strings.Repeat("All is well.\n", 100_000)).reply("Read.")
	s := laptop.site()
	text{t, s.get("devices").Raw}.lacks(laptop.hubToken())
	b := s.browse().Sees("h1", "").Press("5")
	b.Sees(`[aria-label="Session sizes"] svg:has(.bar.notice) text`, "1.3 MB").Sees(`[aria-label="Sync"] tr:has(.good)`, h.url())
}

func TestInABrowserEditsAtOddsAndHiddenLinesAreRuledOn(t *testing.T) {
	_, laptop, desktop := pairedPair(t)
	id := laptop.remember("The staging database is on port 5432.")
	syncAll(laptop, desktop)
	laptop.baton("promote", id, "--text", "Staging has moved to Frankfurt.")
	desktop.baton("promote", id, "--text", "Ask Priya before touching the database.")
	syncAll(laptop, desktop, laptop)
	shell := laptop.retriedEarlier().shell()
	shell.baton("strike", "Retry-After header")
	shell.baton("strike", "exponential backoff")

	b := laptop.site().browse().Sees("h1", "retries").Press("4").Sees(".badge", "3")
	b.Click(".side a", "Priya").Sees("dialog .claim", "Priya").Press("Escape").Loses("dialog", "")
	b.Click(".side button", "Keep this one").Loses(".side", "")
	laptop.memories().hasTimes(1, "\n")
	b.Click(".case a", "Retry-After").Sees("dialog .message", "Deliveries now retry.").Press("Escape").Loses("dialog", "").Sees("a:focus", "Retry-After")
	b.Press("x").Sees(".ruling del", "Retry-After").Click(".case button", "Bring it back").Sees(".empty", "Nothing is waiting")
	laptop.start().told.has(retryDecision).lacks("Retry-After")
}

func TestInABrowserAnOddIDSurvivesLinksAndAServerOutOfReachIsTold(t *testing.T) {
	w := newWorld(t)
	w.write(w.path("odd.jsonl"), `{"session":"a b/c?d#e&f=%41+g:2","role":"user","text":"Count the walruses on the beach."}`+"\n")
	w.baton("import", w.path("odd.jsonl"))
	s := w.site()
	b := s.browse().Sees("h1", "").Open(s.origin + "/#/now?project=" + s.get("projects").Get("projects.0.project").Str)
	// The view before had the same handoff, and going offline must wait until this one has loaded.
	b.Reload().Sees(".handoff", "walruses").Offline(true).Sees(".caution", "This may be out of date. The server cannot be reached.").Sees(".handoff", "walruses")
	b.Click("nav a", "History").Sees(".failure", "Is baton serve still running?")
	text{t, strings.Join(b.Faults(), "\n")}.has("ERR_INTERNET_DISCONNECTED")
	b.Offline(false).Click("button", "Try again").Click(".moment", "walruses").Click(".tabs a", "Episode").Click(".line a", "walruses")
	b.Sees("dialog .message", "walruses").Reload().Click("dialog a", "Open in the conversation").Sees(".target", "walruses")

	b.Click(".toolbar button", "Forget").Click("dialog button", "Erase for good").Click("dialog button", "Done").Sees(".empty", "No sessions")
}

func TestInABrowserTheSheetTellsOfAFailureAndKeepsNoForgottenMessage(t *testing.T) {
	w := newWorld(t)
	w.retriedEarlier()
	const forget, reply = "dialog .message:not(.asked) button.plain", "Deliveries now retry."
	b := w.site().browse().Click(".line a", "exponential backoff").Sees("dialog .message", reply)
	b.Offline(true).Click(forget, "").Sees("dialog .toast", "cannot be reached")
	text{t, strings.Join(b.Faults(), "\n")}.has("ERR_INTERNET_DISCONNECTED")
	b.Offline(false).Click(forget, "").Click("dialog button", "Erase for good").Click("dialog button", "Done").Loses("dialog", "").Loses("body", reply)
}
