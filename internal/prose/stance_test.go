package prose_test

import (
	"testing"

	"github.com/baton/baton/internal/prose"
)

func TestHowAStatementStandsToAnEarlierOne(t *testing.T) {
	for _, c := range []struct{ earlier, later, want string }{
		{"Use pnpm.", "always use pnpm in this repo", "repeats"},
		{"Run `make lint` before committing.", "Please run make lint before you commit!", "repeats"},
		{"Use pnpm, not npm.", "Use pnpm", "repeats"},
		{"Never push to main.", "Do not push to main.", "repeats"},
		{"提交前运行测试", "提交前运行测试。", "repeats"},

		{"Always squash commits.", "Never squash commits.", "denies"},
		{"Prefer tabs over spaces.", "Prefer spaces over tabs.", "denies"},
		{"Use pnpm, not npm.", "Use npm instead of pnpm.", "denies"},
		{"Tests must not hit the network.", "Tests may hit the network.", "denies"},
		{"We use Redis for sessions.", "We no longer use Redis for sessions.", "denies"},

		{"Indent with 2 spaces.", "Indent with 4 spaces.", "rivals"},
		{"Use tabs for indentation.", "Use spaces for indentation.", "rivals"},
		{"The API listens on port 8080.", "The API now listens on port 9090.", "rivals"},
		{"Run migrations before a deploy.", "Run migrations after a deploy.", "rivals"},
		{"Deploys go to the eu-west-1 region.", "Deploys go to the us-east-2 region.", "rivals"},
		{"Run the tests before a commit.", "Run the tests with -race before a commit.", "rivals"},

		{"Staging runs on port 8080.", "Production runs on port 9090.", ""},
		{"Prefer small commits.", "Sign commits.", ""},
		{"Never push to main.", "The nightly job builds main and pushes an image to the registry.", ""},
		{"Use pnpm.", "Use PostgreSQL.", ""},
		{"Never log tokens.", "Never commit generated files.", ""},
	} {
		earlier, later, got := prose.StanceOf(c.earlier), prose.StanceOf(c.later), ""
		switch {
		case later.Repeats(earlier):
			got = "repeats"
		case later.Denies(earlier):
			got = "denies"
		case later.Rivals(earlier):
			got = "rivals"
		}
		if got != c.want {
			t.Errorf("%q after %q: got %q, want %q", c.later, c.earlier, got, c.want)
		}
	}
}
