package handoff

import (
	"cmp"
	"fmt"
	"math"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/session"
)

// Size is an amount of text.
type Size struct{ Lines, Bytes int }

// Cap is the most that a handoff may be.
var Cap = Size{Lines: 40, Bytes: 4000}

// Unlimited is room for everything.
var Unlimited = Size{Lines: math.MaxInt, Bytes: math.MaxInt}

// roomy is the size beyond which only essentials are added: every session pays for each byte.
const roomy = 3300

// essential is the least rank of an item that may use the room up to the cap.
const essential = 80

func sizeOf(text string) Size { return Size{Lines: strings.Count(text, "\n"), Bytes: len(text)} }

func (s Size) minus(other Size) Size { return Size{s.Lines - other.Lines, s.Bytes - other.Bytes} }

func (s Size) holds(text string) bool {
	left := s.minus(sizeOf(text))
	return left.Lines >= 0 && left.Bytes >= 0
}

var sections = []session.Section{
	session.Constraints, session.Happened, session.Said, session.KeyPoints, session.InProgress, session.Decided, session.Next,
	session.Questions, session.OpenItems, session.Background, session.Rationale, session.Story,
}

// Render returns items as Markdown, under their headings, with a closing line of files.
func Render(items []session.Item, files []string) string {
	return renderItems(items) + filesLine(files)
}

// fit renders as many of the items as room allows, the highest ranks first. It
// counts the rest, and names the command that shows them.
func fit(items []session.Item, files []string, room Size, showAll string) string {
	ending := filesLine(files)
	if text := renderItems(items) + ending; room.holds(text) && (len(text) <= roomy || room.Bytes > MostInjected) {
		return text
	}
	room = room.minus(sizeOf(moreText(len(items), showAll) + ending))
	order := make([]int, len(items))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(items[b].Rank, items[a].Rank) })
	// Both are in the order of items.
	var shown []session.Item
	var places []int
	used := 0
	for _, i := range order {
		most := room.Bytes
		if items[i].Rank < essential {
			most = min(most, roomy-len(ending))
		}
		// A long branch carries hundreds of items, most of which need not be tried.
		if used+len(items[i].Text) > most {
			continue
		}
		at, _ := slices.BinarySearch(places, i)
		shown = slices.Insert(shown, at, items[i])
		if text := renderItems(shown); room.holds(text) && len(text) <= most {
			places, used = slices.Insert(places, at, i), len(text)
		} else {
			shown = slices.Delete(shown, at, at+1)
		}
	}
	if left := len(items) - len(shown); left > 0 {
		ending = moreText(left, showAll) + ending
	}
	return renderItems(shown) + ending
}

func moreText(n int, showAll string) string { return fmt.Sprintf("(%d more: `%s`)\n", n, showAll) }

// What the lines of the next steps open with.
const startWith, alsoReady = "Start with: ", "Also ready: "

func renderItems(items []session.Item) string {
	var out strings.Builder
	for _, section := range sections {
		var lines []string
		for _, item := range items {
			if item.Section == section {
				lines = append(lines, itemText(item))
			}
		}
		if len(lines) == 0 {
			continue
		}
		out.WriteString("## " + string(section) + "\n")
		switch section {
		case session.Happened:
			out.WriteString(strings.Join(lines, "\n") + "\n")
		case session.Next:
			out.WriteString(startWith + lines[0] + "\n")
			if len(lines) > 1 {
				for i := 1; i < len(lines)-1; i++ {
					lines[i] = strings.TrimSuffix(lines[i], ".") + ";"
				}
				out.WriteString(alsoReady + strings.Join(lines[1:], " ") + "\n")
			}
		default:
			out.WriteString("- " + strings.Join(lines, "\n- ") + "\n")
		}
	}
	return out.String()
}

func itemText(item session.Item) string {
	text := unbroken(item.Text)
	if item.Section == session.Happened && strings.HasPrefix(text, "#") {
		text = `\` + text // it opens its line, and must not pass for a heading
	}
	if item.From != nil {
		text += " (earlier session" + aside(item.Mark) + ")"
	}
	if item.Quote == "" {
		return text
	}
	const mostLines = 8
	lines := strings.FieldsFunc(item.Quote, func(r rune) bool { return r == '\n' })
	if len(lines) > mostLines {
		lines = append(lines[:mostLines-1], strings.Join(lines[mostLines-1:], " ↵ "))
	}
	return text + "\n  > " + strings.Join(lines, "\n  > ")
}

func aside(text string) string {
	if text == "" {
		return ""
	}
	return ", " + text
}

// unbroken keeps what a transcript or a teammate has supplied from starting a line of its own.
func unbroken(text string) string { return strings.ReplaceAll(text, "\n", " ") }

func filesLine(files []string) string {
	if list := fileList(files); list != "" {
		return "Files: " + list + "\n"
	}
	return ""
}

// fileList names the first few files, and gives each folder once.
func fileList(files []string) string {
	const mostFiles, mostBytes = 8, 260
	var folders []string
	names := map[string][]string{}
	shown, size := 0, 0
	for _, file := range files {
		folder, name := path.Split(unbroken(file))
		if size += len(name); names[folder] == nil {
			size += len(folder)
		}
		if shown == mostFiles || size > mostBytes {
			break
		}
		if names[folder] == nil {
			folders = append(folders, folder)
		}
		names[folder], shown = append(names[folder], name), shown+1
	}
	if shown == 0 {
		return ""
	}
	var groups []string
	for _, folder := range folders {
		if len(names[folder]) <= 2 || folder == "" {
			groups = append(groups, folder+strings.Join(names[folder], ", "+folder))
		} else {
			groups = append(groups, folder+"{"+strings.Join(names[folder], ", ")+"}")
		}
	}
	if shown < len(files) {
		groups = append(groups, fmt.Sprintf("and %d more", len(files)-shown))
	}
	return strings.Join(groups, ", ")
}

// Age says how long before now t was. With no now, it gives the date.
func Age(t, now time.Time) string {
	const day = 24 * time.Hour
	count := func(n time.Duration, unit string) string { return fmt.Sprintf("%s ago", Count(int(n), unit)) }
	switch age := now.Sub(t); {
	case t.IsZero():
		return "at an unknown time"
	case now.IsZero() || age < -time.Minute:
		return "on " + t.UTC().Format("2006-01-02 at 15:04 UTC")
	case age < time.Minute:
		return "moments ago"
	case age < time.Hour:
		return count(age/time.Minute, "minute")
	case age < 2*day:
		return count(age/time.Hour, "hour")
	default:
		return count(age/day, "day")
	}
}

// Count returns the likes of "1 commit" and "2 commits".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// IndexText returns a session's line of the index.
func IndexText(line session.IndexLine) string {
	const mostFiles = 3
	text := strings.Join(strings.Fields(fmt.Sprintf("%s %s %s %s",
		line.Ended.Local().Format(time.DateOnly), line.Agent, short(line.Ref), cmp.Or(whereIn(line), short(line.Branch)))), " ") + ": " + oneLine(line.Objective) + arrow(line.Outcome)
	var names []string
	for _, file := range line.Files[:min(mostFiles, len(line.Files))] {
		names = append(names, short(path.Base(file)))
	}
	if len(line.Files) > mostFiles {
		names = append(names, fmt.Sprintf("+%d", len(line.Files)-mostFiles))
	}
	if len(names) > 0 {
		text += " [" + strings.Join(names, ", ") + "]"
	}
	if line.Device != "" {
		text += " (" + oneLine(line.Mark()) + ")"
	}
	return text
}

func arrow(outcome string) string {
	if outcome == "" {
		return ""
	}
	return " → " + oneLine(outcome)
}

// oneLine bounds an objective or an outcome, which may be a title that a transcript supplied.
func oneLine(text string) string { return prose.Clip(text, 200) }

// short bounds a name that a transcript supplied.
func short(name string) string { return prose.Clip(name, 100) }
