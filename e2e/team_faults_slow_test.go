//go:build unix && slow

package e2e_test

import "testing"

func TestEveryAcknowledgedWriteOutlastsManyKillsAndRestarts(t *testing.T) { outlastFaults(t, 20, 5) }
