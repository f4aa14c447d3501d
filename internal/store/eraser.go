package store

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/baton/baton/internal/embed"
	"github.com/baton/baton/internal/index"
	"github.com/baton/baton/session"
)

// Eraser takes things out of a store within one transaction. End with [Eraser.Finish].
type Eraser struct {
	*Tx
	Graveyard *Graveyard

	// removal is what is to leave the index, and documents and words are how much that is.
	removal          index.Removal
	documents, words int
}

// Eraser begins an erasure, and with it a new [Era].
func (tx *Tx) Eraser(ctx context.Context) (*Eraser, error) {
	g, err := tx.Graveyard(ctx)
	if err != nil {
		return nil, err
	}
	return &Eraser{Tx: tx, Graveyard: g, removal: index.Removal{}}, tx.NewEra(ctx)
}

// RemoveSession deletes all that is stored of a session, and keeps its events from coming back.
func (er *Eraser) RemoveSession(ctx context.Context, s Record) error {
	err := er.eachBlock(ctx, s, func(_ block, events []session.Event) error {
		for _, e := range events {
			er.unindex(s, e)
		}
		return er.buryCopies(ctx, s, events)
	})
	if err != nil {
		return err
	}
	er.removal[sessionStream(s.Row)] = nil
	numbers, err := er.EpisodeNumbers(ctx, s)
	for _, number := range numbers {
		err = errors.Join(err, er.unindexEpisode(ctx, number))
	}
	return errors.Join(err, er.buryEvents(ctx, s, 1, s.LastSeq), er.deleteRows(ctx, s, withSession), er.deleteRows(ctx, s, withAnyLoss),
		er.exec(ctx, "DELETE FROM sessions WHERE id = ?", s.Row))
}

// Rewrite goes through a session's events in order, lets edit change each, and
// erases those that it does not keep, along with all retracted ones. An erased
// event leaves an empty line and row, so that the others keep their numbers.
func (er *Eraser) Rewrite(ctx context.Context, s Record, edit func(*session.Event) (keep bool)) error {
	live, err := er.TombstonesOf(ctx, s)
	if err != nil {
		return err
	}
	erased, reworded := map[int]bool{}, s.LastSeq+1
	words := er.words
	var reindexed []session.Event
	err = er.eachBlock(ctx, s, func(b block, events []session.Event) error {
		lines := slices.Collect(bytes.Lines(b.data))
		for _, e := range events {
			line := &lines[e.Seq-b.firstSeq]
			var old session.Event
			if err := json.Unmarshal(*line, &old); err != nil {
				return err
			}
			if _, isLive := live[e.Seq]; !isLive || !edit(&e) {
				*line, erased[e.Seq] = []byte("{}\n"), true
				er.unindex(s, old)
				if err := er.erase(ctx, s, old); err != nil {
					return err
				}
				continue
			}
			if toJSON(e) == toJSON(old) {
				continue
			}
			if *line, err = appendLine(nil, &e); err != nil {
				return err
			}
			if er.unindex(s, old); e.Text != old.Text || e.Author != old.Author {
				reworded = min(reworded, e.Seq)
			}
			reindexed = append(reindexed, e)
			if err := er.exec(ctx, "UPDATE events SET native_id = ?, branch = ?, audience = ? WHERE session = ? AND seq = ?", e.ID, e.Branch, e.Audience, s.Row, e.Seq); err != nil {
				return err
			}
		}
		if data := bytes.Join(lines, nil); !bytes.Equal(data, b.data) {
			return er.exec(ctx, "UPDATE blocks SET data = ? WHERE session = ? AND last_seq = ?", compress(data), s.Row, b.lastSeq)
		}
		return nil
	})
	if err != nil {
		return err
	}
	gained := er.indexEvents(s, reindexed) - (er.words - words)
	return errors.Join(er.exec(ctx, "UPDATE sessions SET words = words + ? WHERE id = ?", gained, s.Row),
		er.unembed(ctx, s, erased, reworded), er.deleteRows(ctx, s, withAnyLoss))
}

// eachBlock calls visit with each of a session's blocks, and its events that have not been erased.
func (er *Eraser) eachBlock(ctx context.Context, s Record, visit func(block, []session.Event) error) error {
	for from := 1; from <= s.LastSeq; {
		b, err := er.blockWith(ctx, s, from, nil)
		if err != nil {
			return err
		}
		var events []session.Event
		b.lastSeq = b.firstSeq - 1
		for line := range bytes.Lines(b.data) {
			var e session.Event
			if err := json.Unmarshal(line, &e); err != nil {
				return err
			}
			if b.lastSeq++; e.Seq == b.lastSeq {
				events = append(events, e)
			}
		}
		if err := visit(b, events); err != nil {
			return err
		}
		from = max(from, b.lastSeq) + 1
	}
	return nil
}

func (er *Eraser) erase(ctx context.Context, s Record, e session.Event) error {
	return errors.Join(er.buryEvents(ctx, s, e.Seq, e.Seq), er.buryCopies(ctx, s, []session.Event{e}), er.Bury(ctx, er.Graveyard.Rewritten(s.Key, e)...),
		er.exec(ctx, `UPDATE events SET identity = NULL, native_id = '', kind = '', time = 0, project = '', audience = '', branch = ''
			WHERE session = ? AND seq = ?`, s.Row, e.Seq))
}

func (er *Eraser) buryEvents(ctx context.Context, s Record, from, to int) error {
	return er.exec(ctx, `INSERT INTO tombstones (kind, mark, time, pending) SELECT ?, identity, ?, FALSE FROM events
		WHERE session = ? AND seq BETWEEN ? AND ? AND identity IS NOT NULL ON CONFLICT DO NOTHING`, OfEvent, toMillis(time.Now()), s.Row, from, to)
}

func (er *Eraser) buryCopies(ctx context.Context, s Record, events []session.Event) (err error) {
	for _, e := range events {
		if s.Source != "" && err == nil {
			err = er.Bury(ctx, er.Graveyard.Copy(s.Key, e))
		}
	}
	return err
}

func (er *Eraser) deleteRows(ctx context.Context, s Record, which fate) error {
	fates := fates()
	for _, table := range slices.Sorted(maps.Keys(fates)) {
		if fates[table] != which {
			continue
		}
		if err := er.exec(ctx, "DELETE FROM "+table+" WHERE session = ?", s.Row); err != nil {
			return err
		}
	}
	return nil
}

// unembed deletes the vectors of erased events, and has those from a number on made again.
func (er *Eraser) unembed(ctx context.Context, s Record, erased map[int]bool, from int) error {
	if err := er.exec(ctx, "DELETE FROM vectors WHERE session = ? AND last_seq >= ?", s.Row, from); err != nil {
		return err
	}
	type run struct {
		model               string
		lastSeq, dimensions int
		data                []byte
	}
	runs, err := all(ctx, er.Reader, func(rows *sql.Rows) (v run, err error) {
		err = rows.Scan(&v.model, &v.lastSeq, &v.dimensions, &v.data)
		return v, err
	}, "SELECT model, last_seq, dimensions, data FROM vectors WHERE session = ?", s.Row)
	for _, v := range runs {
		if kept := embed.Without(v.data, v.dimensions, erased); len(kept) < len(v.data) && err == nil {
			err = er.exec(ctx, "UPDATE vectors SET data = ? WHERE model = ? AND session = ? AND last_seq = ?", kept, v.model, s.Row, v.lastSeq)
		}
	}
	return err
}

// ReplaceEpisode puts another episode under a number, or with no items none.
func (er *Eraser) ReplaceEpisode(ctx context.Context, number int64, episode session.Episode) error {
	if err := er.unindexEpisode(ctx, number); err != nil {
		return err
	}
	if len(episode.Items) == 0 {
		return er.exec(ctx, "DELETE FROM episodes WHERE id = ?", number)
	}
	er.indexEpisode(number, episode)
	return er.exec(ctx, "UPDATE episodes SET data = ? WHERE id = ?", pack(episode), number)
}

// RemoveMemory deletes a memory, whatever its status.
func (er *Eraser) RemoveMemory(ctx context.Context, id string) error {
	return er.exec(ctx, "DELETE FROM memories WHERE id = ?", id)
}

// RemoveStrike deletes a strike.
func (er *Eraser) RemoveStrike(ctx context.Context, id string) error {
	return er.exec(ctx, "DELETE FROM strikes WHERE id = ?", id)
}
