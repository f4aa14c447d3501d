package stream

import (
	"cmp"
	"crypto/ed25519"
	"maps"
	"slices"
	"strings"
)

// Device is what others need to know of one.
type Device struct {
	Key Key `json:"key"`
	// Recipient is its public age key.
	Recipient string `json:"recipient"`
	Name      string `json:"name"`
}

// Limit lists the keys of the only projects that a device may have. Empty, it allows all.
type Limit []string

// Sees reports whether a project's records go to a device. Those that belong to no one project go to all.
func (l Limit) Sees(project string) bool { return project == "" || l.Writes(project) }

// Writes reports whether a device's own records of a project count.
func (l Limit) Writes(project string) bool { return len(l) == 0 || slices.Contains(l, project) }

// Ruling is one device's word on another: that it is paired, and on what terms.
type Ruling struct {
	Device
	Limit Limit `json:"limit,omitempty"`
	// Revoked is for good, whatever other rulings say.
	Revoked bool `json:"revoked,omitempty"`
	// Kept holds the hashes of the device's links that the ruling leaves as they are: those that its
	// writer had. So no date or number on a later link can make it pass for an earlier one.
	Kept []string `json:"kept,omitempty"`
	// Invitation is the one that the ruling uses up.
	Invitation Key `json:"invitation,omitempty"`
}

// Claim is a device's proof that it holds an invitation.
type Claim struct {
	Device
	Inviter    Key    `json:"inviter"`
	Invitation Key    `json:"invitation"`
	Signature  []byte `json:"signature"`
}

// NewClaim returns the claim of a device that holds an invitation's private key.
func NewClaim(d Device, inviter Key, invitation ed25519.PrivateKey) *Claim {
	c := &Claim{Device: d, Inviter: inviter, Invitation: KeyOf(invitation)}
	c.Signature = ed25519.Sign(invitation, c.signedText())
	return c
}

func (c Claim) signedText() []byte {
	return []byte(strings.Join([]string{"baton claim 1", string(c.Inviter), string(c.Key), c.Recipient, c.Name}, "\n"))
}

// Valid reports whether the invitation's holder made the claim.
func (c Claim) Valid() bool { return c.Invitation.Signed(c.signedText(), c.Signature) }

// Member is a device as all rulings leave it.
type Member struct {
	Device
	Limit Limit
	// Rank is that of the ruling which set the limit.
	Rank int64
	// RevokedBy is empty while it is paired.
	RevokedBy Key
	// Vouchers are the devices that have ruled on it, and Invitations those that it has used.
	Vouchers, Invitations []Key

	limitSum string
	// beforeLimit and beforeRevocation hold the links that those rulings kept.
	beforeLimit, beforeRevocation map[string]bool
}

// Active reports whether there is such a member, and it is not revoked.
func (m *Member) Active() bool { return m != nil && m.RevokedBy == "" }

// Wrote reports whether one of the member's links counts at all.
func (m *Member) Wrote(link string) bool { return m.Active() || m != nil && m.beforeRevocation[link] }

// LimitAt returns the limit that holds for one of the member's links.
func (m *Member) LimitAt(link string) Limit {
	if m.beforeLimit[link] {
		return nil
	}
	return m.Limit
}

// Roster holds the devices that one device knows. Trust spreads from that one, along rulings.
type Roster map[Key]*Member

// Heed takes in a ruling from a link. Rulings are heeded in the order of their arrival, so a revoked
// device has none that counts after word of its revocation. A limited device's count only for itself.
func (r Roster) Heed(self, author Key, link, sum string, ruling Record[Ruling]) {
	if by := r[author]; author != self && (!by.Wrote(link) || len(by.LimitAt(link)) > 0) {
		return
	}
	v := ruling.Value
	m := r[v.Key]
	if m == nil {
		m = &Member{Device: v.Device}
		r[v.Key] = m
	}
	m.Vouchers, m.Invitations = append(m.Vouchers, author), append(m.Invitations, v.Invitation)
	switch {
	case v.Revoked && m.Active():
		m.RevokedBy, m.beforeRevocation = author, setOf(v.Kept)
	case v.Revoked:
		maps.Copy(m.beforeRevocation, setOf(v.Kept))
	case cmp.Or(cmp.Compare(ruling.Rank, m.Rank), cmp.Compare(sum, m.limitSum)) > 0:
		m.Limit, m.Rank, m.limitSum, m.beforeLimit = v.Limit, ruling.Rank, sum, setOf(v.Kept)
	}
}

func setOf(hashes []string) map[string]bool {
	set := map[string]bool{}
	for _, hash := range hashes {
		set[hash] = true
	}
	return set
}

// Members returns all in the order of their names.
func (r Roster) Members() []*Member {
	return slices.SortedFunc(maps.Values(r), func(a, b *Member) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Key, b.Key)) })
}

// Name returns what a device is called, or the start of its key if it is a stranger.
func (r Roster) Name(k Key) string {
	if m := r[k]; m != nil {
		return m.Name
	}
	return k.Short()
}

// Readers returns those for each limit that a paired device has.
func (r Roster) Readers() (all []Readers) {
	members := slices.DeleteFunc(r.Members(), func(m *Member) bool { return !m.Active() })
	for _, m := range members {
		if slices.ContainsFunc(all, func(known Readers) bool { return slices.Equal(known.Limit, m.Limit) }) {
			continue
		}
		readers := Readers{Limit: m.Limit}
		for _, other := range members {
			if len(other.Limit) == 0 || slices.Equal(other.Limit, m.Limit) {
				readers.Keys = append(readers.Keys, other.Key)
			}
		}
		slices.Sort(readers.Keys)
		all = append(all, readers)
	}
	return all
}
