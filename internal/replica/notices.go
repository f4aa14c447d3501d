package replica

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/safefile"
)

// A sync that nobody watches leaves these files for the next session start.
const (
	failedNotice  = "hub.failed"
	refusedNotice = "hub.refused"
)

func leaveNotice(home config.Home, name, text string) error {
	return safefile.Write(filepath.Join(home.Sync(), name), []byte(text))
}

func clearNotice(home config.Home, name string) error {
	return safefile.Remove(filepath.Join(home.Sync(), name))
}

func removeNotices(home config.Home) error {
	return errors.Join(clearNotice(home, failedNotice), clearNotice(home, refusedNotice))
}

// HubNotice returns what the user should be told of their hub, or "". A failure is told for as long as it lasts, and a refusal once.
func HubNotice(home config.Home) string {
	if !Joined(home) {
		return ""
	}
	if text, err := os.ReadFile(filepath.Join(home.Sync(), failedNotice)); err == nil {
		return string(text)
	}
	text, _ := os.ReadFile(filepath.Join(home.Sync(), refusedNotice)) // there is mostly none
	_ = clearNotice(home, refusedNotice)                              // at worst it is told again
	return string(text)
}
