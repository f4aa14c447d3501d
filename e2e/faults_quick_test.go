//go:build unix && !slow

package e2e_test

// The small form of the tests of faults. The build tag slow gives the full one.
const (
	killsEach, fullDisksEach = 2, 2
	historySessions          = 6
	turnsAtOnce              = 2
	tornPages                = 2
)
