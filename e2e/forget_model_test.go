//go:build unix

package e2e_test

import (
	"sync"
	"testing"
	"time"

	"github.com/baton/baton/internal/model/modeltest"
)

const (
	ledgerPrompt = "Move the ledger to Brobdingnag, since the old host is too slow."
	// ledgerAccount words it anew, so that no search for the prompt would find it. It serves as notes too.
	ledgerAccount = `{"outcome":{"text":"The ledger now runs on Brobdingnag, as the old host is slow.","events":[1]},
		"decisions":[{"text":"Brobdingnag hosts the ledger, because the old host is too slow.","events":[1]}],
		"dead_ends":[],"rationale":[],"in_progress":[],"next":[],"questions":[],"preferences":[],"reversed":[],
		"key_points":[{"text":"Brobdingnag hosts the ledger.","events":[1]}],"decisions_made":[],"open_items":[],"context":[]}`
)

func (w *world) withModelAt(server *modeltest.Server) *world {
	return w.with("BATON_MODEL=ollama/tiny", "OLLAMA_ENDPOINT="+server.URL)
}

func TestWhatAModelMadeOfAForgottenMessageGoesWithIt(t *testing.T) {
	w := newWorld(t)
	w.inUse()
	w.importTalk("s", []string{ledgerPrompt, "It is moved.", "Now add the flamingo metric.", "Added."})
	w.withModelAt(modeltest.New(t, modeltest.Answer{Text: ledgerAccount})).baton("close", "s1")
	w.stillStores("Brobdingnag hosts the ledger")

	w.baton("forget", "--yes", "s1:1")
	w.hasErased("Brobdingnag")
	w.baton("handoff", "--session", "s1").has("flamingo")
}

func TestAModelThatIsStillAtWorkWritesNothingForgottenBack(t *testing.T) {
	for _, command := range [][]string{{"close", "s1"}, {"notes", "--now", "--session", "s1"}} {
		t.Run(command[0], func(t *testing.T) {
			w, server := newWorld(t), modeltest.New(t)
			w.importTalk("s", []string{ledgerPrompt, "It is moved.", "Now add the flamingo metric.", "Added."})
			asked, erased := make(chan struct{}), make(chan struct{})
			var first sync.Once
			server.Answer(func(modeltest.Request) modeltest.Answer {
				answer := modeltest.Answer{Status: 400, Error: "no more"}
				first.Do(func() {
					close(asked)
					select {
					case <-erased:
					case <-t.Context().Done():
					}
					answer = modeltest.Answer{Text: ledgerAccount}
				})
				return answer
			})
			exited, gone := w.launch(w.withModelAt(server).command("baton", command...))
			select {
			case <-asked:
			case <-time.After(patience):
				t.Fatal("the model was not asked")
			}
			w.baton("forget", "--yes", "s1:1").has("Erased")
			close(erased)
			exited()
			gone()
			w.hasErased("Brobdingnag")
		})
	}
}
