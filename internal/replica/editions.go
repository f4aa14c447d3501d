package replica

import (
	"bytes"
	"cmp"
	"encoding/json"
	"reflect"
	"slices"

	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/internal/redact"
	"github.com/baton/baton/internal/replica/stream"
	"github.com/baton/baton/internal/store"
)

// edition is a record that has been read.
type edition[T any] struct {
	stream.Record[T]
	from store.Edition
}

func entryOf[T any](record stream.Record[T]) store.Entry {
	payload := record.Payload()
	return store.Entry{Sum: stream.Sum([]byte(payload)), Subject: record.Subject, Rank: record.Rank, Payload: payload}
}

// editionIn returns one record of a link as [decode] takes it.
func editionIn(l store.Link, e store.Entry) []store.Edition {
	return []store.Edition{{Entry: e, Stream: l.Stream, Project: l.Project, Kind: l.Kind}}
}

func parse[T any](e store.Entry) (record stream.Record[T], err error) {
	err = json.Unmarshal([]byte(e.Payload), &record)
	return record, err
}

func subjectsOf(entries []store.Entry) (subjects []string) {
	for _, e := range entries {
		subjects = append(subjects, e.Subject)
	}
	slices.Sort(subjects)
	return slices.Compact(subjects)
}

// decode returns those of some records that are fit to use, cleaned, the highest rank first.
// Every device orders them alike. fit may mend a value.
func decode[T any](s *settling, stored []store.Edition, fit func(*T, store.Edition) bool) (editions []edition[T]) {
	for _, from := range stored {
		record, err := parse[T](from.Entry)
		e := edition[T]{record, from}
		if clean(&e.Value, from.Kind != store.TranscriptRecord); err != nil || !fit(&e.Value, from) {
			s.Refuse("a malformed %s from %s", from.Kind, s.writerOf(from.Stream))
			continue
		}
		editions = append(editions, e)
	}
	// A record may have come by several ways. The hub's copy is worded for teammates, so it comes last.
	reworded := func(e edition[T]) int {
		return slices.Index([]store.Side{store.FromHub}, store.SideOf(e.from.Stream))
	}
	slices.SortFunc(editions, func(a, b edition[T]) int {
		return cmp.Or(cmp.Compare(b.Rank, a.Rank), cmp.Compare(a.from.Sum, b.from.Sum), cmp.Compare(reworded(a), reworded(b)))
	})
	return slices.CompactFunc(editions, func(a, b edition[T]) bool { return a.from.Sum == b.from.Sum })
}

func (s *settling) writerOf(name string) string {
	switch store.SideOf(name) {
	case store.AmongDevices:
		return s.roster.Name(stream.Author(name))
	case store.ToHub:
		return "this device"
	}
	return theHub
}

// heads returns the editions that no other has replaced. There are several if their writers did not know of each other's.
func heads[T any](editions []edition[T]) []edition[T] {
	return slices.DeleteFunc(slices.Clone(editions), func(e edition[T]) bool {
		return slices.ContainsFunc(editions, func(other edition[T]) bool { return slices.Contains(other.Seen, e.from.Sum) })
	})
}

func union(a, b []string) []string {
	all := append(append([]string{}, a...), b...)
	slices.Sort(all)
	return slices.Compact(all)
}

func same(a, b any) bool {
	first, _ := json.Marshal(a) // our own types always encode
	second, _ := json.Marshal(b)
	return bytes.Equal(first, second)
}

// clean treats every string that value points to like any other input. Only a transcript's may be long.
func clean(value any, bounded bool) {
	const longest = 32 << 10
	redact.EachString(value, func(_ string, s reflect.Value) {
		text := ingest.Clean(s.String())
		if bounded {
			text = prose.Head(text, longest)
		}
		s.SetString(text)
	})
}

func cleanLine(text string) string { return cleanTo(300, text) }

// cleanTo cleans a text and cuts it to a length, so that doing so again on the next device changes
// nothing. Once is not always enough: what is left of a word that was cut may look like a secret.
func cleanTo(length int, text string) string {
	const mostRounds = 4
	for range mostRounds {
		before := text
		if text = prose.Clip(ingest.Clean(text), length); text == before {
			break
		}
	}
	return text
}
