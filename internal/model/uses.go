package model

import (
	"cmp"
	"slices"
)

// Use sums up the calls to one model for one purpose and role.
type Use struct {
	Model        string `json:"model"`
	Purpose      string `json:"purpose"`
	Role         string `json:"role,omitempty"`
	Calls        int    `json:"calls"`
	Failed       int    `json:"failed"`
	InputTokens  int    `json:"input_tokens"`
	OutputTokens int    `json:"output_tokens"`
	// The means are of the calls that succeeded.
	MeanInputTokens int   `json:"mean_input_tokens"`
	MeanMillis      int64 `json:"mean_ms"`
}

// Uses sums up the calls that have ended.
func Uses(calls []Call) []Use {
	uses := []Use{}
	for _, call := range calls {
		if !call.Ended {
			continue
		}
		i := slices.IndexFunc(uses, func(u Use) bool { return u.Model == call.Model && u.Purpose == call.Purpose && u.Role == call.Role })
		if i < 0 {
			i, uses = len(uses), append(uses, Use{Model: call.Model, Purpose: call.Purpose, Role: call.Role})
		}
		u := &uses[i]
		u.Calls, u.InputTokens, u.OutputTokens = u.Calls+1, u.InputTokens+call.InputTokens, u.OutputTokens+call.OutputTokens
		if call.Fault != "" {
			u.Failed++
		} else {
			u.MeanInputTokens, u.MeanMillis = u.MeanInputTokens+call.InputTokens, u.MeanMillis+call.Millis
		}
	}
	for i, u := range uses {
		succeeded := max(1, u.Calls-u.Failed)
		uses[i].MeanInputTokens, uses[i].MeanMillis = u.MeanInputTokens/succeeded, u.MeanMillis/int64(succeeded)
	}
	slices.SortFunc(uses, func(a, b Use) int {
		return cmp.Or(cmp.Compare(a.Model, b.Model), cmp.Compare(a.Purpose, b.Purpose), cmp.Compare(a.Role, b.Role))
	})
	return uses
}
