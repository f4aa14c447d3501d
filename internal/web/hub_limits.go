package web

import (
	"maps"
	"sync"
	"time"
)

// Limits are what one hub allows. docs/teams.md states them for users.
type Limits struct {
	// Body is the most bytes that the routes for programs take, and Query the most of a query.
	Body  int64
	Query int
	// Rate is a member's requests a minute, and Parallel how many may be under way.
	Rate, Parallel int
	// Failures is the requests a minute from one address that are told that their token is no good.
	Failures int
}

// UsualLimits are far above what a person or an agent needs.
func UsualLimits() Limits {
	return Limits{Body: 8 << 20, Query: MostQuery, Rate: 3000, Parallel: 64, Failures: 120}
}

// allowances lets each of many callers make some requests a minute, at an even pace or all at once.
type allowances struct {
	// cost is the time that it takes to earn one request back.
	cost time.Duration

	mutex sync.Mutex
	// whole is when each caller's allowance is whole again.
	whole    map[string]time.Time
	underWay map[string]int
}

func newAllowances(aMinute int) *allowances {
	return &allowances{cost: time.Minute / time.Duration(aMinute), whole: map[string]time.Time{}, underWay: map[string]int{}}
}

// spend counts a request, or else returns how long it is until one is allowed.
func (a *allowances) spend(caller string, now time.Time) (wait time.Duration) {
	const mostCallers = 50_000
	a.mutex.Lock()
	defer a.mutex.Unlock()
	owed := max(0, a.whole[caller].Sub(now)) + a.cost
	if owed > time.Minute {
		return owed - time.Minute
	}
	if len(a.whole) >= mostCallers {
		// A stranger may have addresses without end. Forgiving all costs less than remembering them.
		if maps.DeleteFunc(a.whole, func(_ string, whole time.Time) bool { return whole.Before(now) }); len(a.whole) > mostCallers/2 {
			clear(a.whole)
		}
	}
	a.whole[caller] = now.Add(owed)
	return 0
}

// enter counts a request as under way, unless the caller has the most already.
func (a *allowances) enter(caller string, most int) bool {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if a.underWay[caller] >= most {
		return false
	}
	a.underWay[caller]++
	return true
}

func (a *allowances) leave(caller string) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.underWay[caller]--
}
