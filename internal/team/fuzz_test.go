package team

import (
	"testing"

	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/session"
)

// FuzzNames takes its input as the name of a project, and as that of a member who writes there.
func FuzzNames(f *testing.F) {
	f.Add("git@example.com:acme/shop.git")
	f.Add("/srv/../shop/")
	f.Add("ann.0123abcd")
	shop := project.Project{Key: "aaaaaaaaaaaaaaaa", Name: "example.com/acme/shop"}
	f.Fuzz(func(t *testing.T, name string) {
		if p, err := pick(name, []project.Project{shop}); err != nil || (session.Place{Project: p.Key}).InChat() {
			t.Errorf("it names %+v (%v)", p, err)
		}
		if got := WriterOf(Caller{Member: session.Member{Name: name}}.SessionIn(shop, "s")); got != name {
			t.Errorf("the writer is %q", got)
		}
	})
}
