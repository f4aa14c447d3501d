package jsonedit_test

import (
	"strings"
	"testing"

	"github.com/baton/baton/internal/agent/jsonedit"
)

const loose = `// it's "JSON5": {
{
  bare: 'it\'s "x" // not a comment', $sign /* : */ : "a\x41\
b",
  'quoted': [0xFF, 016, +1, .5, 5., -Infinity, true, null, 'é\u00e9\q'],
  inner: {},
}
`

func TestJSON5ReadsAsItsJSON(t *testing.T) {
	doc, err := jsonedit.JSON5.Parse([]byte(loose))
	if err != nil {
		t.Fatal(err)
	}
	const want = `{"bare":"it's \"x\" // not a comment","$sign":"aAb","quoted":[255,16,1,0.5,5,null,true,null,"ééq"],"inner":{}}`
	if got := doc.Content().Get("@ugly").Raw; got != want {
		t.Errorf("got %s", got)
	}
}

func TestJSON5KeepsItsSpellingThroughAnEditAndBack(t *testing.T) {
	path := []string{"inner", "deep", "on"}
	added, blanks, err := jsonedit.JSON5.Edit([]byte(loose), func(doc *jsonedit.Document) error { return doc.Add(path, true) })
	if before, _, _ := strings.Cut(loose, "inner"); err != nil || !strings.HasPrefix(string(added), before+`inner: {`+"\n"+`    "deep"`) {
		t.Fatalf("got %v:\n%s", err, added)
	}
	back, _, err := jsonedit.JSON5.Edit(added, func(doc *jsonedit.Document) error {
		doc.Prune(path, blanks)
		return nil
	})
	if err != nil || string(back) != loose {
		t.Errorf("got %v:\n%s", err, back)
	}
}

func TestWhatIsNotJSON5IsRefusedByLine(t *testing.T) {
	for _, broken := range []string{"{\n a: word }", "{\n a: 'open\n}", "{\n a 1 }", "{ a: 1\n b: 2 }", "{\n a: \"\\"} {
		if _, err := jsonedit.JSON5.Parse([]byte(broken)); err == nil || !strings.HasPrefix(err.Error(), "line 2") {
			t.Errorf("%q: got %v", broken, err)
		}
	}
	if _, err := jsonedit.Commented.Parse([]byte("{a: 1}")); err == nil {
		t.Error("a bare name passed where only comments are allowed")
	}
}
