package way

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/baton/baton/internal/replica"
	"github.com/baton/baton/internal/replica/stream"
	"github.com/baton/baton/internal/safefile"
)

// Through a folder the inviter answers only at its next sync. A ticket tells the joiner at once that the folder is
// the right one and the invitation unused. It is a courtesy: one that is put back gets nobody past the inviter.

// IssueTicket leaves a ticket in a folder, which it creates if need be, and returns its name.
func IssueTicket(d replica.Device, folder string) (string, error) {
	if err := os.MkdirAll(folder, safefile.FolderMode); err != nil {
		return "", err
	}
	return seal(d, folder, stream.Parcel{}, []string{d.Recipient})
}

// FindTicket returns the path of a code's ticket, which the joiner removes once it has joined.
// The path is empty if none of baton's files is there, as when a sync tool has yet to fill the folder.
func FindTicket(c replica.Code, folder string) (string, error) {
	if c.Ticket == "" {
		return "", errors.New("that invitation was not made for a folder; make one with: baton pair --folder DIR")
	}
	entries, err := os.ReadDir(folder)
	if err != nil {
		return "", fmt.Errorf("%w; if the folder is elsewhere on this device, add --folder DIR", err)
	}
	entries = slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return !isOurs(entry.Name()) })
	switch {
	case len(entries) == 0:
		return "", nil
	case !slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == c.Ticket }):
		return "", fmt.Errorf("that invitation is not in %s: it has been used, or the folder has yet to get it from %s", folder, c.Inviter.Name)
	}
	return filepath.Join(folder, c.Ticket), nil
}
