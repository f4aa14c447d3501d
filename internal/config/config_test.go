package config_test

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/safefile"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func envOf(variables map[string]string) config.Env {
	return must(config.NewEnv(func(name string) string { return variables[name] }))
}

func withSettings(t *testing.T, text string) config.Env {
	env := envOf(map[string]string{"HOME": t.TempDir(), "BATON_HOME": "~/baton"})
	if err := safefile.Write(env.SettingsFile, []byte(text)); err != nil {
		t.Fatal(err)
	}
	return env
}

func TestTheStoreDoesNotDependOnTheCurrentFolder(t *testing.T) {
	home := t.TempDir()
	usual := envOf(map[string]string{"HOME": home})
	if got := envOf(map[string]string{"HOME": home, "XDG_DATA_HOME": "data", "XDG_CONFIG_HOME": "."}); got.Home != usual.Home || got.SettingsFile != usual.SettingsFile {
		t.Errorf("got %s and %s", got.Home, got.SettingsFile)
	}
	if got := envOf(map[string]string{"HOME": home, "BATON_HOME": "~/b"}); string(got.Home) != filepath.Join(home, "b") || !got.CustomHome {
		t.Errorf("got %+v", got)
	}
	if _, err := config.NewEnv(func(string) string { return "" }); err == nil {
		t.Error("no home at all was accepted")
	}
}

func TestBatonOffIsOffUnlessItSaysNo(t *testing.T) {
	for value, want := range map[string]bool{"1": true, "yes": true, "": false, "0": false, "False": false} {
		if envOf(map[string]string{"HOME": "/h", "BATON_OFF": value}).Off() != want {
			t.Errorf("%q: want %v", value, want)
		}
	}
}

func TestAnExclusionCoversItsFolderAndBeatsOnly(t *testing.T) {
	env := withSettings(t, "\ufeff# mine\r\nexclude = [' ~/work/client/ ']\r\n")
	if err := config.SaveOnly(env.Home, []string{env.Expand("~/work")}); err != nil {
		t.Fatal(err)
	}
	policy := must(config.LoadPolicy(env))
	for folder, want := range map[string]bool{"/work": true, "/work/client-tools": true, "/work/client": false, "/work/a/../client/src": false, "/play": false} {
		if policy.Allows(env.UserHome+folder) != want {
			t.Errorf("%s: want %v", folder, want)
		}
	}
}

func TestSettingsThatWouldExcludeNothingAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"\nexlude = ['/a']":          `config.toml:2: there is no setting "exlude"`,
		"exclude = '/a'":             "the form is: exclude = [",
		"\nexclude = [\"C:\\Us\"]":   "config.toml:2: ",
		"[search]\nwindow = '5'":     "config.toml:2: window must be a whole number",
		"[notes]\nenabled = 'no'":    "enabled must be true or false",
		"exclude\u00a0= ['/a']":      "no-break space",
		"exclude = [“/a”]":           "curly quotes",
		strings.Repeat("#\n", 1<<17): "larger than 128 KB",
		"exclude = ['work']":         "must be a full path",
		"exclude = ['~/work/*']":     "is a pattern",
		"\xff\xfee\x00":              "UTF-16",
	} {
		if _, err := config.LoadPolicy(withSettings(t, text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80q: got %v, want %q", text, err, want)
		}
	}
}

func TestGapsCoverTheTimesWhenCaptureWasOff(t *testing.T) {
	home := config.Home(t.TempDir())
	for i, off := range []bool{true, true, false, true} {
		if err := must(config.Pauses(home)).Switch(off, time.Unix(int64(10+10*i), 0)); err != nil {
			t.Fatal(err)
		}
	}
	gaps := must(config.Pauses(home))
	for second, want := range map[int64]bool{9: false, 10: true, 29: true, 30: false, 99: true} {
		if gaps.Cover(time.Unix(second, 0)) != want {
			t.Errorf("at %d: want %v", second, want)
		}
	}
	if !gaps.Off() || !gaps.Cover(time.Time{}) {
		t.Error("capture should be off now")
	}
}
