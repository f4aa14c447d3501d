package project

import (
	"os"
	"path/filepath"
	"testing"
)

func TestSpellingsOfARemoteAgreeAndDropCredentials(t *testing.T) {
	t.Parallel()
	for want, spellings := range map[string][]string{
		"example.com/team/shop": {
			"git@example.com:team/shop.git", "example.com:team/shop", "git@example.com:/team/shop.git/", "ssh://git@example.com:2222/team/shop.git",
			"https://example.com/team/shop", "https://www.Example.com/Team/Shop.GIT", "https://me:pass@example.com:8443/team/shop.git",
			"https://me:pa/ss@example.com/team/shop", "https://me@work.org:pass@example.com/team/shop", "git://example.com/team/shop",
			"https://example.com/team/shop?token=abc", "ssh://git@ssh.example.com:443/team/shop.git", "https://example.com/team/shop/.git",
		},
		"example.com/@team/shop":     {"https://example.com/@team/shop", "git@example.com:@team/shop"},
		"example.com/team/shop@next": {"https://example.com:8443/team/shop@next"},
		"[::1]/shop":                 {"ssh://git@[::1]:22/shop", "ssh://[::1]/shop", "git@[::1]:shop"},
		"dev.azure.com/org/team/shop": {
			"git@ssh.dev.azure.com:v3/org/team/shop", "https://org@dev.azure.com/org/team/_git/shop",
		},
	} {
		for _, url := range spellings {
			if got, remote := normalise(url); got != want || !remote {
				t.Errorf("%s is %q (remote: %v), want %q", url, got, remote, want)
			}
		}
	}
}

func TestALocalPathIsNoRemote(t *testing.T) {
	t.Parallel()
	for url, want := range map[string]string{
		"": "", "/srv/Shop.git": "/srv/Shop.git", "../shop/.git": "../shop", "file:///srv/shop": "/srv/shop", `C:\src\shop`: `C:\src\shop`, "./a:b": "./a:b",
	} {
		if got, remote := normalise(url); got != want || remote {
			t.Errorf("%q is %q (remote: %v), want %q", url, got, remote, want)
		}
	}
}

func TestOriginIsPreferredAndElseTheFirstRemote(t *testing.T) {
	t.Parallel()
	for config, want := range map[string]string{
		"[remote \"fork\"]\n\turl = a\n[remote \"origin\"]\n\tpushurl = x\n\turl = b\n\turl = c\n": "origin b",
		"[submodule \"lib\"]\nurl = x\n[remote \"one\"]\nurl = a\n[remote \"two\"]\nurl = b\n":     "one a",
		"[Remote \"origin\"]\r\n  URL=a # moved in May\r\n":                                        "origin a",
		"[remote \"origin\"]\nurl = \"a#1\" ; quoted\n":                                            "origin a#1",
		"[core]\nbare = false\n[\n":                                                                " ",
	} {
		path := filepath.Join(t.TempDir(), "config")
		if err := os.WriteFile(path, []byte(config), 0o600); err != nil {
			t.Fatal(err)
		}
		if name, url := readRemote(path); name+" "+url != want {
			t.Errorf("%q gives %q and %q, want %q", config, name, url, want)
		}
	}
}
