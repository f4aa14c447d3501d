package agent

import "github.com/baton/baton/internal/config"

// Copier is a [Host] that copies what was said into files beside its transcripts.
// baton imports none of them, and reads them only to say where a forgotten secret still is.
type Copier interface {
	// SideFiles returns those files. They need not exist.
	SideFiles(env config.Env) []string
}
