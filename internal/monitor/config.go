package monitor

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/agent/jsonedit"
	"github.com/baton/baton/internal/notes"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/session"
)

// KB is the unit of sizes.
const KB = 1024

// Level says how large a session has grown.
type Level string

// The levels, lowest first.
const (
	OK       Level = "ok"
	Notice   Level = "notice"
	Warning  Level = "warning"
	Critical Level = "critical"
)

var levels = [...]Level{Notice, Warning, Critical}

// Reaches reports whether l is other, or higher.
func (l Level) Reaches(other Level) bool { return highestFirst(l, other) <= 0 }

func highestFirst(a, b Level) int { return slices.Index(levels[:], b) - slices.Index(levels[:], a) }

// firstConfig is what the first run writes, and gives the defaults.
const firstConfig = `{
  "thresholds": {
    "group": { "notice_kb": 300, "warning_kb": 500, "critical_kb": 800 },
    "dm": { "notice_kb": 500, "warning_kb": 1024, "critical_kb": 1536 },
    "main": { "notice_kb": 1024, "warning_kb": 2048, "critical_kb": 3072 }
  },
  "interval_minutes": 5,
  "reflect": true,
  "max_file_kb": 16,
  "unprofiled": []
}
`

// rules is one workspace's config.
type rules struct {
	path string
	// saved is the file as it was read, or nil if there is none.
	saved      []byte
	thresholds map[session.ChatType][len(levels)]int64
	interval   time.Duration
	reflects   bool
	fileBytes  int
	unprofiled unprofiled
	// answered is set once the owner has said whether sessions may be retired.
	retires, answered bool
}

func configPath(workspace string) string {
	return filepath.Join(workspace, "memory", "session-monitor-config.json")
}

func defaultRules() *rules {
	r := &rules{thresholds: map[session.ChatType][len(levels)]int64{}}
	_ = r.apply(gjson.Parse(firstConfig)) // it is valid
	return r
}

func loadRules(workspace string) (r *rules, err error) {
	r = defaultRules()
	r.path = configPath(workspace)
	if r.saved, err = safefile.Read(r.path); err != nil {
		return nil, err
	} else if r.saved == nil {
		return r, nil
	}
	doc, err := jsonedit.JSON5.Parse(r.saved)
	if err == nil && !utf8.Valid(r.saved) {
		err = errors.New("it is not UTF-8, so a name in it could be misread; save it as UTF-8")
	}
	if err == nil {
		err = r.apply(doc.Content())
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", r.path, err)
	}
	return r, nil
}

func (r *rules) apply(doc gjson.Result) error {
	return eachField(doc, "the config", func(field string, value gjson.Result) (err error) {
		var n float64
		switch field {
		case "thresholds":
			err = eachField(value, field, r.applyThresholds)
		case "interval_minutes":
			n, err = number(field, value, 0.01, 24*60)
			r.interval = time.Duration(n * float64(time.Minute))
		case "max_file_kb":
			n, err = number(field, value, 2, 1024)
			r.fileBytes = int(n * KB)
		case "reflect":
			r.reflects, err = boolean(field, value)
		case "retire":
			r.retires, err = boolean(field, value)
			r.answered = true
		case "unprofiled":
			var listed unprofiled
			listed, err = names(field, value)
			r.unprofiled = append(r.unprofiled, listed...)
		default:
			err = fmt.Errorf("%s is no setting; there are thresholds, interval_minutes, reflect, retire, max_file_kb and unprofiled", field)
		}
		return err
	})
}

func (r *rules) applyThresholds(name string, value gjson.Result) error {
	field, kind := "thresholds."+name, session.ChatType(name)
	if kind != session.GroupChat && kind != session.DirectChat && kind != session.MainChat {
		return fmt.Errorf("%s is no type of session; there are group, dm and main", field)
	}
	limits := r.thresholds[kind]
	err := eachField(value, field, func(name string, value gjson.Result) error {
		i := slices.IndexFunc(levels[:], func(l Level) bool { return name == string(l)+"_kb" })
		if i < 0 {
			return fmt.Errorf("%s.%s is no threshold; there are notice_kb, warning_kb and critical_kb", field, name)
		}
		kb, err := number(field+"."+name, value, 0.001, 1e9)
		limits[i] = int64(math.Round(kb * KB))
		return err
	})
	for i := 1; i < len(limits) && err == nil; i++ {
		if limits[i] < limits[i-1] {
			err = fmt.Errorf("%s.%s_kb is below %s.%s_kb, which is %s", field, levels[i], field, levels[i-1], Size(limits[i-1]))
		}
	}
	r.thresholds[kind] = limits
	return err
}

func eachField(object gjson.Result, name string, visit func(string, gjson.Result) error) (err error) {
	if !object.IsObject() {
		return errors.New(name + " must be an object, in braces")
	}
	object.ForEach(func(key, value gjson.Result) bool {
		err = visit(key.Str, value)
		return err == nil
	})
	return err
}

func number(field string, value gjson.Result, least, most float64) (float64, error) {
	if value.Type != gjson.Number || value.Num < least || value.Num > most {
		return 0, fmt.Errorf("%s must be a number from %v to %.0f, and is %s", field, least, most, value.Raw)
	}
	return value.Num, nil
}

func boolean(field string, value gjson.Result) (bool, error) {
	if !value.IsBool() {
		return false, fmt.Errorf("%s must be true or false, and is %s", field, value.Raw)
	}
	return value.Bool(), nil
}

func names(field string, value gjson.Result) (listed unprofiled, err error) {
	if !value.IsArray() {
		return nil, fmt.Errorf("%s must be a list, and is %s", field, value.Raw)
	}
	for _, item := range value.Array() {
		if item.Type != gjson.String && item.Type != gjson.Number {
			return nil, fmt.Errorf("%s has %s, which is no key, id or name", field, item.Raw)
		}
		listed = append(listed, strings.ToLower(strings.TrimSpace(item.String())))
	}
	return listed, nil
}

// limits gives every type that has no thresholds of its own those of main.
func (r *rules) limits(kind session.ChatType) [len(levels)]int64 {
	if limits, own := r.thresholds[kind]; own {
		return limits
	}
	return r.thresholds[session.MainChat]
}

func (r *rules) level(kind session.ChatType, bytes int64) Level {
	level := OK
	for i, limit := range r.limits(kind) {
		if bytes >= limit {
			level = levels[i]
		}
	}
	return level
}

func (r *rules) writeIfMissing() error {
	if r.saved != nil {
		return nil
	}
	r.saved = []byte(firstConfig)
	return r.swap(nil, r.saved)
}

func (r *rules) swap(old, data []byte) error {
	if err := notes.RemoveLeftovers(r.path); err != nil {
		return err
	}
	return safefile.Swap(r.path, old, data)
}

// answer records whether sessions may be retired, and leaves the rest of the file as it is.
func (r *rules) answer(yes bool) error {
	edited, _, err := jsonedit.JSON5.Edit(r.saved, func(doc *jsonedit.Document) error { return doc.Add([]string{"retire"}, yes) })
	if err == nil {
		err = r.swap(r.saved, edited)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", r.path, err)
	}
	r.saved, r.retires, r.answered = edited, yes, true
	return nil
}
