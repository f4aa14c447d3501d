package redact

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"
)

func forgetting(t *testing.T, secrets ...string) *Forgotten {
	t.Helper()
	var all [][]byte
	for _, secret := range secrets {
		marks, err := Marks(secret)
		if err != nil {
			t.Fatal(err)
		}
		for _, mark := range marks {
			if bytes.Contains(bytes.ToLower(mark), []byte(strings.ToLower(secret[:shortestSecret]))) {
				t.Errorf("a mark of %q shows it", secret)
			}
		}
		all = append(all, marks...)
	}
	f, err := NewForgotten(all)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestForgottenSecretsAreHidden(t *testing.T) {
	f := forgetting(t, "wombat99", "bat99quartz", "wombat99wombat", "Ärger über", "one\r\ntwo three")
	for text, want := range map[string]string{
		"wombat9":               "wombat9",
		"xWOMBAT99y wombat99":   "x■y ■",
		"wombat99quartz!":       "■!",
		"wombat99wombat99":      "■",
		"ÄRGER ÜBER":            "■",
		`\u00c4rger \u00fcber`:  "■",
		"one\ntwo three":        "■",
		`"\"one\\ntwo three\""`: `"\"■\""`,
	} {
		if got := strings.ReplaceAll(f.Text(text), ForgottenMarker, "■"); got != want {
			t.Errorf("%q becomes %q, want %q", text, got, want)
		}
	}
}

func TestAForgottenSecretIsFoundJustWhereItIs(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	word := func(length int) string {
		letters := make([]byte, length)
		for i := range letters {
			letters[i] = "ab"[random.IntN(2)]
		}
		return string(letters)
	}
	for range 500 {
		secret, text := word(6+random.IntN(3)), word(random.IntN(120))
		f := forgetting(t, secret)
		if f.Holds(text) != strings.Contains(text, secret) || strings.Contains(f.Text(text), secret) {
			t.Fatalf("%q in %q becomes %q", secret, text, f.Text(text))
		}
	}
}
