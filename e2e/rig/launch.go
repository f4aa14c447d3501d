//go:build unix

package rig

// Through plays the turn of a client that another program starts and waits for.
func (w *World) Through(command []string, steps ...Step) Turn {
	w.t.Helper()
	return w.play(steps, func() Turn { return Turn{Reply: w.Run(command[0], command[1:]...)} })
}
