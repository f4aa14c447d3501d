package way

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/baton/baton/internal/replica"
	"github.com/baton/baton/internal/replica/stream"
)

const (
	// hubSilence is how long a hub may take to begin its answer, and hubPatience to end it.
	hubSilence  = 30 * time.Second
	hubPatience = 3 * time.Minute
	// hubRetries bounds the pauses of one request. It is enough for a load balancer to turn to another hub.
	hubRetries = 2 * time.Second
	// mostSlowed bounds them when the hub has asked for each.
	mostSlowed = time.Minute
)

// HubURL returns a hub's address as it is kept, or an error if a token may not be sent there.
func HubURL(address string) (string, error) {
	u, err := url.Parse(strings.TrimSpace(address))
	switch {
	case err != nil || u.Hostname() == "" || u.Scheme != "https" && u.Scheme != "http":
		return "", errors.New("that is not a hub's URL, such as https://baton.example.com")
	case u.User != nil || u.RawQuery != "" || u.ForceQuery || u.Fragment != "":
		return "", errors.New("a hub's URL has no user, query or fragment; the token goes in BATON_TOKEN or on stdin")
	case u.Scheme == "http" && u.Hostname() != "localhost" && !net.ParseIP(u.Hostname()).IsLoopback():
		return "", fmt.Errorf("plain http would show the token and all that is shared to the network; use https://%s", u.Host)
	}
	return strings.TrimRight(u.String(), "/"), nil
}

// ToHub returns the way to a hub.
func ToHub(m replica.Membership) (replica.Post, error) {
	address, err := HubURL(m.URL)
	if err != nil {
		return nil, err
	}
	transport := &http.Transport{
		Proxy:                 http.ProxyFromEnvironment,
		DialContext:           (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
		TLSClientConfig:       &tls.Config{MinVersion: tls.VersionTLS12},
		TLSHandshakeTimeout:   10 * time.Second,
		ResponseHeaderTimeout: hubSilence,
		IdleConnTimeout:       5 * time.Second,
	}
	if m.CA != "" {
		transport.TLSClientConfig.RootCAs = x509.NewCertPool()
		if !transport.TLSClientConfig.RootCAs.AppendCertsFromPEM([]byte(m.CA)) {
			return nil, errors.New("the CA's file has no certificate in PEM")
		}
	}
	// A redirect could take the token and the records elsewhere.
	client := &http.Client{Transport: transport, Timeout: hubPatience, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	return hubClient{client, address, m.Token}.post, nil
}

type hubClient struct {
	client         *http.Client
	address, token string
}

// passingError is a failure that another try may not meet. after is how long the hub has asked to be left alone.
type passingError struct {
	error
	after time.Duration
}

func (c hubClient) post(ctx context.Context, q stream.Request) (stream.Answer, error) {
	body, err := json.Marshal(q)
	if err != nil {
		return stream.Answer{}, err
	}
	for pause, waited := hubRetries/16, time.Duration(0); ; pause *= 2 {
		answer, err := c.try(ctx, body)
		passing, ok := errors.AsType[passingError](err)
		wait := cmp.Or(passing.after, pause/2+rand.N(pause))
		if waited += wait; !ok || waited > mostSlowed || passing.after == 0 && waited > hubRetries {
			return answer, err
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return answer, ctx.Err()
		}
	}
}

func (c hubClient) try(ctx context.Context, body []byte) (answer stream.Answer, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.address+stream.HubPath, bytes.NewReader(body))
	if err != nil {
		return answer, err
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	request.Header.Set("Content-Type", "application/json")
	response, err := c.client.Do(request)
	if err != nil {
		return answer, c.explain(err)
	}
	defer func() { _ = response.Body.Close() }() // it has been read
	data, err := io.ReadAll(io.LimitReader(response.Body, stream.LargestParcel))
	switch {
	case err != nil:
		return answer, c.explain(err)
	case response.StatusCode != http.StatusOK:
		return answer, c.failure(response, data)
	case json.Unmarshal(data, &answer) != nil || answer.Version < 1:
		return answer, fmt.Errorf("%s does not answer as a hub does", c.address)
	case answer.Version > stream.Version:
		return answer, fmt.Errorf("the hub's answer: %w", stream.ErrNewer)
	}
	return answer, nil
}

func (c hubClient) explain(err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	if _, unverified := errors.AsType[*tls.CertificateVerificationError](err); unverified {
		return fmt.Errorf("%w; if a private CA has signed it, join with --ca FILE", err)
	}
	if slow, ok := errors.AsType[net.Error](err); ok && slow.Timeout() {
		return fmt.Errorf("%s does not answer", c.address)
	}
	return passingError{error: fmt.Errorf("%s cannot be reached: %w", c.address, err)}
}

func (e passingError) Unwrap() error { return e.error }

func (c hubClient) failure(response *http.Response, body []byte) error {
	var said struct {
		Error string `json:"error"`
	}
	_ = json.Unmarshal(body, &said) // a proxy's page says no more than the status
	reason := cmp.Or(said.Error, response.Status)
	switch status := response.StatusCode; {
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return &stream.Refusal{Reason: "the hub refuses this device's token: " + reason, Final: true}
	case status == http.StatusTooManyRequests:
		seconds, _ := strconv.Atoi(response.Header.Get("Retry-After")) // one will do
		return passingError{errors.New("the hub is busy: " + reason), time.Duration(min(max(1, seconds), 3600)) * time.Second}
	case status >= http.StatusInternalServerError:
		return passingError{error: errors.New("the hub failed: " + reason)}
	case status == http.StatusNotFound, status < http.StatusBadRequest:
		return fmt.Errorf("%s is no hub: it answers %s", c.address, response.Status)
	}
	return errors.New("the hub refused the request: " + reason)
}
