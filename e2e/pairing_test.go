//go:build unix

package e2e_test

import "testing"

func TestWhatWasForgottenBeforePairingIsErasedOnTheOtherDevice(t *testing.T) {
	const secret = "okapi7lantern42"
	w := newWorld(t)
	laptop, desktop := w.device("laptop"), w.device("desktop")
	leaky := desktop.start().work("Log in to staging with the word "+secret+" and fix the login form.", "login.go", "The login form is fixed.")
	desktop.remember(plantedRule)
	laptop.baton("forget", "--yes", laptop.remember(plantedRule))
	laptop.baton("forget", "--yes", "--secret", secret)
	desktop.join(laptop.invite("--folder", laptop.folder(), "--snapshots", "all"))
	syncAll(laptop, desktop, laptop)
	for _, d := range []*world{laptop, desktop} {
		d.holdsNone(secret, "quokkaflange")
		d.baton("show", leaky.id).has("login form")
	}
}

func TestARevokedDeviceThatHasNotHeardJoinsWithANewInvitation(t *testing.T) {
	_, laptop, desktop := pairedPair(t)
	laptop.baton("devices", "revoke", "desktop")
	laptop.remember(pnpmRule)
	laptop.baton("sync")
	desktop.join(laptop.invite())
	syncAll(laptop, desktop)
	desktop.memories().has(pnpmRule)
}

func TestAUsedInvitationDoesNotCutOffADeviceThatIsPaired(t *testing.T) {
	w := newWorld(t)
	laptop, desktop, server := w.device("laptop"), w.device("desktop"), w.device("server")
	used := laptop.invite("--folder", laptop.folder())
	desktop.join(used)
	syncAll(laptop, desktop)
	server.join(desktop.invite())
	syncAll(desktop, server, laptop)
	laptop.remember(pnpmRule)
	server.tries(0, "", "pair", "--join", used, "--peer", laptop.listens()).has("already paired")
	server.baton("sync")
	server.memories().has(pnpmRule)
}

func TestALimitedDeviceHoldsBackItsOtherProjectsUntilTheLimitIsLifted(t *testing.T) {
	w := newWorld(t)
	laptop, box := w.device("laptop"), w.device("box")
	box.in(box.path("secret")).remember("The acquisition is called zebrafinch.")
	box.join(laptop.invite("--folder", laptop.folder(), "--only", "."))
	laptop.tries(0, "", "sync").has("box has joined").lacks("refused")
	box.baton("sync")
	laptop.baton("devices", "limit", "box", "--all")
	syncAll(laptop, box, laptop)
	laptop.memories().has("zebrafinch")
}
