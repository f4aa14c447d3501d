package web_test

import (
	"errors"
	"fmt"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/internal/team"
	"github.com/baton/baton/session"
)

// canary is in every text that a member of the shop alone must not see.
const canary = "quillfeather"

// plantedAt is long enough ago for no age in a handoff to change during a test.
func plantedAt() time.Time {
	return time.Now().UTC().Truncate(24 * time.Hour).Add(-72*time.Hour - time.Minute)
}

// plant stores a session as an import beside the hub would. Each turn is a request, an edit and a reply in one place.
func (h *testHub) plant(s session.Session, began time.Time, turns ...plantedTurn) {
	h.t.Helper()
	var events []session.Event
	for _, turn := range turns {
		for _, e := range []session.Event{
			{Kind: session.Prompt, Origin: session.FromOwner, Text: turn.asked, Author: turn.author},
			{Kind: session.Call, Origin: session.FromAssistant, Tool: &session.Tool{CallID: "c", Name: "edit", Action: session.Edit, Files: []string{"heat.go"}}},
			{Kind: session.Result, Origin: session.FromTool, Tool: &session.Tool{CallID: "c", Outcome: session.Succeeded}},
			{Kind: session.Reply, Origin: session.FromAssistant, Text: turn.replied},
		} {
			e.Seq = len(events) + 1
			e.ID, e.Time = fmt.Sprint(s.ID, "-m", e.Seq), began.Add(time.Duration(e.Seq)*time.Second)
			e.Place = session.Place{Project: turn.project, Branch: "kiln", Audience: session.OwnerOnly}
			events = append(events, e)
		}
	}
	// A scripted one stands for a session that is still running.
	if s.Agent = "generic"; s.Scripted {
		last := events[len(events)-1]
		events = append(events, session.Event{
			ID: s.ID + "-hook", Seq: last.Seq + 1, Time: time.Now(), Kind: session.Observed, Place: last.Place, Delta: &session.Delta{Moment: session.TurnEnded},
		})
	}
	in, err := ingest.New(h.Team.Store, h.Env, config.Policy{}, "")
	h.check(err)
	ctx := h.t.Context()
	h.update(func(tx *store.Tx) error {
		_, _, err := in.Restore(ctx, tx, store.Record{Session: s}, events)
		return err
	})
	h.check(h.Team.Write(team.With(ctx, team.Owner("operator")), func(*store.Tx) error { return nil }))
}

type plantedTurn struct{ project, asked, replied, author string }

func called(id string) session.Session { return session.Session{Key: session.Key{ID: id}} }

func plantedMemory(id, project string, status session.MemoryStatus, text string) session.Memory {
	return session.Memory{
		ID: id, Status: status, Kind: session.Fact, Text: text, Project: project, Audience: session.OwnerOnly, Author: "vera",
		Proposed: plantedAt(), Sources: []session.Source{}, Supersedes: []string{},
	}
}

// plantShop gives the shop a history in which the order of the hits for "glaze cone" hangs on which word is rarer.
func (h *testHub) plantShop(shop string) {
	h.t.Helper()
	at := plantedAt().Add(-time.Hour)
	h.plant(called("run-shop-1"), at, plantedTurn{shop, "Mix the glaze for the kiln.", "It is mixed.", ""})
	h.plant(called("run-shop-2"), at.Add(time.Minute), plantedTurn{shop, "Pick the cone for the kiln.", "It is picked.", ""})
	h.plant(called("run-shop-3"), at.Add(2*time.Minute), plantedTurn{shop, "Order a cone for the kiln.", "It is ordered.", ""})
	h.update(func(tx *store.Tx) error {
		return errors.Join(tx.SaveCheckout(h.t.Context(), "shop", shop, shopName),
			tx.SaveMemory(h.t.Context(), plantedMemory("mem-shop", shop, session.Proposed, "The kiln is in the yard.")))
	})
}

// plantCanaries fills the vault, makes it an alias of the shop, and adds what belongs to no project.
func (h *testHub) plantCanaries(shop, vault string) {
	h.t.Helper()
	ctx, at := h.t.Context(), plantedAt()
	h.update(func(tx *store.Tx) error {
		return errors.Join(tx.SaveCheckout(ctx, "both", shop, shopName), tx.SaveCheckout(ctx, "both", vault, vaultName))
	})
	secret := plantedTurn{vault, "Mix the " + canary + " glaze for the kiln.", "We decided to use the " + canary + " glaze, because it is cheap.", "cone"}
	h.plant(called("run-vault"), at, secret, secret)
	for i := range 6 {
		h.plant(called(fmt.Sprint("glazing-", i)), at.Add(-time.Duration(i+1)*time.Minute), secret)
	}
	open, sub, chat := called("still-open"), called("run-sub"), called("run-chat")
	open.Scripted, sub.Parent, chat.Conversation, chat.Name = true, "run-vault", "talk", canary
	h.plant(open, at.Add(-10*time.Minute), secret)
	h.plant(sub, at, secret)
	secret.project = chat.Project("generic")
	h.plant(chat, at, secret)

	told, err := h.Team.Store.Session(ctx, session.Key{Agent: "generic", ID: "run-vault"})
	h.check(err)
	edit := plantedMemory("mem-edit", vault, session.Promoted, "The "+canary+" door opens outwards.")
	edit.EditOf = "mem-kept"
	h.update(func(tx *store.Tx) error {
		err := errors.Join(
			tx.SaveInjection(ctx, told, session.Injection{Time: at, Project: vault, Audience: session.OwnerOnly, Text: canary}),
			tx.SaveMemory(ctx, plantedMemory("mem-waiting", vault, session.Proposed, "The glaze is called "+canary+".")),
			tx.SaveMemory(ctx, plantedMemory("mem-spare", vault, session.Proposed, "Fridays are for "+canary+".")),
			tx.SaveMemory(ctx, plantedMemory("mem-kept", vault, session.Promoted, "The "+canary+" door opens inwards.")), tx.SaveMemory(ctx, edit),
			tx.SaveMemory(ctx, plantedMemory("mem-global", "", session.Promoted, "Every kiln has a "+canary+".")),
			tx.SaveMemory(ctx, plantedMemory("mem-offered", "", session.Proposed, "Every glaze needs "+canary+".")))
		for _, id := range []string{"line-hidden", "line-spare"} {
			err = errors.Join(err, tx.SaveStrike(ctx, session.Strike{
				ID: id, Status: session.Hidden, Project: vault, Audience: session.OwnerOnly, By: "vera", Time: at,
				Line: session.Item{ID: "mem-" + id, Text: "The " + canary + " is hot.", Events: []string{}},
			}))
		}
		return err
	})
}
