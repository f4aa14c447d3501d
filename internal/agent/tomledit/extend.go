package tomledit

import (
	"fmt"
	"slices"
	"strings"
)

// Extend puts strings at the front of a list in the table at path, and adds the list if it is missing.
// The table must have another key, whose spelling the new one follows.
func Extend(data []byte, path []string, key string, texts []string) ([]byte, error) {
	if len(texts) == 0 {
		return data, nil
	}
	var fault error
	after, err := edit(data, func(text string) string {
		members := slices.DeleteFunc(entries(text), func(e entry) bool { return e.isHeader || len(e.path) != len(path)+1 || !isUnder(e.path, path) })
		at := slices.IndexFunc(members, func(e entry) bool { return e.path[len(path)] == key })
		switch {
		case at >= 0 && text[members[at].value] == '[':
			inside, added := members[at].value+1, strings.TrimSuffix(Strings(texts)[1:], "]")
			if text[skipSpace(text, inside)] != ']' {
				added += ", "
			}
			return text[:inside] + added + text[inside:]
		case at < 0 && len(members) > 0:
			return addAfter(text, members[len(members)-1], Pair{key, Strings(texts)})
		}
		fault = fmt.Errorf("%s.%s cannot be made a list", strings.Join(path, "."), key)
		return text
	})
	if fault != nil {
		return nil, fault
	}
	return after, err
}

// addAfter puts a pair behind another of the same table, with the same dotted keys before its own.
func addAfter(text string, sibling entry, pair Pair) string {
	added := text[sibling.start:sibling.name] + pair.Key + " = " + pair.Value
	if sibling.inline {
		return text[:sibling.end] + ", " + added + text[sibling.end:]
	}
	end := lineEnd(text, sibling.end)
	return text[:end] + endingOf(text) + added + text[end:]
}
