package cli

import (
	"context"
	"slices"

	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/internal/transfer"
)

// importMembers admits and counts those of the exports among paths if that is wanted, and else says that there are some.
func (a *app) importMembers(ctx context.Context, paths []string, wanted bool) (admitted int, err error) {
	for _, path := range slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !transfer.IsExport(path) }) {
		var strangers []store.Admission
		if err := a.read(ctx, func(r store.Reader) (err error) {
			strangers, err = transfer.Strangers(ctx, r, path)
			return err
		}); err != nil {
			return admitted, err
		}
		if !wanted && len(strangers) > 0 {
			a.warnf("%s has members of a hub (%d), who were not admitted; if the file is your own, import it again with --members", path, len(strangers))
			continue
		}
		for _, stranger := range strangers {
			if err := a.administer(ctx, func(tx *store.Tx) error { return tx.SaveAdmission(ctx, stranger) }); err != nil {
				return admitted, err
			}
			a.sayf("Admitted %s", memberText(stranger.Member))
			admitted++
		}
	}
	return admitted, nil
}
