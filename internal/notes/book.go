package notes

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/session"
)

// revisionsKept is how many updates an editor may hold the file open through.
const revisionsKept = 12

// ledger is the record beside the page.
type ledger struct {
	// Revisions stay encoded: each turn reads the ledger, and needs only one of them.
	Revisions []json.RawMessage `json:"revisions"`
	Struck    []entry           `json:"struck,omitempty"`
}

// parseLedger returns an empty ledger for a damaged one. Every line is then kept, as a person's.
func parseLedger(data []byte) (l ledger) {
	members := gjson.GetManyBytes(data, "revisions", "struck")
	if !gjson.ValidBytes(data) || members[1].Exists() && json.Unmarshal([]byte(members[1].Raw), &l.Struck) != nil {
		return ledger{}
	}
	for _, r := range members[0].Array() {
		l.Revisions = append(l.Revisions, json.RawMessage(r.Raw))
	}
	return l
}

func numberOf(revision json.RawMessage) int { return int(gjson.GetBytes(revision, "number").Int()) }

// revision is what one update wrote. The page names the one that it stems from,
// so a crash between writing the two files leaves the earlier one in force.
type revision struct {
	Number  int       `json:"number"`
	Time    time.Time `json:"time"`
	Writer  string    `json:"writer"`
	Warning string    `json:"warning,omitempty"`
	// Read is how far into the session it goes, and ModelRead the last event that a model has seen.
	Read      progress `json:"read"`
	ModelRead int      `json:"model_read,omitempty"`
	Entries   []entry  `json:"entries"`
}

func (r revision) has(id string) bool {
	return slices.ContainsFunc(r.Entries, func(e entry) bool { return e.ID == id })
}

// entry is a line that baton wrote, without its text.
type entry struct {
	session.Item
	ByModel bool `json:"by_model,omitempty"`
	// Sketch is enough to know the line again in other words, and too little to read it by.
	Sketch string `json:"sketch"`
}

func sketchOf(text string) prose.Terms {
	terms := prose.TermsOf(text)
	for i, term := range terms {
		terms[i] = session.Hash(term)[:3]
	}
	slices.Sort(terms)
	return slices.Compact(terms)
}

// book is a page, read against its ledger.
type book struct {
	file File
	// saved is the file as it was read.
	saved  []byte
	page   page
	ledger ledger
	// base is the revision that the page stems from.
	base revision
}

func open(f File) (b *book, err error) {
	b = &book{file: f}
	if b.saved, err = safefile.Read(f.Path); err != nil {
		return nil, err
	}
	if b.page, err = parsePage(b.saved, f.Sections); err != nil {
		return nil, fmt.Errorf("%s: %w", f.Path, err)
	}
	data, err := safefile.Read(f.Ledger)
	if err != nil {
		return nil, err
	}
	b.ledger = parseLedger(data)
	b.compare()
	return b, nil
}

// compare finds the revision that the page stems from, and the lines that have gone from it.
func (b *book) compare() {
	revisions := b.ledger.Revisions
	// Deleting or emptying the file strikes nothing: the notes begin again.
	if b.page.isBlank() || len(revisions) == 0 {
		return
	}
	i := slices.IndexFunc(revisions, func(r json.RawMessage) bool { return numberOf(r) == b.page.revision })
	known := i >= 0
	if !known {
		i = len(revisions) - 1
	}
	if json.Unmarshal(revisions[i], &b.base) != nil {
		b.base = revision{} // as with a damaged ledger
	}
	if !known && b.page.revision != 0 {
		return // a line may be missing only because it is newer than the page
	}
	onPage := map[string]bool{}
	for _, l := range b.page.lines {
		if !l.heading {
			onPage[l.id()] = true
		}
	}
	for _, e := range b.base.Entries {
		if !onPage[e.ID] && !slices.ContainsFunc(b.ledger.Struck, func(s entry) bool { return s.ID == e.ID }) {
			b.ledger.Struck = append(b.ledger.Struck, e)
		}
	}
}

// entryOf returns the record of a line, or false if the line is not baton's.
func (b *book) entryOf(l line) (entry, bool) {
	id := l.id()
	i := slices.IndexFunc(b.base.Entries, func(e entry) bool { return e.ID == id })
	if i < 0 || l.heading {
		return entry{}, false
	}
	return b.base.Entries[i], true
}

func (b *book) isOurs(l line) bool {
	_, ours := b.entryOf(l)
	return ours
}

// items returns the lines of baton's that are still on the page.
func (b *book) items() []session.Item { return b.itemsWhere(func(entry) bool { return true }) }

func (b *book) modelsItems() []session.Item {
	return b.itemsWhere(func(e entry) bool { return e.ByModel })
}

func (b *book) itemsWhere(wanted func(entry) bool) (items []session.Item) {
	for _, l := range b.page.lines {
		if e, ours := b.entryOf(l); ours && wanted(e) {
			e.Text = l.text()
			items = append(items, e.Item)
		}
	}
	return items
}

// personsItems returns a person's lines, redacted. Those under no heading of ours count as key points.
func (b *book) personsItems() []session.Item {
	// A private passage or a key may span lines, so they are cleaned as one text.
	var theirs strings.Builder
	for _, l := range b.page.lines {
		if !b.isOurs(l) && l.raw != title {
			theirs.WriteString(l.raw + "\n")
		}
	}
	cleaned, _ := parsePage([]byte(ingest.Clean(theirs.String())), sections) // it is valid UTF-8 now
	items := []session.Item{}
	for _, l := range cleaned.lines {
		if l.heading || l.text() == "" {
			continue
		}
		if !slices.Contains(sections, l.section) {
			l.section = session.KeyPoints
		}
		items = append(items, session.Item{
			ID: l.id(), Section: l.section, Text: l.text(), Origin: session.FromOwner, Status: statusIn(l.section), Events: []string{}, Rank: rankPerson,
		})
	}
	return items
}

func statusIn(section session.Section) session.Status {
	if section == session.OpenItems {
		return session.Open
	}
	return session.Done
}

// isStruck reports whether an item says again what a person has deleted or changed.
// From other events it must be nearly the same, since a later decision may differ by a word.
func (b *book) isStruck(item session.Item) bool {
	if len(b.ledger.Struck) == 0 {
		return false
	}
	sketch, id := sketchOf(item.Text), idOf(item.Section, item.Text)
	return slices.ContainsFunc(b.ledger.Struck, func(e entry) bool {
		struck := prose.Terms(strings.Fields(e.Sketch))
		sameSource := slices.ContainsFunc(item.Events, func(event string) bool { return slices.Contains(e.Events, event) })
		return e.ID == id || min(struck.Within(sketch), sketch.Within(struck)) >= 0.9 || sameSource && struck.Within(sketch) >= 0.7
	})
}

// save writes both files, or returns safefile.ErrChanged if a person has saved the page since it was read.
func (b *book) save() error {
	data, err := json.Marshal(b.ledger)
	if err != nil {
		return err
	}
	if err := safefile.WriteDurably(b.file.Ledger, data, safefile.FileMode); err != nil {
		return err
	}
	return safefile.Swap(b.file.Path, b.saved, b.page.bytes())
}
