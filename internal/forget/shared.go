package forget

import (
	"context"
	"encoding/json"
	"strconv"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/internal/store"
)

// On PostgreSQL an erasure may have begun on another machine, and each has its own files to clear.
// So the store keeps the chores of every erasure, and a home the era up to which it has taken them on.

// Notice makes pending in a home the erasures that other machines have begun or made. It reports whether there are any.
func Notice(ctx context.Context, r store.Reader, home config.Home) (bool, error) {
	if !r.Shared() {
		return false, nil
	}
	text, err := safefile.Read(home.Noticed())
	if err != nil {
		return false, err
	}
	noticed, _ := strconv.ParseInt(string(text), 10, 64) // with none, or a damaged one, all are taken on
	news, err := r.ErasuresSince(ctx, store.Era(noticed))
	if err != nil || !news.Unfinished && news.Era == store.Era(noticed) {
		return false, err
	}
	var todo chores
	for _, text := range news.Chores {
		var c chores
		if err := json.Unmarshal([]byte(text), &c); err != nil {
			return false, err
		}
		todo = todo.and(c)
	}
	if err := todo.addTo(home); err != nil {
		return false, err
	}
	return true, safefile.Write(home.Noticed(), strconv.AppendInt(nil, int64(news.Era), 10))
}
