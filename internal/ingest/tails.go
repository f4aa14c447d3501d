package ingest

import "github.com/baton/baton/internal/agent/all"

// Tails returns the transcripts in which the peek has found events that the store lacks.
func (v *View) Tails() (files []File) {
	for key := range v.unstored {
		if host, known := all.Host(key.Agent); known && v.sessions[key].Transcript != "" {
			files = append(files, filesOf(host, v.sessions[key].Transcript)...)
		}
	}
	return files
}
