//go:build unix

package rig

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

// A Person writes to the assistant on the mock of Telegram.
type Person struct {
	ID   int
	Name string
}

// A Group is a chat of several people. Its id is negative.
type Group struct {
	ID    int
	Title string
}

// telegram is a mock of the Bot API.
type telegram struct {
	url string

	mu      sync.Mutex
	updates []string
	sent    []string
	polled  bool
}

func newTelegram(t testing.TB) *telegram {
	tg := &telegram{}
	server := httptest.NewServer(tg)
	t.Cleanup(server.Close)
	tg.url = server.URL
	return tg
}

// deliver queues a message for the bot. chat is a JSON object.
func (tg *telegram) deliver(from Person, chat, text string) {
	tg.mu.Lock()
	defer tg.mu.Unlock()
	tg.updates = append(tg.updates, fmt.Sprintf(
		`{"update_id":%d,"message":{"message_id":%[1]d,"from":{"id":%d,"is_bot":false,"first_name":%s},"chat":%s,"date":%d,"text":%s}}`,
		len(tg.updates)+1, from.ID, quote(from.Name), chat, time.Now().Unix(), quote(text)))
}

// state returns what the bot has sent, and whether it has begun to ask for messages.
func (tg *telegram) state() (sent []string, polled bool) {
	tg.mu.Lock()
	defer tg.mu.Unlock()
	return tg.sent, tg.polled
}

func (tg *telegram) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	raw, _ := io.ReadAll(r.Body) // the gateway may have been killed
	body, result := gjson.ParseBytes(raw), "true"
	switch method := path.Base(r.URL.Path); {
	case method == "getMe":
		result = `{"id":999,"is_bot":true,"first_name":"Demo","username":"demo_bot","can_join_groups":true,"can_read_all_group_messages":true}`
	case method == "getWebhookInfo":
		result = `{"url":"","pending_update_count":0}`
	case method == "getMyCommands":
		result = "[]"
	case method == "getUpdates":
		result = "[" + strings.Join(tg.await(r, int(body.Get("offset").Int())), ",") + "]"
	case strings.HasPrefix(method, "send") && strings.HasSuffix(method, "Message"):
		tg.mu.Lock()
		tg.sent = append(tg.sent, body.Raw)
		result = fmt.Sprintf(`{"message_id":%d,"date":%d,"chat":{"id":%d,"type":"private"}}`, 1000+len(tg.sent), time.Now().Unix(), body.Get("chat_id").Int())
		tg.mu.Unlock()
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = fmt.Fprintf(w, `{"ok":true,"result":%s}`, result)
}

// await holds a long poll open until there are updates from offset on, or for a few seconds.
func (tg *telegram) await(r *http.Request, offset int) (updates []string) {
	for until := time.Now().Add(3 * time.Second); len(updates) == 0 && time.Now().Before(until) && r.Context().Err() == nil; time.Sleep(20 * time.Millisecond) {
		tg.mu.Lock()
		tg.polled, updates = true, tg.updates[min(max(offset-1, 0), len(tg.updates)):]
		tg.mu.Unlock()
	}
	return updates
}
