//go:build unix && slow

package e2e_test

const (
	killsEach, fullDisksEach = 40, 8
	historySessions          = 12
	turnsAtOnce              = 8
	tornPages                = 30
)
