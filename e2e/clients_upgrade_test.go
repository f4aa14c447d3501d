//go:build unix

package e2e_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/baton/baton/e2e/rig"
)

func TestANewBinaryKeepsTheHooksAndCodexsTrustInThem(t *testing.T) {
	w := connected(t)
	w.Codex().TrustHooks()
	w.Codex().Run(retryTask, rig.Write("send.go", "package shop\n"), rig.Say("Deliveries now retry."))
	hooks := w.Run("cat", w.Codex().HooksFile())

	// As a package manager does: another file, in another folder, behind the same name.
	next := filepath.Join(w.Home, "baton-2")
	w.Run("cp", batonPath(), next)
	w.Run("ln", "-sf", next, filepath.Join(w.Bin, "baton"))
	onlyBlock(t, w.Codex().Run(parkTask)).has(retryTask)

	w.Run("baton", "init", "--yes")
	w.Run("baton", "doctor")
	if after, err := os.ReadFile(w.Codex().HooksFile()); err != nil || string(after) != hooks {
		t.Errorf("init changed the hooks that Codex trusts (%v):\n%s\nThey were:\n%s", err, after, hooks)
	}
	text{t, hooks}.lacks(batonPath())
}
