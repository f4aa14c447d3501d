package retro

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/all"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/handoff"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/solution"
	"github.com/baton/baton/session"
)

// HindsightVariable names the server, in place of the setting.
const HindsightVariable = "BATON_HINDSIGHT_URL"

// Hindsight is a bank on a Hindsight server. baton only ever reads from it and adds to it.
type Hindsight struct {
	server    *url.URL
	bank, key string
	patience  time.Duration
}

// NewHindsight returns the server at address, or else the one that the environment or the settings name. It is nil if that is "off".
func NewHindsight(env config.Env, settings config.RetroSettings, address string) (*Hindsight, error) {
	if address = cmp.Or(address, env.Getenv(HindsightVariable), settings.HindsightURL, "off"); address == "off" {
		return nil, nil
	}
	server, err := url.Parse(address)
	if err != nil || server.Host == "" || server.Scheme != "http" && server.Scheme != "https" {
		return nil, fmt.Errorf("%q is no address for Hindsight; write one that starts with http:// or https://, or off", ingest.Clean(address))
	}
	h := &Hindsight{server: server, bank: settings.HindsightBank, key: env.Getenv("HINDSIGHT_API_KEY"), patience: time.Duration(settings.HindsightTimeout * float64(time.Second))}
	for _, host := range all.Hosts() {
		if learner, ok := host.(agent.Learner); ok && h.bank == "" {
			h.bank = learner.Schooling(env, "").Bank
		}
	}
	return h, nil
}

// Retained says how far Hindsight has got.
type Retained struct {
	// Status is off, unchecked, unavailable, behind or current.
	Status string `json:"status"`
	// Sent counts the docs of this run's batch, and Waiting those that the server is not known to have.
	Sent    int    `json:"sent"`
	Waiting int    `json:"waiting"`
	Message string `json:"message"`
}

// item is a doc as Hindsight takes it. Sending an id again replaces the document.
type item struct {
	Content    string            `json:"content"`
	DocumentID string            `json:"document_id"`
	Context    string            `json:"context"`
	Timestamp  string            `json:"timestamp,omitempty"`
	Tags       []string          `json:"tags"`
	Metadata   map[string]string `json:"metadata"`
}

func itemOf(d *solution.Doc, project string) item {
	it := item{
		Content: ingest.Clean(d.Text), DocumentID: "baton-doc-" + session.Hash(project, d.Name), Context: "a solution doc",
		Tags: []string{"baton", "solution"}, Metadata: map[string]string{"path": d.Name, "status": cmp.Or(d.Status, solution.Reviewed)},
	}
	if len(d.Sources) > 0 && d.ID == solution.IDOf(d.Sources[0].Key) {
		it.DocumentID = "baton-" + d.ID
	}
	if d.Type != solution.None {
		it.Tags = append(it.Tags, string(d.Type))
	}
	if date, err := time.Parse(time.DateOnly, d.Date); err == nil {
		it.Timestamp = date.Format(time.RFC3339)
	}
	return it
}

// Retain sends the docs that the bank lacks in one batch, and notes that in record. What fails is left for the next run.
func (h *Hindsight) Retain(ctx context.Context, docs []*solution.Doc, record *solution.Record) Retained {
	ctx, cancel := context.WithTimeout(ctx, h.patience)
	defer cancel()
	b := batch{Hindsight: h, record: record, items: map[string]item{}}
	for _, d := range docs {
		it := itemOf(d, record.Project)
		// A copy of a doc has its id, and a batch may have an id only once.
		if key := session.Hash(h.server.String(), h.bank, it.DocumentID); b.items[key].DocumentID == "" {
			b.items[key], b.keys = it, append(b.keys, key)
		}
	}
	result, where := Retained{Status: "unavailable"}, "Hindsight at "+h.server.Host
	err := h.checkHealth(ctx)
	if err == nil {
		result.Status = "behind"
		result.Sent, err = b.deliver(ctx)
	}
	for _, key := range b.keys {
		if !b.isSent(key) || record.Retained[key].Operation != "" {
			result.Waiting++
		}
	}
	switch {
	case result.Waiting > 0:
		result.Message = fmt.Sprintf("%s %v. The next run catches up on %s.", where, err, handoff.Count(result.Waiting, "doc"))
	case err != nil:
		result.Message = fmt.Sprintf("%s %v. It has had every doc.", where, err)
	default:
		result.Status, result.Message = "current", fmt.Sprintf("%s has every doc in bank %s; %d sent now.", where, h.bank, result.Sent)
	}
	return result
}

func (h *Hindsight) checkHealth(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, h.patience/4)
	defer cancel()
	var health struct{ Status string }
	err := h.call(ctx, h.server.JoinPath("health"), nil, &health)
	if err == nil && health.Status != "healthy" {
		return errors.New("does not say that it is healthy")
	}
	return err
}

// batch is a library on its way to a bank. Its keys are those of the record.
type batch struct {
	*Hindsight
	record *solution.Record
	keys   []string
	items  map[string]item
}

func (b batch) isSent(key string) bool {
	return b.record.Retained[key].Sum == session.Hash(b.items[key].Content)
}

func (b batch) url(parts ...string) *url.URL {
	return b.server.JoinPath(append([]string{"v1", "default", "banks", url.PathEscape(b.bank)}, parts...)...)
}

// deliver sends what is due, and waits for the server to finish. The server works on after
// baton has gone, since its model may take minutes: the next run asks what came of it.
func (b batch) deliver(ctx context.Context) (sent int, err error) {
	if _, err := b.settle(ctx); err != nil {
		return 0, err
	}
	request := struct {
		Items []item `json:"items"`
		Async bool   `json:"async"`
	}{Async: true}
	var due []string
	for _, key := range b.keys {
		if !b.isSent(key) {
			due, request.Items = append(due, key), append(request.Items, b.items[key])
		}
	}
	if len(due) > 0 {
		var reply struct {
			Success   bool
			Operation string `json:"operation_id"`
		}
		if err := b.call(ctx, b.url("memories"), request, &reply); err != nil {
			return 0, err
		} else if !reply.Success {
			return 0, errors.New("did not take the docs")
		}
		for _, key := range due {
			b.record.Retained[key] = solution.Retention{Sum: session.Hash(b.items[key].Content), Operation: reply.Operation}
		}
	}
	for {
		working, err := b.settle(ctx)
		if ctx.Err() != nil {
			return len(due), errors.New("is still working on the docs")
		} else if !working {
			for _, key := range b.keys {
				if err == nil && !b.isSent(key) {
					err = errors.New("could not process the docs")
				}
			}
			return len(due), err
		}
		time.Sleep(min(time.Second/2, b.patience/10))
	}
}

// settle asks after the operations that are under way. The docs of one that has failed become due again.
func (b batch) settle(ctx context.Context) (working bool, err error) {
	statuses := map[string]string{}
	for _, key := range b.keys {
		kept := b.record.Retained[key]
		if kept.Operation == "" {
			continue
		}
		if _, asked := statuses[kept.Operation]; !asked {
			var reply struct{ Status string }
			if err := b.call(ctx, b.url("operations", url.PathEscape(kept.Operation)), nil, &reply); err != nil && !errors.Is(err, statusError(http.StatusNotFound)) {
				return false, err
			}
			statuses[kept.Operation] = reply.Status
		}
		switch statuses[kept.Operation] {
		case "pending", "processing":
			working = true
		case "completed":
			b.record.Retained[key] = solution.Retention{Sum: kept.Sum}
		default:
			delete(b.record.Retained, key)
		}
	}
	return working, nil
}

type statusError int

func (e statusError) Error() string {
	if e == http.StatusUnauthorized {
		return "wants a key in HINDSIGHT_API_KEY"
	}
	return fmt.Sprintf("answered %d %s", int(e), http.StatusText(int(e)))
}

// call makes a GET, or with a body a POST. Its errors read on from the server's name.
func (h *Hindsight) call(ctx context.Context, address *url.URL, body, reply any) error {
	const longestReply = 1 << 20
	method, content := http.MethodGet, []byte(nil)
	if body != nil {
		method = http.MethodPost
		content, _ = json.Marshal(body) // strings always encode
	}
	request, err := http.NewRequestWithContext(ctx, method, address.String(), bytes.NewReader(content))
	if err != nil {
		return err
	}
	if request.Header.Set("Content-Type", "application/json"); h.key != "" {
		request.Header.Set("Authorization", "Bearer "+h.key)
	}
	// The docs go where the user has said, and nowhere else.
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err == nil {
		defer func() { _ = response.Body.Close() }() // it was only read
		if response.StatusCode/100 != 2 {
			return statusError(response.StatusCode)
		}
		if err = json.NewDecoder(io.LimitReader(response.Body, longestReply)).Decode(reply); err != nil && ctx.Err() == nil {
			return errors.New("gave an answer that is not Hindsight's")
		}
	}
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return errors.New("did not answer in time")
	}
	return errors.New("cannot be reached")
}
