package search

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/baton/baton/internal/prose"
)

const day = 24 * time.Hour

// period is a time that a query names: a span, or a month or a day of any year.
type period struct {
	from, to time.Time
	month    time.Month
	day      int
	year     int
}

// periodIn finds "yesterday", "last week", "in March" or "on 3 March 2026" in a query.
func periodIn(words prose.Phrase, now time.Time) period {
	today := time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, now.Location())
	switch {
	case words.HasAny("yesterday", "last night"):
		return period{from: today.Add(-day), to: today}
	case words.HasAny("today", "this morning"):
		return period{from: today, to: now}
	case words.HasAny("last week", "this week"):
		return period{from: today.Add(-14 * day), to: now}
	}
	fields := strings.Fields(string(words))
	for i, word := range fields {
		month, err := time.Parse("January", word)
		if err != nil {
			continue
		}
		p := period{month: month.Month()}
		for _, near := range fields[max(0, i-2):min(len(fields), i+3)] {
			switch n, _ := strconv.Atoi(strings.TrimRight(near, "stndrh")); {
			case 1 <= n && n <= 31:
				p.day = n
			case 1970 <= n && n <= 2200:
				p.year = n
			}
		}
		// "may" and "march" are verbs too.
		if p.day+p.year > 0 || i > 0 && prose.Words(fields[i-1]).HasAny("in", "of", "during", "since", "last", "early", "late", "mid") {
			return p
		}
	}
	return period{}
}

// fit says how well a session's span fits the period, from 0 to 1. What happened
// on one day is often told of some days later.
func (p period) fit(began, ended time.Time) float64 {
	from, to := p.from, p.to
	if p.month != 0 {
		year := p.year
		if year == 0 {
			year = began.Year()
		}
		from = time.Date(year, p.month, max(p.day, 1), 0, 0, 0, 0, time.Local)
		if to = from.AddDate(0, 1, 0); p.day > 0 {
			to = from.Add(day)
		}
	}
	switch late, early := began.Sub(to), from.Sub(ended); {
	case from.IsZero():
		return 0
	case late < 0 && early <= 0:
		return 1
	case late >= 0:
		return max(0, 0.8-late.Hours()/24/15)
	default:
		return max(0, 0.6-early.Hours()/24/10)
	}
}

// ParseTime reads a date, a time, or an age such as 3d, 12h or 2w. With end set,
// a date stands for the end of that day.
func ParseTime(text string, now time.Time, end bool) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	if n, err := strconv.Atoi(text[:len(text)-1]); err == nil {
		if unit, ok := map[byte]time.Duration{'m': time.Minute, 'h': time.Hour, 'd': day, 'w': 7 * day}[text[len(text)-1]]; ok {
			const oldest = 100 * 365 * day // a duration cannot hold three centuries
			return now.Add(-min(time.Duration(n), oldest/unit) * unit), nil
		}
	}
	if t, err := time.ParseInLocation(time.DateOnly, text, now.Location()); err == nil && end {
		return t.AddDate(0, 0, 1), nil
	}
	for _, layout := range []string{time.DateOnly, time.RFC3339, time.DateTime, "2006-01-02T15:04", "2006-01-02 15:04"} {
		if t, err := time.ParseInLocation(layout, text, now.Location()); err == nil {
			return t, nil
		}
	}
	return time.Time{}, fmt.Errorf("%q is not a time; write a date such as 2026-01-31, or an age such as 12h, 3d or 2w", text)
}
