package notes

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/baton/baton/session"
)

// draft is what an update would like the page to say.
type draft struct {
	revision
	byModel, byRules []session.Item
}

// revise puts a draft's items in place of baton's lines, the highest ranks first,
// for as long as the page stays within size bytes. A person's lines all stay.
func (b *book) revise(d draft, size int) {
	if b.page.isBlank() {
		b.page = blankPage()
	}
	d.Number = b.page.revision + 1
	for _, r := range b.ledger.Revisions {
		d.Number = max(d.Number, numberOf(r)+1)
	}
	bare := page{revision: d.Number, bom: b.page.bom, crlf: b.page.crlf}
	for i, l := range b.page.lines {
		// A line that a person has written under stays for as long as their words do.
		if e, ours := b.entryOf(l); ours && b.page.below(i) > i+1 {
			d.Entries = append(d.Entries, e)
		} else if ours {
			continue
		}
		bare.lines = append(bare.lines, l)
	}
	items := slices.Concat(d.byRules, d.byModel)
	for i, item := range items {
		items[i].ID = idOf(item.Section, item.Text)
	}
	for _, item := range b.fit(slices.Clone(items), bare, size) {
		e := entry{Item: item, Sketch: strings.Join(sketchOf(item.Text), " ")}
		e.Text, e.ByModel = "", slices.ContainsFunc(d.byModel, func(other session.Item) bool { return other.Text == item.Text })
		d.Entries = append(d.Entries, e)
	}
	b.page.revision = d.Number
	b.page.lines = slices.DeleteFunc(b.page.lines, func(l line) bool { return b.isOurs(l) && !d.has(l.id()) })
	b.page.add(slices.DeleteFunc(items, func(item session.Item) bool { return !d.has(item.ID) }))
	b.record(d.revision)
}

// fit returns those of the items that may be added to bare, in their order.
func (b *book) fit(items []session.Item, bare page, size int) []session.Item {
	said := map[string]bool{}
	for _, l := range bare.lines {
		said[l.text()] = true
	}
	items = slices.DeleteFunc(items, func(item session.Item) bool {
		again := said[item.Text]
		said[item.Text] = true
		return again || b.isStruck(item)
	})
	for _, item := range items {
		bare.headingOf(item.Section)
	}
	room := size - len(bare.bytes())
	kept := map[string]bool{}
	for _, item := range slices.SortedStableFunc(slices.Values(items), func(x, y session.Item) int { return cmp.Compare(y.Rank, x.Rank) }) {
		if cost := len(lineOf(item).raw + "\r\n"); cost <= room {
			room, kept[item.ID] = room-cost, true
		}
	}
	return slices.DeleteFunc(items, func(item session.Item) bool { return !kept[item.ID] })
}

// record makes r the base. The one before is kept however old, since an editor may still have it open.
func (b *book) record(r revision) {
	encoded, _ := json.Marshal(r) // our own types always encode
	b.ledger.Revisions = slices.DeleteFunc(append(b.ledger.Revisions, encoded), func(old json.RawMessage) bool {
		return numberOf(old) <= r.Number-revisionsKept && numberOf(old) != b.base.Number
	})
	b.base = r
}
