package tomledit

import (
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// entry is a header, or a key with its value.
type entry struct {
	// path is the whole key, from the top of the file.
	path []string
	// start, name, value and end are offsets; name is that of the key's last part. A header has no value, and is its key alone.
	start, name, value, end int

	isHeader, isInlineTable bool
	// inline is set for a member of an inline table.
	inline bool
	// previous is where the member before it ends, or 0 for the first.
	previous int
}

// entries lists those of a valid file in order, each inline table before its members.
func entries(text string) []entry {
	var parser unstable.Parser
	parser.Reset([]byte(text))
	var all []entry
	var table []string
	for parser.NextExpression() {
		if node := parser.Expression(); node.Kind == unstable.KeyValue {
			all = append(all, pairEntries(text, table, node)...)
		} else {
			header := keyOf(nil, node)
			header.isHeader, table = true, header.path
			all = append(all, header)
		}
	}
	return all
}

func keyOf(table []string, node *unstable.Node) entry {
	e := entry{path: slices.Clone(table)}
	for keys := node.Key(); keys.Next(); {
		key := keys.Node()
		if len(e.path) == len(table) {
			e.start = int(key.Raw.Offset)
		}
		e.path, e.name, e.end = append(e.path, string(key.Data)), int(key.Raw.Offset), endOf(key)
	}
	return e
}

func pairEntries(text string, table []string, pair *unstable.Node) []entry {
	e := keyOf(table, pair)
	equals := skipSpace(text, e.end)
	e.value, e.end = skipSpace(text, equals+1), endOf(pair)
	e.isInlineTable = pair.Value().Kind == unstable.InlineTable
	all, previous := []entry{e}, 0
	for members := pair.Value().Children(); e.isInlineTable && members.Next(); {
		inner := pairEntries(text, e.path, members.Node())
		inner[0].inline, inner[0].previous = true, previous
		all, previous = append(all, inner...), inner[0].end
	}
	return all
}

func endOf(node *unstable.Node) int { return int(node.Raw.Offset + node.Raw.Length) }

// skipSpace returns the first offset from at that is neither space nor comment.
func skipSpace(text string, at int) int {
	for {
		rest := strings.TrimLeft(text[at:], " \t\r\n")
		if at = len(text) - len(rest); !strings.HasPrefix(rest, "#") {
			return at
		}
		at = lineEnd(text, at)
	}
}
