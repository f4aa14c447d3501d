package monitor

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/baton/baton/session"
)

// unprofiled lists, in lower case, the keys, audiences, ids and names of those about whom nothing is written.
type unprofiled []string

func (u unprofiled) has(audience session.Audience, names ...string) bool {
	return len(u) > 0 && slices.ContainsFunc(append(names, string(audience), idOf(audience)), func(name string) bool {
		return name != "" && u.lists(asRead(name))
	})
}

func (u unprofiled) lists(name string) bool {
	return slices.ContainsFunc(u, func(entry string) bool { return asRead(entry) == name })
}

// asRead gives one spelling to the names that a person takes for the same, whatever their case, accents'
// encoding, spaces and invisible marks. Of a phone number it keeps the digits.
func asRead(name string) string {
	visible := strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cf, unicode.Variation_Selector) {
			return -1
		}
		return r
	}, name)
	name = strings.Join(strings.Fields(strings.ToLower(norm.NFKC.String(visible))), " ")
	// The id of a group may begin with a minus.
	if digits := strings.ReplaceAll(digitsOf(name), " ", ""); digits != "" && name[0] != '-' && strings.Trim(name, "+0123456789 ()-") == "" {
		return digits
	}
	return name
}
