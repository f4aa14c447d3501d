package retro

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/internal/shell"
	"github.com/baton/baton/internal/solution"
	"github.com/baton/baton/session"
)

// doc returns the lesson as a file.
func (l *lesson) doc() *solution.Doc {
	var body strings.Builder
	body.WriteString("# " + l.front.Title + "\n\n" + solution.Banner)
	section := func(heading, text string) {
		// Of a fix, it is worth knowing that its cause is not on record.
		if text == "" && l.front.Type == solution.BugFix && heading != solution.Alternatives {
			text = solution.Unrecorded
		}
		if text != "" {
			body.WriteString("\n## " + heading + "\n\n" + text + "\n")
		}
	}
	section(solution.Problem, strings.Join(l.problem, "\n\n"))
	section(solution.Symptoms, bullets(l.symptoms))
	section(solution.DeadEnds, bullets(slices.Concat(l.failures, l.deadEnds)))
	section(solution.Alternatives, bullets(l.alternatives))
	section(solution.Solution, l.solution())
	section(solution.Why, l.why())
	section(solution.Prevention, bullets(slices.Concat(l.prevention, l.guards)))
	section(solution.References, l.reference())

	front := l.front
	front.Problem, front.Lesson, front.Tags = prose.Clip(l.problem[0], 300), l.moral(), l.tags()
	if len(l.causes) > 0 {
		front.RootCause = l.causes[0]
	}
	if front.Basis == "" {
		front.Basis = "sum-" + session.Hash(body.String())
	}
	return solution.New(front, body.String())
}

func (l *lesson) solution() string {
	var text strings.Builder
	text.WriteString(passage(l.remedies) + "\n\n")
	for i, s := range l.steps {
		marker := fmt.Sprintf("%d. ", i+1)
		if s.listing == "" {
			text.WriteString(marker + s.says + ".\n")
			continue
		}
		fence := strings.Repeat("`", max(3, longestRun(s.listing)+1))
		text.WriteString(marker + s.says + ":\n")
		for line := range strings.SplitSeq(fence+s.language+"\n"+s.listing+"\n"+fence, "\n") {
			text.WriteString(strings.Repeat(" ", len(marker)) + line + "\n")
		}
	}
	return strings.TrimSpace(text.String())
}

func (l *lesson) why() string {
	if len(l.causes) == 0 {
		return passage(l.reasons)
	}
	return strings.TrimSpace("**Root cause.** " + strings.Join(l.causes, " ") + "\n\n" + passage(l.reasons))
}

// reference is the line that leads back to the session.
func (l *lesson) reference() string {
	ref := l.source.ID
	if l.source.Source != "" {
		ref += "@" + l.source.Source
	}
	if strings.ContainsAny(ref, " \t'\"$;&|<>()[]{}*?!~#`\\") {
		ref = shell.Quote(ref)
	}
	return fmt.Sprintf("- %s, %s session, events %d to %d: %s %s", l.front.Date, l.source.Agent, l.from, l.to, code("baton show "+ref), l.source.Comment())
}

// again is the entry for a doc that has this lesson already.
func (l *lesson) again() string {
	parts := slices.DeleteFunc([]string{
		"### " + l.front.Date + ": " + l.front.Title, "_Added by baton from an agent's session._",
		bullets(slices.Concat(l.symptoms, l.failures, l.deadEnds)), l.why(), l.solution(), bullets(l.prevention),
	}, func(part string) bool { return part == "" })
	return strings.Join(parts, "\n\n")
}

// tags are the telling words of the title, and the folders of the files.
func (l *lesson) tags() (tags []string) {
	const mostTags = 8
	words := strings.Split(solution.Slug(l.front.Title), "-")
	for _, file := range l.front.Files {
		words = append(words, solution.Slug(path.Base(path.Dir(file))))
	}
	for _, word := range words {
		if len(word) > 2 && word != "untitled" && len(tellingTerms(word)) > 0 && strings.Trim(word, "0123456789") != "" && len(tags) < mostTags && !slices.Contains(tags, word) {
			tags = append(tags, word)
		}
	}
	return tags
}

// passage makes a paragraph of a few sentences, and a list of more.
func passage(sentences []string) string {
	const fewSentences = 3
	if len(sentences) > fewSentences {
		return bullets(sentences)
	}
	return strings.Join(sentences, " ")
}

func bullets(items []string) string {
	if len(items) == 0 {
		return ""
	}
	return "- " + strings.Join(items, "\n- ")
}

// code marks text as code, whatever backticks it has.
func code(text string) string {
	text = strings.Join(strings.Fields(text), " ")
	if n := longestRun(text); n > 0 {
		return strings.Repeat("`", n+1) + " " + text + " " + strings.Repeat("`", n+1)
	}
	return "`" + text + "`"
}

// longestRun returns the most backticks that text has in a row.
func longestRun(text string) (n int) {
	for strings.Contains(text, strings.Repeat("`", n+1)) {
		n++
	}
	return n
}
