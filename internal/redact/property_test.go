package redact_test

import (
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/baton/baton/internal/property"
	"github.com/baton/baton/internal/redact"
)

// fragments start, join or end a match, so that mixing them makes rules collide.
var fragments = []string{
	"password", "DB_PASS", "token", "--token", "api_key", "Cookie: ", "Authorization: ", "Bearer ", "curl -u ",
	"https://", "sk-", "eyJ", "hunter2", "a", " is ", "=", ":", ": ", " ", "\n", "\t", `"`, "'", "`", `\`, `\n`,
	"@", ";", ",", "&", ".", "/", "<", ">", "[", "]", "(", "{", "$", "é", "[redacted:token]", "</private>",
	"<private>a</private>", boundary("BEGIN", "PRIVATE KEY"), boundary("END", "PRIVATE KEY"),
}

func surroundings() *rapid.Generator[string] {
	piece := rapid.OneOf(rapid.SampledFrom(fragments), rapid.SampledFrom(fragments), rapid.StringN(0, 4, -1))
	return rapid.Map(rapid.SliceOfN(piece, 0, 16), func(pieces []string) string { return strings.Join(pieces, "") })
}

func TestAPlantedSecretNeverSurvives(t *testing.T) {
	tokens := newFaker(6).tokens()
	property.Check(t, func(t *rapid.T) {
		secret := rapid.SampledFrom(tokens).Draw(t, "secret").text
		gap := rapid.SampledFrom([]string{" ", "\n", "\t", `"`, "'", "`", "=", "(", ","})
		text := surroundings().Draw(t, "before") + gap.Draw(t, "gap") + secret + gap.Draw(t, "gap") + surroundings().Draw(t, "after")
		if rapid.Bool().Draw(t, "as JSON") {
			text = inJSON(text)
		}
		got := redact.Text(text)
		const telling = 12 // bytes
		for line := range strings.Lines(secret) {
			for i := 0; i+telling <= len(line) && !strings.HasPrefix(line, "-----"); i++ {
				if part := line[i : i+telling]; strings.Contains(got, part) {
					t.Fatalf("%q survives in\n%s\nfrom\n%s", part, got, text)
				}
			}
		}
	})
}

func TestAnyMixSettlesAndKeepsJSONValid(t *testing.T) {
	property.Check(t, func(t *rapid.T) { checkPromises(t, surroundings().Draw(t, "text")) })
}

func FuzzText(f *testing.F) {
	for _, token := range newFaker(7).tokens() {
		f.Add("key: " + token.text)
	}
	for _, text := range append(lookAlikes(), strings.Join(fragments, "")) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) { checkPromises(t, text) })
}

func checkPromises(t rapid.TB, text string) {
	once := redact.Text(text)
	if twice := redact.Text(once); twice != once {
		t.Fatalf("Text(%q) = %q, and again %q", text, once, twice)
	}
	// An unclosed tag takes the end of the document with it.
	if got := redact.Text(inJSON(text)); !json.Valid([]byte(got)) && !strings.HasSuffix(got, "[private]") {
		t.Fatalf("Text(%s) = %s, which is not JSON", inJSON(text), got)
	}
}
