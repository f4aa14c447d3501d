package replica

import (
	"cmp"
	"crypto/ed25519"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"filippo.io/age"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/internal/replica/stream"
	"github.com/baton/baton/internal/safefile"
)

// ErrUnpaired is returned for a device that has no keys.
var ErrUnpaired = errors.New("this device is not paired; start with: baton pair --folder DIR")

// Device is the content of [config.Home.Paired]: private keys, and the user's choices.
type Device struct {
	Name string `json:"name"`
	// Seed is that of its signing key, and Identity its private age key.
	Seed      []byte `json:"seed"`
	Identity  string `json:"identity"`
	Recipient string `json:"recipient"`
	Ways      []Way  `json:"ways"`
	// Snapshots says whose unreviewed snapshots and episodes are sent, and Transcripts whose events.
	Snapshots   Shares `json:"snapshots"`
	Transcripts Shares `json:"transcripts"`
	// Invitations are those that it has made, and Claim its answer to the last that it joined with.
	Invitations []Invitation  `json:"invitations,omitempty"`
	Claim       *stream.Claim `json:"claim,omitempty"`
}

// Way is one route to other devices. Just one of Folder, Peer and SSH is set.
type Way struct {
	Folder string `json:"folder,omitempty"`
	// Peer is the HOST:PORT of a device that listens.
	Peer string `json:"peer,omitempty"`
	SSH  string `json:"ssh,omitempty"`
	// Remote is the shell command that runs baton on the SSH host.
	Remote string `json:"remote,omitempty"`
}

// Target returns the folder, address or host.
func (w Way) Target() string { return cmp.Or(w.Folder, w.Peer, w.SSH) }

func (w Way) String() string {
	switch {
	case w.Folder != "":
		return "folder " + w.Folder
	case w.SSH != "":
		return "ssh " + w.SSH
	}
	return "peer " + w.Peer
}

// AddWay remembers a way, in place of any to the same target.
func (d *Device) AddWay(w Way) {
	if w.Target() != "" {
		d.RemoveWay(w.Target())
		d.Ways = append(d.Ways, w)
	}
}

// RemoveWay reports whether there was one to the target.
func (d *Device) RemoveWay(target string) bool {
	before := len(d.Ways)
	d.Ways = slices.DeleteFunc(d.Ways, func(w Way) bool { return w.Target() == target })
	return len(d.Ways) < before
}

// Shares gives, for a project's key, a session's subject or [Everything], whether it is shared.
type Shares map[string]bool

// Everything stands for all projects that no other entry names.
const Everything = "*"

// Has reports whether the first of some names that has an entry is shared.
func (s Shares) Has(names ...string) bool {
	for _, name := range append(names, Everything) {
		if shared, named := s[name]; named {
			return shared
		}
	}
	return false
}

// Paired reports whether a home has keys. It costs one stat.
func Paired(home config.Home) bool { return safefile.Exists(home.Paired()) }

// LoadDevice reads a home's device, or returns [ErrUnpaired].
func LoadDevice(home config.Home) (Device, error) {
	d := Device{Snapshots: Shares{}, Transcripts: Shares{}}
	data, err := safefile.Read(home.Paired())
	if err != nil || data == nil {
		return d, cmp.Or(err, ErrUnpaired)
	}
	if err := json.Unmarshal(data, &d); err != nil || len(d.Seed) != ed25519.SeedSize || d.Snapshots == nil || d.Transcripts == nil {
		return d, fmt.Errorf("%s is damaged; restore it, or run baton devices leave and pair again", home.Paired())
	}
	return d, nil
}

// MakeDevice gives a home its keys, unless it has some. With no name, the machine's is taken.
func MakeDevice(home config.Home, name string) error {
	if Paired(home) {
		return nil
	}
	identity, err := age.GenerateX25519Identity()
	if err != nil {
		return err
	}
	d := Device{Seed: newSeed(), Identity: identity.String(), Recipient: identity.Recipient().String(), Snapshots: Shares{}, Transcripts: Shares{}}
	if name == "" {
		// Containers, and two homes on one machine, share a host name.
		host, _ := os.Hostname()
		host, _, _ = strings.Cut(cmp.Or(host, "device"), ".")
		name = prose.Head(host, 24) + "-" + d.Key().Short()[:4]
	}
	d.Name = cleanName(name)
	return d.Save(home)
}

func newSeed() []byte {
	seed := make([]byte, ed25519.SeedSize)
	_, _ = rand.Read(seed) // it never fails
	return seed
}

func cleanName(name string) string { return cmp.Or(cleanTo(40, name), "unnamed") }

// Save writes the device to a home.
func (d Device) Save(home config.Home) error {
	data, err := json.MarshalIndent(d, "", "  ")
	if err != nil {
		return err
	}
	return safefile.WriteDurably(home.Paired(), data, safefile.FileMode)
}

func (d Device) isPaired() bool { return d.Seed != nil }

// Private returns the signing key.
func (d Device) Private() ed25519.PrivateKey { return ed25519.NewKeyFromSeed(d.Seed) }

// Key returns the device's identity.
func (d Device) Key() stream.Key { return stream.KeyOf(d.Private()) }

// Public returns what others are told of it.
func (d Device) Public() stream.Device {
	return stream.Device{Key: d.Key(), Recipient: d.Recipient, Name: d.Name}
}
