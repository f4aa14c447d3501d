package forget

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/baton/baton/internal/config"
)

func TestEveryFileIsSweptOrHoldsNoText(t *testing.T) {
	home := config.Home("home")
	swept := append(caches(home), home.Database(), home.Database()+"-wal", home.Handoffs(), home.Notes(), home.Monitor(), home.Retro(), home.Activity(), home.Erasing(), home.Spool())
	textless := []string{home.Database() + "-shm", home.Gaps(), home.Noticed(), home.Forgotten(), home.Retention(), home.Only(), home.Installed(), home.Ledger(), home.Consulting(), home.Schedules(), home.Sync(), home.Joined()}
	for _, path := range home.Contents() {
		if filepath.Ext(path) != ".lock" && !slices.Contains(swept, path) && !slices.Contains(textless, path) {
			t.Errorf("forget knows nothing of %s: clear it in sweep, then list it here", path)
		}
	}
}
