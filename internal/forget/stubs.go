package forget

import (
	"context"
	"slices"
)

// findStubs adds the sessions in which a secret has outlasted its event: the
// archive has only a stub of that, and what was written of it has the words.
func (sv *survey) findStubs(ctx context.Context) error {
	if sv.secrets == nil {
		return nil
	}
	stubs, err := sv.FirstStubs(ctx)
	for _, at := range stubs {
		s, err := sv.SessionAt(ctx, at[0])
		if err != nil {
			return err
		}
		texts, err := sv.WrittenOf(ctx, s)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(texts, sv.secrets.Holds) {
			l := sv.lossOf(s)
			l.reworded[int(at[1])], l.from = true, 0
		}
	}
	return err
}
