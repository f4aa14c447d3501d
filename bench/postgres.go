//go:build unix

package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/store/postgres"
)

// Both stores have the same projects and branches, so that each of those has ten times the history too.
const (
	teamProjects    = 10
	sessionMessages = 250
	fileMessages    = 10_000
	rareWords       = 20
)

// teamStore is one of the two stores, each in a schema of its own.
type teamStore struct {
	messages int
	url      string
}

func (s teamStore) String() string { return fmt.Sprint(s.messages, " messages") }

// onPostgreSQL measures a store of 100,000 messages beside one of 1,000,000. A database that has them already is not filled again.
func (b *bench) onPostgreSQL(url string) {
	for i := range teamProjects {
		b.repo = b.teamRepo(i)
		b.check(os.MkdirAll(b.repo, 0o700))
		b.run("", "git", "init", "--quiet", "--initial-branch=main")
		b.run("", "git", "remote", "add", "origin", "https://"+teamRemote(i))
	}
	small, large := b.fill(url, 100_000), b.fill(url, 1_000_000)
	round := 0
	for _, measure := range []struct {
		name string
		do   func() (args []string, want string)
	}{
		{"handoff", func() ([]string, string) { return []string{"handoff"}, "## " }},
		{"search for a rare word", func() ([]string, string) { return []string{"search", rareWord(round)}, rareWord(round) }},
		{"the same in every project", func() ([]string, string) { return []string{"search", "--all", rareWord(round)}, rareWord(round) }},
	} {
		in := func(s teamStore) func() time.Duration {
			return func() time.Duration {
				round++
				b.databaseURL = s.url
				args, want := measure.do()
				took := b.run("", b.baton, args...)
				if !strings.Contains(took.output, want) {
					b.check(fmt.Errorf("baton %s, at %v, did not print %q", args[0], s, want))
				}
				return took.wall
			}
		}
		if took := b.medians(rounds, in(small), in(large)); b.err == nil {
			b.ratio(measure.name+", at ten times the size", took[1], took[0], "2x")
		}
	}
	b.writeThroughHub(small)
	b.writeThroughHub(large)
}

func (b *bench) teamRepo(i int) string { return filepath.Join(b.scratch, fmt.Sprint("project", i)) }
func teamRemote(i int) string          { return fmt.Sprint("example.com/team/project", i) }
func rareWord(i int) string            { return "zq" + madeUpWord(uint64(i%rareWords)) + "x" }

func (b *bench) fill(url string, messages int) teamStore {
	schema, separator := fmt.Sprint("bench", messages), "?"
	if strings.Contains(url, "?") {
		separator = "&"
	}
	s := teamStore{messages: messages, url: url + separator + "search_path=" + schema}
	b.execute(url, "CREATE SCHEMA IF NOT EXISTS "+schema)
	b.databaseURL = s.url
	if gjson.Get(b.run("", b.baton, "stats", "--all", "--json").output, "events").Int() >= int64(messages) || b.err != nil {
		return s
	}
	folder, talk := filepath.Join(b.scratch, schema), newTalk(1)
	b.check(os.Mkdir(folder, 0o700))
	for first := 0; first < messages; first += fileMessages {
		b.check(b.writeHistory(filepath.Join(folder, fmt.Sprintf("%07d.jsonl", first)), talk, first, messages))
	}
	took := b.run("", b.baton, "import", "--json", folder)
	if events := gjson.Get(took.output, "events").Int(); events != int64(messages) {
		b.check(fmt.Errorf("%d of %v were imported", events, s))
	}
	b.row("import of "+s.String(), fmt.Sprintf("%.0f events/s", float64(messages)/took.wall.Seconds()), "", ms(took.wall))
	b.execute(url, "VACUUM ANALYZE") // as the server would by itself, in the middle of a measurement
	return s
}

func (b *bench) execute(url, statement string) {
	pool, err := postgres.Connect(url)
	if err == nil {
		_, err = pool.DB.ExecContext(context.Background(), statement)
		err = errors.Join(err, pool.Close())
	}
	b.check(err)
}

type teamMessage struct {
	Session string    `json:"session"`
	ID      string    `json:"id"`
	Role    string    `json:"role"`
	Text    string    `json:"text"`
	Time    time.Time `json:"time"`
	Cwd     string    `json:"cwd,omitempty"`
	Branch  string    `json:"branch"`
}

// writeHistory writes one file of a history that ends now. Each rare word is in one message of the last project.
func (b *bench) writeHistory(path string, talk *talk, first, messages int) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out, now := bufio.NewWriter(file), time.Now()
	for n := first; n < first+fileMessages && err == nil; n++ {
		session := n / sessionMessages
		m := talk.message(fmt.Sprint("session-", session), n, now.Add(time.Duration(n-messages)*10*time.Second))
		if m.Cwd = b.teamRepo(session % teamProjects); session/teamProjects%2 == 1 {
			m.Branch = fmt.Sprint("feature-", session/teamProjects%10)
		}
		if stride := messages / rareWords; n%stride == stride-1 {
			m.Text += " It was " + rareWord(n/stride) + "."
		}
		err = json.NewEncoder(out).Encode(m)
	}
	return errors.Join(err, out.Flush(), file.Close())
}

// talk makes up messages, whose words are as unevenly common as those of a language.
type talk struct{ words *rand.Zipf }

func newTalk(seed uint64) *talk {
	return &talk{rand.NewZipf(rand.New(rand.NewPCG(seed, 0)), 1.1, 3, 200_000)}
}

func (t *talk) message(session string, n int, at time.Time) teamMessage {
	m := teamMessage{Session: session, ID: fmt.Sprint("m", n), Time: at, Branch: "main", Role: "user", Text: "Please fix the " + t.phrase(9) + "."}
	if n%2 == 1 {
		m.Role, m.Text = "assistant", "I changed the "+t.phrase(9)+" because the "+t.phrase(7)+" failed. Next: check the "+t.phrase(4)+"."
	}
	return m
}

func (t *talk) phrase(length int) string {
	words := make([]string, length)
	for i := range words {
		words[i] = madeUpWord(t.words.Uint64())
	}
	return strings.Join(words, " ")
}

func madeUpWord(n uint64) (word string) {
	const consonants, vowels = "bdfgklmnprtv", "aiou"
	for n += 48; n > 0; n /= 48 {
		word += string(consonants[n%12]) + string(vowels[n/12%4])
	}
	return word
}
