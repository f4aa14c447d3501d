package hook

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/baton/baton/internal/handoff"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// recall tells the session, once, how an earlier one fixed the error that it has just met.
func (c *call) recall(ctx context.Context) (told handoff.Injection, err error) {
	if c.storeIsRemote() {
		return told, nil
	}
	s, err := store.OpenReadOnly(ctx, c.env)
	if err != nil {
		return told, err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	era, err := s.Era(ctx)
	if err != nil {
		return told, err
	}
	scope, err := s.ScopeOf(ctx, c.project.Checkout(), c.project.Keys())
	if err != nil {
		return told, err
	}
	fixes, err := s.Fixes(ctx, scope, c.signature)
	// An error that has once gone away by itself may have done so the other times too.
	flaky := slices.ContainsFunc(fixes, func(f store.PastFix) bool { return len(f.Cure) == 0 })
	fixes = slices.DeleteFunc(fixes, func(f store.PastFix) bool { return f.Session.Key == c.key || f.Session.Parent == c.key.ID })
	if err != nil {
		return told, err
	}
	text, err := c.docText(ctx, s.Reader, scope)
	if !flaky && len(fixes) > 0 {
		text = c.recallText(fixes[0]) + text
	}
	if err != nil || text == "" {
		return told, err
	}
	// Creating the mark is what decides, so that of two commands at once only one is told.
	mark, err := safefile.Open(filepath.Join(c.env.Home.Activity(), "recalled", session.Hash(c.key.Agent, c.key.ID, c.signature)), os.O_WRONLY|os.O_EXCL)
	if errors.Is(err, os.ErrExist) {
		return told, nil
	} else if err != nil {
		return told, err
	}
	return handoff.Injection{Context: session.Fence(text), Era: era}, mark.Close()
}

func (c *call) recallText(f store.PastFix) string {
	text := fmt.Sprintf("Seen before: “%s”, by %s %s (`baton show %s:%d-%d`).\n", f.Error, f.Session.Agent, handoff.Age(f.Time, c.began), f.Session.Ref(), f.From, f.To)
	text += strings.TrimSpace("It passed after "+strings.Join(f.Cure, " and ")+". "+f.Account) + "\n"
	if vain := slices.DeleteFunc(slices.Compact(f.InVain), func(change string) bool { return slices.Contains(f.Cure, change) }); len(vain) > 0 {
		text += "It still failed after " + strings.Join(vain, " and ") + ".\n"
	}
	return text
}
