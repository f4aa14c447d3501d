package digest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/internal/shell"
	"github.com/baton/baton/session"
)

const quoteShown = 200

func quoted(text string) string { return "“" + strings.TrimRight(text, " :,") + "”" }

// fact returns an item that rests on sources, the first of which gives its origin.
func fact(section session.Section, rank int, text string, sources ...said) session.Item {
	item := session.Item{Section: section, Text: text, Rank: rank, Origin: session.FromAssistant, Status: session.Done}
	for _, source := range slices.Backward(sources) {
		item.Origin = cmp.Or(source.Origin, session.FromAssistant)
		item.Events = slices.Insert(item.Events, 0, source.Event)
	}
	return item
}

// list joins names as "a, b and c".
func list(names []string) string {
	if len(names) <= 1 {
		return strings.Join(names, "")
	}
	return strings.Join(names[:len(names)-1], ", ") + " and " + names[len(names)-1]
}

// few is like list, but names at most limit and counts the rest.
func few(names []string, limit int) string {
	if len(names) > limit {
		names = append(slices.Clone(names[:limit]), fmt.Sprintf("%d more", len(names)-limit))
	}
	return list(names)
}

// code quotes a command. A long script is given by its commands, without their long arguments.
func code(script string) string {
	const shown, longArgument = 140, 40
	text := strings.TrimSpace(script)
	if commands := shell.Parse(script); (len(text) > shown || strings.Contains(text, "\n")) && len(commands) > 0 {
		var parts []string
		for _, c := range commands {
			for i, arg := range c.Args {
				if len(arg) > longArgument {
					c.Args[i] = "…"
				}
			}
			parts = append(parts, c.String())
		}
		text = strings.Join(parts, "; ")
	}
	return "`" + prose.Clip(text, shown) + "`"
}
