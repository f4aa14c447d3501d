package digest_test

import "testing"

func TestUndoneWorkLeavesOnlyItsUndoing(t *testing.T) {
	const revert = `[main 5d6e7f8] Revert "Apply codes"`
	made := func() *script {
		return committed("Added the codes. I chose SQLite because the workers share it. Next step: add expiry metrics.")
	}
	unwanted := func() *script { return made().ask("Undo that, we do not want it.") }
	gone := []string{"!SQLite", "!expiry metrics", "!Committed 1a2b3c4"}
	promises{
		"a revert": {
			unwanted().run("git revert --no-edit HEAD", revert).reply("Reverted it."),
			under{happened: {"Undo that", `5d6e7f8 “Revert "Apply codes"”`}, anywhere: gone},
		},
		"a hard reset": {
			unwanted().run("git reset --hard HEAD~1", "HEAD is now at 9a8b7c6 Start").reply("Removed it."),
			under{happened: {"Undid 1a2b3c4 “Apply codes”"}, anywhere: gone},
		},
		"a revert that failed": {
			unwanted().fail("git revert HEAD", "error: could not revert 1a2b3c4").reply("It conflicts."),
			under{happened: {"Committed 1a2b3c4"}, decided: {"SQLite"}},
		},
		"a revert of something else": {
			made().ask("Revert the banner.").run("git revert 9a8b7c6", `[main 5d6e7f8] Revert "Add a banner"`).reply("Reverted it."),
			under{happened: {"1a2b3c4", "5d6e7f8"}, decided: {"SQLite"}},
		},
		"a revert of the revert": {
			unwanted().run("git revert HEAD", revert).reply("Reverted it.").ask("Bring it back.").run("git revert HEAD", `[main 7f8a9b0] Reapply "Apply codes"`).reply("It is back."),
			under{happened: {"7f8a9b0", "!5d6e7f8"}, decided: {"SQLite"}},
		},
		"a commit moved to a branch": {
			made().ask("Move it off main.").run("git branch codes && git reset --hard HEAD~1", "HEAD is now at 9a8b7c6 Start").reply("Moved it."),
			under{happened: {"!Undid"}, decided: {"SQLite"}},
		},
	}.check(t)
}
