package ground

import (
	"slices"

	"github.com/baton/baton/internal/prose"
)

// RepeatsOrder reports whether some text, which may be the assistant's own, passes on an order found in tool output.
func (t *Transcript) RepeatsOrder(text string) bool {
	return slices.ContainsFunc(prose.Split(text), t.evidence().repeatsOrder)
}
