package redact

import (
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
)

// spellings returns the ways in which a transcript may hold a secret: as it is,
// quoted for a shell or a URL, and each of those inside JSON. Most secrets have only one.
func spellings(secret string) []string {
	// A tool's JSON may be quoted in another's, and the archive is JSON itself.
	const depth = 3
	secret = strings.ReplaceAll(secret, "\r\n", "\n")
	all := []string{
		secret, strings.ToLower(secret), strings.ToUpper(secret), url.QueryEscape(secret), url.PathEscape(secret),
		strings.ReplaceAll(secret, "'", `'\''`), strings.ReplaceAll(secret, "'", `'"'"'`),
		escaped(secret, "\"$`\\"), escaped(secret, " !\"#$&'()*;<>?[\\]^`{|}~"),
	}
	all = append(all, halfRedacted(secret)...)
	level := all
	for i := range depth {
		var next []string
		for _, s := range level {
			plain := asJSON(s, false)
			if next = append(next, plain); i == 0 {
				next = append(next, asJSON(s, true), asASCII(plain), escaped(plain, "/"))
			}
		}
		all, level = append(all, next...), next
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(all, func(s string) bool {
		folded := strings.Map(func(r rune) rune {
			if r > unicode.MaxASCII {
				return r
			}
			return unicode.ToLower(r)
		}, s)
		again := seen[folded]
		seen[folded] = true
		return again || len(s) < shortestSecret
	})
}

// halfRedacted returns what [Text] leaves of a secret when it knows only a part for one.
func halfRedacted(secret string) (left []string) {
	for _, name := range []string{"", "password=", "token=", "secret=", "api_key="} {
		stored := strings.TrimPrefix(Text(name+secret), name)
		before, rest, redacted := strings.Cut(stored, markerOpen)
		if _, after, _ := strings.Cut(rest, "]"); redacted && len(before)+len(after) >= shortestSecret {
			left = append(left, stored)
		}
	}
	return left
}

// escaped puts a backslash before each of some characters.
func escaped(s, special string) string {
	var out strings.Builder
	for _, r := range s {
		if strings.ContainsRune(special, r) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}

func asJSON(s string, forHTML bool) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(forHTML)
	_ = encoder.Encode(s) // a string always encodes
	return out.String()[1 : out.Len()-len("\"\n")]
}

func asASCII(s string) string {
	var out strings.Builder
	for _, unit := range utf16.Encode([]rune(s)) {
		if unit > unicode.MaxASCII {
			fmt.Fprintf(&out, `\u%04x`, unit)
		} else {
			out.WriteByte(byte(unit))
		}
	}
	return out.String()
}
