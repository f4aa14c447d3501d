package tomledit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Put gives a key of a top-level table a value, and adds the key or the table if it is missing.
func Put(data []byte, table string, pair Pair) ([]byte, error) {
	var content map[string]any
	if err := Decode(data, &content); err != nil {
		return nil, err
	}
	keys, hasTable := content[table].(map[string]any)
	if !hasTable {
		return AddTable(data, []string{table}, pair)
	}
	if _, hasKey := keys[pair.Key]; hasKey {
		isPair := func(e entry) bool { return !e.isHeader && slices.Equal(e.path, []string{table, pair.Key}) }
		if !slices.ContainsFunc(entries(strings.TrimPrefix(string(data), byteOrderMark)), isPair) {
			return nil, fmt.Errorf("%s.%s is a table, where a value belongs", table, pair.Key)
		}
		return Set(data, []string{table}, pair)
	}
	return edit(data, func(text string) string {
		line, ending := pair.Key+" = "+pair.Value, endingOf(text)
		all := entries(text)
		switch at := slices.IndexFunc(all, func(e entry) bool { return slices.Equal(e.path, []string{table}) }); {
		case at < 0: // it is spelled with dotted keys
			return table + "." + line + ending + text
		case all[at].isInlineTable:
			if len(keys) > 0 {
				line += ","
			}
			return text[:all[at].value+1] + " " + line + text[all[at].value+1:]
		default:
			end := lineEnd(text, all[at].end)
			return text[:end] + ending + line + cmp.Or(text[end:], ending)
		}
	})
}
