//go:build unix

package e2e_test

import (
	"strings"
	"testing"
)

func TestRetroPutsEachThingUnderItsHeading(t *testing.T) {
	w := retroWorld(t, "rides", "surveys", "versions", "cron_offsite_20260305_030000", "reminders")
	result := w.retro()
	rides := w.docOf(result, "rides").has("Authorization Error")
	rides.under("Solution").has("auth.py --scope").lacks("curl")
	surveys := w.docOf(result, "surveys")
	surveys.under("Alternatives Considered").has("Last write wins", "CRDTs").lacks("operation log")
	surveys.under("Solution").has("operation log").lacks("CRDTs")
	w.docOf(result, "versions").under("Alternatives Considered").has("asdf").lacks("mise")
	w.docOf(result, "cron_offsite_20260305_030000").under("Why This Works").has("Interrupted transfers pile up")
	w.docOf(result, "reminders").under("Why This Works").has("constant two hours")
}

func TestRetroTellsAHomeFolderFromAFolderCalledHome(t *testing.T) {
	w := retroWorld(t)
	w.hermesHad(`== paths | bug-fix | cli | Blank start page
user: probe shows a blank start page, fix it.
$ probe https://shop.example.com/home/offers -I/home/ada/include file:///home/ada/a /export/home/ada/b ../../home/ada/c
! error: nothing rendered
~ src/pages/home/index.tsx: return null => return page
$ probe https://shop.example.com/home/offers -I/home/ada/include file:///home/ada/a /export/home/ada/b ../../home/ada/c
> rendered`)
	w.docOf(w.retro(), "paths").has("src/pages/home/index.tsx", "https://shop.example.com/home/offers", "\nprobe shows").lacks("ada")
}

func TestRetroTitlesAndStatesAFixFromTheMidstOfASession(t *testing.T) {
	w := retroWorld(t)
	w.hermesHad(`== slowexit | bug-fix | cli |
user: The launcher pauses before it exits. Add some tracing so that we can find out why.
~ launcher/main.go: run() => traced(run)
agent: Set TRACE to get a profile.
user: Nothing shows in the trace. Could the crash reporter be timing out on its upload?
~ launcher/report.go: flush() => flushWithin(limit)
$ go test ./launcher
> ok
agent: The root cause was that the crash reporter waited for its upload with no limit.\n\nWith the reporter the whole run takes about ninety milliseconds.\n\n` +
		`Fixed the crash reporter holding up the exit by giving its flush a limit.\n\n` + strings.Repeat(`One more run of the launcher gave the same figure.\n\n`, 12) + `
== thumbs2 | bug-fix | cli |
user: Rename the gallery heading to Portfolio.
~ web/gallery.html: Gallery => Portfolio
agent: Renamed.
user: Thumbnails come out upside down on phones, fix that.
~ web/thumb.js: draw(img) => draw(upright(img))
agent: That was caused by an ignored orientation tag. They are turned upright now.
== cron_sync_20260306_010000 | bug-fix | cron | Sync · Mar 6
user: Sync the catalogue.
$ ./sync
! curl: (60) certificate has expired
~ sync.conf: ca=old.pem => ca=new.pem
$ ./sync
> 12 synced`)
	result := w.retro()
	doc := w.docOf(result, "slowexit").has("# Fix the crash reporter holding up the exit\n")
	doc.under("Problem").has("launcher pauses")
	doc.under("Solution").has("giving its flush a limit").lacks("ninety")
	w.docOf(result, "thumbs2").has("# thumb.js: an ignored orientation tag\n")
	w.docOf(result, "cron_sync_20260306_010000").has("# Sync: curl: (60) certificate has expired\n")
}
