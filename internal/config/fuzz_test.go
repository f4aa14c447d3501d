package config_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/baton/baton/internal/config"
)

// FuzzSettings checks that settings are either refused by the file's name or fit to use, and that what is excluded is kept out.
func FuzzSettings(f *testing.F) {
	f.Add("exclude = ['~/private', \"/srv/a b\"]\r\n[search]\nwindow = 3\noverlap = 1\n[model]\ntimeout = 1e2\n[notes]\nenabled = false")
	f.Add("[retro]\n[consult]\nroles.a = {}\n[embed]\nmodel = 'ollama/x'\n")
	home := f.TempDir()
	env := config.Env{UserHome: home, Home: config.Home(home), SettingsFile: filepath.Join(home, "config.toml")}
	f.Fuzz(func(t *testing.T, text string) {
		if err := os.WriteFile(env.SettingsFile, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		policy, err := config.LoadPolicy(env)
		if err != nil {
			if !strings.Contains(err.Error(), env.SettingsFile) {
				t.Errorf("%q names no file", err)
			}
			return
		}
		s, _ := config.LoadSettings(env)
		if s.Search.Overlap < 0 || s.Search.Overlap >= s.Search.Window || !(s.Model.Timeout > 0) || len(policy.Exclude) < len(s.Exclude) {
			t.Errorf("took %+v", s)
		}
		for _, folder := range policy.Exclude {
			if policy.Allows(filepath.Join(folder, "below")) {
				t.Errorf("%q is not kept out", folder)
			}
		}
	})
}
