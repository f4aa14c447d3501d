package prose_test

import (
	"testing"

	"github.com/baton/baton/internal/prose"
)

func TestCodeIsLeftAsItWasWritten(t *testing.T) {
	for _, code := range []string{
		"2**8", "2**8 + 3**2", "x ** 2 + y ** 2", "(a+b)**2 - (a-b)**2", "a*b*c", "a * b * c", "f(*args, **kwargs)", "{**a, **b}",
		"**kwargs and **opts", "char **argv, int **out", "*p = *q", "*.go and *.js", "*_test*", `"*cart*"`, "src/*lib*/a",
		"src/**/*.js", "**/*.js and **/*.ts", "**/test/**", "src/**/test/**", "dist/** and build/**", "/** doc **/", "SELECT count(*), t.* FROM t",
		"calls[0](x)", "handlers[name](req.body)", "m[a][b](c.d)", "f()[0](a/b)", "Map[K, V](x)", "[](int a)", "[a-z](foo|bar.baz)", "[&](auto x)",
		"`**kwargs`", "`**bold**`", "`[a](b.md)`", "``a ` **b** c``", "`✅`", "a ✓ became ✔ there", "20k ❌ and 5k ✅", "ok ? a : b",
	} {
		for text, want := range map[string]string{
			code:                                  code,
			"We keep " + code + " in the parser.": "We keep " + code + " in the parser.",
			"**Note:** " + code + " stays **as is**.": "Note: " + code + " stays as is.",
		} {
			if got := prose.Plain(text); got != want {
				t.Errorf("Plain(%q) is %q", text, got)
			}
			if got := prose.Read("- " + text); len(got) != 1 || got[0].Text != prose.Stop(want) {
				t.Errorf("%q reads as %+v", text, got)
			}
		}
	}
}

func TestMarkupGoes(t *testing.T) {
	for text, want := range map[string]string{
		"A **bold** and *slanted* word, (**in brackets**).": "A bold and slanted word, (in brackets).",
		"***Both***, and *two words*.":                      "Both, and two words.",
		"**Raise it to 2**8 at most** now":                  "Raise it to 2**8 at most now",
		"**Watch src/**/*.js** and **`a**b`**":              "Watch src/**/*.js and `a**b`",
		"**yes**/**no** for **/api/users**":                 "yes/no for /api/users",
		"**Why:**it drifts":                                 "Why:it drifts",
		"这很**重要**的":                                         "这很重要的",
		"See [`calls[0]`](src/a.go:3)":                      "See `calls[0]`",
		"[Go](https://example.com/Go_(game)) is [a](#b).":   "Go is a.",
		"[a.go](/My Code/a.go:1) and [b](b.md)":             "a.go and b",
		"⚠️ Slow. ✅ Tests pass 🎉":                           "Slow. Tests pass",
		"❌ Builds on Windows":                               "❌ Builds on Windows",
	} {
		if got := prose.Plain(text); got != want {
			t.Errorf("Plain(%q) is %q, want %q", text, got, want)
		}
	}
}

func TestASignOrAFlagIsNoMarkOfAList(t *testing.T) {
	for line, want := range map[string]string{"> - ## Done": "Done", "--force is gone": "--force is gone", "- -1 means all": "-1 means all", "#12 is fixed": "#12 is fixed"} {
		if got := prose.Unlisted(line); got != want {
			t.Errorf("Unlisted(%q) is %q", line, got)
		}
	}
	if got := prose.Read("1. --force is gone")[0].Text; got != "--force is gone." {
		t.Errorf("got %q", got)
	}
}

func TestAVariableOrAProgramKeepsItsCase(t *testing.T) {
	for _, text := range []string{"limit = 5 now", "npm ci is used", "make --jobs is used", "parseConfig retries"} {
		if got := prose.Capital(text); got != text {
			t.Errorf("Capital(%q) is %q", text, got)
		}
	}
	if got := prose.Lower("Limit := 5"); got != "Limit := 5" {
		t.Errorf("got %q", got)
	}
}
