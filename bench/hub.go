//go:build unix

package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/sync/errgroup"
)

// writeThroughHub has clients post to one hub, each a turn of its own session after another.
func (b *bench) writeThroughHub(s teamStore) {
	const clients, turns = 8, 50
	b.databaseURL = s.url
	member := fmt.Sprint("bench", time.Now().UnixNano())
	token := gjson.Get(b.run("", b.baton, "members", "add", member, "--agent", "--write", teamRemote(0), "--json").output, "token").Str
	if b.err != nil {
		return
	}
	hub := exec.Command(b.baton, "serve", "--hub", "--addr", "127.0.0.1:0", "--max-rate", "1000000", "--json")
	hub.Env = b.environment()
	out, err := hub.StdoutPipe()
	if err == nil {
		err = hub.Start()
	}
	if b.check(err); err != nil {
		return
	}
	defer func() { b.check(errors.Join(hub.Process.Signal(os.Interrupt), hub.Wait())) }()
	listening, err := bufio.NewReader(out).ReadString('\n')
	b.check(err)
	address := gjson.Get(listening, "url").Str + "/api/events?open=true&project=" + teamRemote(0)

	for _, events := range []int{2, 50} {
		var all errgroup.Group
		took, began := make([]time.Duration, clients*turns), time.Now()
		for client := range clients {
			all.Go(func() (err error) {
				talk := newTalk(uint64(client))
				for turn := 0; turn < turns && err == nil; turn++ {
					var body bytes.Buffer
					for n := turn * events; n < (turn+1)*events; n++ {
						err = errors.Join(err, json.NewEncoder(&body).Encode(talk.message(fmt.Sprint(member, "-", events, "-", client, "-", n/sessionMessages), n, time.Now())))
					}
					sent := time.Now()
					err = errors.Join(err, post(address, token, &body, events))
					took[client*turns+turn] = time.Since(sent)
				}
				return err
			})
		}
		if b.check(all.Wait()); b.err != nil {
			return
		}
		perSecond := float64(events*len(took)) / time.Since(began).Seconds()
		slices.Sort(took)
		b.row(fmt.Sprintf("%d clients post %d events at a time, at %v", clients, events, s), fmt.Sprintf("%.0f events/s", perSecond), "",
			"median "+ms(took[len(took)/2])+", 99th percentile "+ms(took[len(took)*99/100]))
	}
}

func post(address, token string, body io.Reader, events int) error {
	request, err := http.NewRequest(http.MethodPost, address, body)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	answer, err := io.ReadAll(response.Body)
	if err == nil && gjson.GetBytes(answer, "events").Int() != int64(events) {
		err = fmt.Errorf("the hub answered %s: %s", response.Status, answer)
	}
	return errors.Join(err, response.Body.Close())
}
