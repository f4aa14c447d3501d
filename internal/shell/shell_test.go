package shell_test

import (
	"reflect"
	"slices"
	"testing"

	"github.com/baton/baton/internal/shell"
)

func words(all ...string) []string { return append([]string{}, all...) }

var scripts = map[string][]shell.Command{
	`cd "my app" && /usr/bin/git add .`:               {{Name: "cd", Args: words("my app")}, {Name: "git", Args: words("add", ".")}},
	"CI=1 timeout 60 env A=b pytest -q":               {{Name: "pytest", Args: words("-q")}},
	"make test 2>err | tail":                          {{Name: "make", Args: words("test"), Piped: true}, {Name: "tail", Args: words()}},
	"make || true":                                    {{Name: "make", Args: words(), Piped: true}, {Name: "true", Args: words()}},
	"(make; ls) | tail":                               {{Name: "make", Args: words(), Piped: true}, {Name: "ls", Args: words(), Piped: true}, {Name: "tail", Args: words()}},
	"cat > a.txt <<'E'\ngit push\nE":                  {{Name: "cat", Args: words(), Input: "git push\n", Writes: words("a.txt")}},
	"git commit -m \"$(cat <<'E'\nOne\n\nTwo\nE\n)\"": {{Name: "git", Args: words("commit", "-m", "One\n\nTwo")}},
	`echo "git push" $(git push) $HOME`:               {{Name: "echo", Args: words("git push", "$", "$")}},
	"f() { git push; }":                               nil,
	"echo 'unclosed":                                  nil,
}

func TestParseGivesTheCommandsThatWouldRun(t *testing.T) {
	for script, want := range scripts {
		if got := shell.Parse(script); !reflect.DeepEqual(got, want) {
			t.Errorf("%q:\ngot  %#v\nwant %#v", script, got, want)
		}
	}
}

func TestFlagsAreFoundHoweverTheyAreSpelled(t *testing.T) {
	c := shell.Parse("git -C app commit -am One --message=Two")[0].Sub("-C")
	if c.Name != "commit" || !c.Has("-a") || c.Has("-e", "--amend") || !slices.Equal(c.Values("-m", "--message"), words("One", "Two")) {
		t.Errorf("got %#v", c)
	}
}

func FuzzParse(f *testing.F) {
	for script := range scripts {
		f.Add(script)
	}
	f.Fuzz(func(t *testing.T, script string) {
		for _, c := range shell.Parse(script) {
			if c.Name == "" || len(c.Sub("-C").Operands())+len(c.Sub("-C").Values("-m")) > 2*len(c.Args) {
				t.Errorf("%q gave %#v", script, c)
			}
		}
	})
}
