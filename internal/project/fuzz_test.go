package project

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// FuzzRepository checks that nothing in a .git folder can make a head anything but a hash, or a branch its own parent,
// and that a remote's key is the same with credentials and over ssh.
func FuzzRepository(f *testing.F) {
	const hash = "1111111111111111111111111111111111111111"
	f.Add("ref: refs/heads/b\n", "[remote \"origin\"]\n\turl = git@example.com:a/b.git # mine\n", hash+" refs/heads/b\n",
		"0 "+hash+" A <a@example.com> 1769851800 +0000\tbranch: Created from HEAD\n0 1 A <a> 1769851800 +0000\tcheckout: moving from main to b\n", "a/b")
	f.Add(hash, "[remote \"x\"]\nurl = \"https://u:p/w@[::1]:80/a?x\"", "", "0 1 A <a> 1 +0\tBranch: renamed refs/heads/a to refs/heads/b", "A/b.git/")
	dir := f.TempDir()
	if err := os.MkdirAll(filepath.Join(dir, ".git/logs/refs/heads"), 0o700); err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, head, config, packed, reflog, path string) {
		if strings.Contains(head, ".invalid") {
			return // git would be asked
		}
		for name, text := range map[string]string{"HEAD": head, "config": config, "packed-refs": packed, "logs/HEAD": reflog, "logs/refs/heads/b": reflog} {
			if err := os.WriteFile(filepath.Join(dir, ".git", name), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		p := Locate(dir)
		for _, commit := range []string{p.Head(), p.BranchTip(p.Branch()), p.RemoteTip("b")} {
			if commit != "" && !IsHash(commit) {
				t.Errorf("%q is taken for a commit", commit)
			}
		}
		if p.Key == "" || p.Lineage("b").Parent == "b" {
			t.Errorf("got %+v and %+v", p, p.Lineage("b"))
		}
		want, _ := normalise("https://example.com/" + path)
		for _, start := range []string{"https://me:secret@example.com/", "ssh://git@example.com:22/", "git@example.com:"} {
			if got, _ := normalise(start + path); got != want && !strings.Contains(path, ":") && !strings.HasPrefix(path, "//") {
				t.Errorf("%s%s is %q, want %q", start, path, got, want)
			}
		}
	})
}
