package replica

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/replica/stream"
	"github.com/baton/baton/internal/store"
)

// Break is a place where a stored chain is not as its device signed it.
type Break struct {
	// Ref names the link, and What says what is wrong with it.
	Ref, What string
	// Mend sees to it that sync goes on, and says how the content comes back.
	Mend func(context.Context, *store.Tx) (string, error)
}

// Audit verifies every stored link and record.
func Audit(ctx context.Context, r store.Reader) (breaks []Break, err error) {
	links, err := r.SignedLinks(ctx)
	if err != nil {
		return nil, err
	}
	sound, followed, cut := map[string]store.Link{}, map[string]bool{}, map[string][]store.Link{}
	for _, row := range links {
		head, fault := headOf(row)
		if prev := sound[head.Prev]; fault == "" && head.Prev != "" && (prev.Stream != row.Stream || prev.Number != row.Number-1) {
			fault = "the link before it is missing"
		}
		if fault != "" {
			if cut[row.Stream] = append(cut[row.Stream], row); len(cut[row.Stream]) == 1 {
				breaks = append(breaks, Break{refOf(row), fault, func(ctx context.Context, tx *store.Tx) (string, error) { return drop(ctx, tx, cut[row.Stream]) }})
			}
			continue
		}
		sound[row.Hash], followed[head.Prev] = row, true
		entries, err := r.Entries(ctx, row)
		if err != nil {
			return nil, err
		}
		if b, broken := auditRecords(row, head, entries); broken {
			breaks = append(breaks, b)
		}
	}
	more, err := auditEnds(ctx, r, sound, followed)
	return append(breaks, more...), err
}

func refOf(l store.Link) string {
	return fmt.Sprintf("link %d of device %s", l.Number, stream.Author(l.Stream).Short())
}

func headOf(row store.Link) (head stream.Link, fault string) {
	if json.Unmarshal([]byte(row.Head), &head) != nil {
		return head, "it cannot be read"
	} else if err := head.Verify(); err != nil {
		return head, err.Error()
	} else if head.Hash() != row.Hash || head.Stream != row.Stream || head.Number != row.Number || head.Kind != string(row.Kind) || head.Project != row.Project {
		return head, "its row says something else than what was signed"
	}
	return head, ""
}

func auditRecords(row store.Link, head stream.Link, entries []store.Entry) (b Break, broken bool) {
	listed := slices.EqualFunc(entries, head.Sums, func(e store.Entry, sum string) bool { return e.Sum == sum })
	altered := slices.DeleteFunc(slices.Clone(entries), func(e store.Entry) bool {
		return e.Payload == "" || stream.Sum([]byte(e.Payload)) == e.Sum && gjson.Get(e.Payload, "subject").Str == e.Subject
	})
	if row.Withheld && len(entries) == 0 || !row.Withheld && listed && len(altered) == 0 {
		return b, false
	}
	return Break{refOf(row), "its records are not those that were signed", func(ctx context.Context, tx *store.Tx) (string, error) {
		own, err := ownStream(ctx, tx.Reader)
		// What this device says of its own memories and sessions, it can say again.
		if listed && row.Stream == own && row.Kind != store.DeviceRecord && row.Kind != store.ErasureRecord {
			for _, e := range altered {
				err = errors.Join(err, tx.Outdate(ctx, e))
			}
			return "the next sync publishes them anew", errors.Join(err, tx.TouchAll(ctx))
		}
		return fetchedAgain, errors.Join(err, tx.Withhold(ctx, row), Restart(ctx, tx))
	}}, true
}

const fetchedAgain = "the next sync fetches it again, if another device has it"

func drop(ctx context.Context, tx *store.Tx, links []store.Link) (outcome string, err error) {
	outcome = fetchedAgain
	for _, l := range links {
		if err = errors.Join(err, tx.DeleteLink(ctx, l)); l.Kind == store.DeviceRecord {
			outcome = fetchedAgain + "; if baton devices lacks one, pair it again"
		}
	}
	return outcome, errors.Join(err, Restart(ctx, tx))
}

// auditEnds looks at which links count as the last of their streams, and for records of none.
func auditEnds(ctx context.Context, r store.Reader, sound map[string]store.Link, followed map[string]bool) (breaks []Break, err error) {
	tips, tipsErr := r.Tips(ctx)
	for hash, l := range sound {
		if isTip := slices.ContainsFunc(tips, func(tip store.Link) bool { return tip.Hash == hash }); isTip == followed[hash] {
			breaks = append(breaks, Break{refOf(l), "its chain does not end where it is marked to", func(ctx context.Context, tx *store.Tx) (string, error) {
				return "marked anew", errors.Join(tx.SetTip(ctx, l, !isTip), Restart(ctx, tx))
			}})
		}
	}
	loose, err := r.LooseRecords(ctx)
	if loose > 0 {
		breaks = append(breaks, Break{"", fmt.Sprintf("%d records are of no link", loose), func(ctx context.Context, tx *store.Tx) (string, error) {
			return fetchedAgain, errors.Join(tx.RemoveLooseRecords(ctx), Restart(ctx, tx))
		}})
	}
	return breaks, errors.Join(tipsErr, err)
}

// Restart is for a store that may have lost links. Its next sync reads every folder again, and writes
// to a new stream, since other devices may hold later links of the old one than it does.
func Restart(ctx context.Context, tx *store.Tx) error {
	own, err := ownStream(ctx, tx.Reader)
	if err = store.Despite(err); err == nil && own != "" {
		err = tx.SaveFact(ctx, selfFact, self{})
	}
	return errors.Join(err, tx.NewEra(ctx))
}
