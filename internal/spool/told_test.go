package spool

import (
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/session"
)

func TestWhatWasToldIsRedactedAndCanBeTakenOut(t *testing.T) {
	home := config.Home(t.TempDir())
	told := Told{Occasion: session.OnStart, Text: session.Fence("Use <private>the back door</private> now."), Era: 3}
	if err := Add(home, Entry{Time: time.Now(), Moment: session.Started, Branch: "main", Told: told}); err != nil {
		t.Fatal(err)
	}
	entries, err := List(home)
	if got := entries[0].Told; err != nil || got.Era != 3 || !strings.HasPrefix(got.Text, "Use ") || strings.Contains(got.Text, "door") {
		t.Errorf("got %+v, %v", got, err)
	}
	if err := Untell(home); err != nil {
		t.Fatal(err)
	}
	want := entries[0]
	want.Told = Told{}
	if entries, err = List(home); err != nil || len(entries) != 1 || entries[0] != want {
		t.Errorf("got %+v, %v", entries, err)
	}
}
