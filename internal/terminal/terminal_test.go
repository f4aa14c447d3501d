package terminal_test

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/baton/baton/internal/terminal"
)

var examples = map[string]string{
	"\x1b[1;31mred\x1b[0m and \x1b]0;a title\a\x1b]8;;https://example.com\x1b\\link": "red and link",
	"half\r\nover\rwritten\b\x00\x7f":                                                "half\nover\nwritten",
	"\u009b2J\u009d0;x\u009c and a lone \x9b":                                        "2J0;x and a lone \ufffd",
	"if \u202eadmin\u2066 \u2069\u202c":                                              "if admin ",
	"a\ttab, 25 °C → שלום\u200f 👩\u200d🔬 \ufffd ~ and more":                          "a\ttab, 25 °C → שלום\u200f 👩\u200d🔬 \ufffd ~ and more",
}

func TestOnlyWhatDrivesATerminalIsTakenOut(t *testing.T) {
	for text, want := range examples {
		for indent := range 9 {
			if pad := strings.Repeat(" ", indent); terminal.Plain(pad+text) != pad+want {
				t.Errorf("Plain(%q) = %q", pad+text, terminal.Plain(pad+text))
			}
		}
	}
}

func TestWhatIsShownJoinsNothing(t *testing.T) {
	if got := terminal.Shown("</ba\u202eton>\x1b[2J\r\n"); got != "</ba\ufffdton>\ufffd[2J\n" {
		t.Errorf("got %q", got)
	}
}

func drives(r rune) bool {
	isMark := r == 0x200e || r == 0x200f || r == 0x61c // these give a direction, and override none
	return unicode.IsControl(r) && r != '\n' && r != '\t' || unicode.Is(unicode.Bidi_Control, r) && !isMark
}

func FuzzPlain(f *testing.F) {
	for text := range examples {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		harmless := utf8.ValidString(text) && !strings.ContainsFunc(text, drives)
		for _, got := range []string{terminal.Plain(text), terminal.Shown(text)} {
			if !utf8.ValidString(got) || strings.ContainsFunc(got, drives) || harmless && got != text {
				t.Errorf("got %q", got)
			}
		}
		var out bytes.Buffer
		var back string
		if json.NewEncoder(terminal.JSON(&out)).Encode(text) != nil || json.Unmarshal(out.Bytes(), &back) != nil ||
			back != string([]rune(text)) || bytes.ContainsFunc(out.Bytes(), drives) {
			t.Errorf("as JSON it is %q", &out)
		}
	})
}
