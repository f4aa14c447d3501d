package generic

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

var (
	dateLayouts = []string{
		"2006-1-2", "2006/1/2", "2006.1.2", "20060102", "2.1.2006", "1/2/2006", "2/1/2006",
		"2 Jan 2006", "2 January 2006", "2-Jan-2006", "Jan 2 2006", "January 2 2006",
	}
	clockLayouts = []string{" 15:04:05", " 15:04", " 3:04:05 PM", " 3:04 PM", " 3:04PM", " 150405", ""}
	zoneLayouts  = []string{"", "Z07:00", " Z07:00", "Z0700", " Z0700", "Z07", " Z07"}
	weekdays     = []string{"MON", "TUE", "WED", "THU", "FRI", "SAT", "SUN"}
	// In these the clock comes before the year.
	otherLayouts = []string{"Jan 2 15:04:05 2006", "Jan 2 15:04:05 -0700 2006", "Jan 2 15:04:05 2006 -0700", "20060102150405"}
	// offsets holds the names of zones that mean one thing only. Package time
	// would take a name that it does not know for UTC.
	offsets = map[string]string{
		"UTC": "+0000", "GMT": "+0000", "CET": "+0100", "CEST": "+0200", "JST": "+0900",
		"EST": "-0500", "EDT": "-0400", "MST": "-0700", "MDT": "-0600", "PST": "-0800", "PDT": "-0700",
	}
)

// parseTime reads the usual spellings of a time, as UTC where they name no
// zone. It returns the zero time for others, and for a date such as 01/02/2026
// that could be either of two days.
func parseTime(text string) time.Time {
	if t, err := time.Parse(time.RFC3339Nano, text); err == nil || text == "" {
		return t.UTC()
	}
	// Fourteen digits are a date and a clock: as milliseconds they would be centuries away.
	if number, err := strconv.ParseFloat(text, 64); err == nil && number >= 1e8 && number < 1e19 && (number < 1e13 || number >= 1e14) {
		return fromEpoch(number)
	}
	text = tidy(text)
	var found time.Time
	for _, date := range dateLayouts {
		t, ok := withDateLayout(date, text)
		if ok && !found.IsZero() && !t.Equal(found) {
			return time.Time{}
		} else if ok {
			found = t
		}
	}
	for _, layout := range otherLayouts {
		if t, err := time.Parse(layout, text); err == nil {
			found = t
		}
	}
	return found.UTC()
}

func withDateLayout(date, text string) (time.Time, bool) {
	// Trying the date alone first spares most of the combinations.
	if _, err := time.Parse(date, text); err != nil && !strings.Contains(err.Error(), "extra text") {
		return time.Time{}, false
	}
	for _, clock := range clockLayouts {
		for _, zone := range zoneLayouts {
			if t, err := time.Parse(date+clock+zone, text); err == nil {
				return t, true
			}
		}
	}
	return time.Time{}, false
}

// tidy drops what carries no information: a weekday, commas, "at", the T of
// ISO 8601, and a zone's name beside its offset.
func tidy(text string) string {
	text, _, _ = strings.Cut(text, " (")
	var kept []string
	for i, word := range strings.Fields(strings.ToUpper(strings.ReplaceAll(text, ", ", " "))) {
		weekday := i == 0 && len(word) >= 3 && slices.Contains(weekdays, word[:3])
		afterOffset := len(kept) > 0 && strings.ContainsAny(kept[len(kept)-1][:1], "+-") && word[0] >= 'A'
		if weekday || word == "AT" || afterOffset {
			continue
		}
		if offset, ok := offsets[word]; ok {
			word = offset
		} else if strings.HasPrefix(word, "GMT") || strings.HasPrefix(word, "UTC") {
			word = word[len("GMT"):]
		}
		if t := strings.IndexByte(word, 'T'); t > 0 && word[t-1] >= '0' && word[t-1] <= '9' {
			word = word[:t] + " " + word[t+1:]
		}
		kept = append(kept, word)
	}
	return strings.Join(kept, " ")
}

// fromEpoch reads seconds since 1970, or milli-, micro- or nanoseconds, by their size.
func fromEpoch(number float64) time.Time {
	for number > 1e11 {
		number /= 1000
	}
	return time.UnixMilli(int64(math.Round(number * 1000))).UTC()
}
