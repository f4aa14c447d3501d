package consult

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/baton/baton/internal/handoff"
	"github.com/baton/baton/internal/store"
)

const (
	probePatience = 1500 * time.Millisecond
	// activeFor is how long after its last hook an agent counts as active.
	activeFor = 30 * time.Minute
)

// storeStatus says what the store holds of the project, and which agents are at work in it.
func (h hearing) storeStatus(ctx context.Context, r store.Reader) (string, error) {
	stats, err := r.Stats(ctx, h.scope)
	if err != nil {
		return "", err
	}
	sessions := 0
	for _, agent := range stats {
		sessions += agent.Sessions
	}
	live, err := r.LiveSessions(ctx, h.scope, h.Now().Add(-activeFor))
	counts := map[string]int{}
	for _, s := range live {
		counts[s.Agent]++
	}
	var agents []string
	for _, agent := range slices.Sorted(maps.Keys(counts)) {
		agents = append(agents, agent+" ("+handoff.Count(counts[agent], "session")+")")
	}
	return fmt.Sprintf("- Store: up, with %s of this project\n- Active agents: %s\n", handoff.Count(sessions, "session"), cmp.Or(strings.Join(agents, ", "), "none")), err
}

// probes returns a line for the model's server, and one for each service that the user has named.
func (h hearing) probes(ctx context.Context) string {
	ctx, stop := context.WithTimeout(ctx, probePatience)
	defer stop()
	services := h.settings.Consult.Services
	if !h.isOwners() {
		services = nil
	}
	lines := make([]string, 1+len(services))
	var probing sync.WaitGroup
	probing.Go(func() {
		state := "none, as " + h.client.ID + " is a command"
		if address := h.client.Address(); address != "" {
			state = verdict(probe(ctx, address, false)) + ", for " + h.client.ID
		}
		lines[0] = "- Model server: " + state + "\n"
	})
	for i, name := range slices.Sorted(maps.Keys(services)) {
		probing.Go(func() { lines[i+1] = "- " + name + ": " + verdict(probe(ctx, services[name], true)) + "\n" })
	}
	probing.Wait()
	return strings.Join(lines, "")
}

// verdict leaves out the address, which may hold a password.
func verdict(err error) string {
	if err == nil {
		return "up"
	}
	if failure, ok := errors.AsType[net.Error](err); ok && failure.Timeout() {
		return "down (no answer in time)"
	} else if ok {
		return "down (no connection)"
	}
	return "down (" + err.Error() + ")"
}

// probe connects to HOST:PORT or a URL. With greet set, it also wants an answer in the URL's protocol.
func probe(ctx context.Context, address string, greet bool) error {
	if !strings.Contains(address, "://") {
		address = "tcp://" + address
	}
	u, err := url.Parse(address)
	if err != nil {
		return errors.New("its address is neither HOST:PORT nor a URL")
	}
	if greet && (u.Scheme == "http" || u.Scheme == "https") {
		return probeHTTP(ctx, address)
	}
	port, greeting, answers := protocolOf(u.Scheme)
	if port = cmp.Or(u.Port(), port); port == "" {
		return errors.New("its address has no port")
	}
	conn, err := (&net.Dialer{}).DialContext(ctx, "tcp", net.JoinHostPort(u.Hostname(), port))
	if err != nil {
		return err
	}
	defer conn.Close()
	if !greet || greeting == "" {
		return nil
	}
	deadline, _ := ctx.Deadline()
	if err := conn.SetDeadline(deadline); err != nil {
		return err
	}
	if _, err := io.WriteString(conn, greeting); err != nil {
		return err
	}
	first := make([]byte, 1)
	if _, err := conn.Read(first); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if !strings.Contains(answers, string(first)) {
		return errors.New("what listens there does not speak " + u.Scheme)
	}
	return nil
}

// protocolOf returns a scheme's usual port, a greeting that needs no login, and the bytes that an answer may start with.
func protocolOf(scheme string) (port, greeting, answers string) {
	switch scheme {
	case "postgres", "postgresql":
		return "5432", "\x00\x00\x00\x08\x04\xd2\x16\x2f", "SN" // asks whether it offers TLS
	case "redis":
		return "6379", "PING\r\n", "+-"
	case "http":
		return "80", "", ""
	case "https":
		return "443", "", ""
	}
	return "", "", ""
}

func probeHTTP(ctx context.Context, address string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	_ = response.Body.Close() // the status says it all
	if response.StatusCode >= http.StatusInternalServerError {
		return fmt.Errorf("status %d", response.StatusCode)
	}
	return nil
}
