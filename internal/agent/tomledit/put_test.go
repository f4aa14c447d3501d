package tomledit

import "testing"

func TestPutKeepsTheRest(t *testing.T) {
	for before, want := range map[string]string{
		"":                                  "[t]\nk = 1\n",
		"[t]\nk = 0 # mine\n":               "[t]\nk = 1 # mine\n",
		"\ufeff[t] # mine\r\nother = 2\r\n": "\ufeff[t] # mine\r\nk = 1\r\nother = 2\r\n",
		"[t]":                               "[t]\nk = 1\n",
		"t.other = 2\n":                     "t.k = 1\nt.other = 2\n",
		"t = { other = 2 }\n":               "t = { k = 1, other = 2 }\n",
	} {
		if got, err := Put([]byte(before), "t", Pair{"k", "1"}); err != nil || string(got) != want {
			t.Errorf("%q became %q, %v", before, got, err)
		}
	}
}
