//go:build unix

package rig

// Answering has the model follow steps while run starts a client in some other way, and returns what it was asked.
func (w *World) Answering(run func(), steps ...Step) []Request {
	w.t.Helper()
	return w.play(steps, func() Turn {
		run()
		return Turn{}
	}).Requests
}
