package monitor

import "os"

// tryHold takes no lock, since Windows does not let another process inherit one.
func tryHold(*os.File) bool { return true }

func release(file *os.File) { _ = file.Close() }
