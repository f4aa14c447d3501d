package postgres

import (
	"bytes"
	"net/url"
	"strings"
	"testing"
	"unicode/utf8"
)

// FuzzText takes its input as a value, as a literal in a query, and as a password in a URL, escaped and not.
func FuzzText(f *testing.F) {
	f.Add("a\x00b\xff\U0010FE41 ?1 'it''s' ?")
	f.Add("p@ss/w?rd#%zz")
	f.Fuzz(func(t *testing.T, text string) {
		if stored := escape(text); !utf8.Valid(stored) || bytes.IndexByte(stored, 0) >= 0 || unescape(stored) != text {
			t.Errorf("it is stored as %q, and read as %q", stored, unescape(stored))
		}
		literal := "'" + strings.ReplaceAll(text, "'", "''") + "'"
		if got := numbered("?2, " + literal + ", ?"); got != "$2, "+literal+", $3" {
			t.Errorf("the query became %q", got)
		}
		// A mark stands for the secret, so that it is not found in a message by chance.
		const mark = "Zq7mark"
		for _, password := range []string{mark + text, url.QueryEscape(text) + mark} {
			address := "postgres://ann:" + password + "@127.0.0.1/baton?sslmode=disable"
			if _, err := parse(address); err != nil && strings.Contains(err.Error(), mark) || strings.Contains(Name(address), mark) {
				t.Errorf("the password shows in %q or %v", Name(address), err)
			}
		}
	})
}
