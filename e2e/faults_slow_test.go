//go:build unix && slow

package e2e_test

const (
	killsEach, fullDisksEach = 40, 8
	historySessions          = 24
	turnsAtOnce              = 8
	tornPages                = 30
)
