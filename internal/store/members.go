package store

import (
	"context"
	"database/sql"
	"strings"

	"github.com/baton/baton/session"
)

// Admission is a member with the hash of their token.
type Admission struct {
	session.Member
	TokenHash []byte `json:"token_hash"`
}

const selectAdmissions = "SELECT member, token_hash FROM members "

func scanAdmission(rows *sql.Rows) (a Admission, err error) {
	err = rows.Scan(inJSON{&a.Member}, &a.TokenHash)
	return a, err
}

// Admissions returns those of all members, revoked ones too, by name.
func (r Reader) Admissions(ctx context.Context) ([]Admission, error) {
	return all(ctx, r, scanAdmission, selectAdmissions+"ORDER BY name")
}

// Admission returns that of the member with a name, in any case.
func (r Reader) Admission(ctx context.Context, name string) (Admission, error) {
	return one(ctx, r, scanAdmission, selectAdmissions+"WHERE name = ?", strings.ToLower(name))
}

// AdmissionOf returns that of the member whose token has a hash, even if they have been revoked.
func (r Reader) AdmissionOf(ctx context.Context, tokenHash []byte) (Admission, error) {
	return one(ctx, r, scanAdmission, selectAdmissions+"WHERE token_hash = ?", tokenHash)
}

// SaveAdmission adds a member, or replaces the one with that name.
func (tx *Tx) SaveAdmission(ctx context.Context, a Admission) error {
	return tx.exec(ctx, `INSERT INTO members (name, token_hash, member) VALUES (?, ?, ?)
		ON CONFLICT (name) DO UPDATE SET token_hash = excluded.token_hash, member = excluded.member`, strings.ToLower(a.Name), a.TokenHash, toJSON(a.Member))
}

// HasMembers reports whether the store is, or has been, a hub's.
func (r Reader) HasMembers(ctx context.Context) (bool, error) {
	return one(ctx, r, scanValue[bool], "SELECT EXISTS (SELECT 1 FROM members)")
}
