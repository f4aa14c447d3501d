package agent

import "github.com/baton/baton/internal/config"

// Keeper is a [Host] that writes memory files of its own, and loads them itself.
type Keeper interface {
	// MemoryFiles returns those that it loads in the checkout at root, or with no root in
	// every folder. They need not exist.
	MemoryFiles(env config.Env, root string) []MemoryFile
}

// MemoryFile is Markdown with an entry in each paragraph or list item, or between lines of "§".
type MemoryFile struct {
	Path string
	// Under, if set, lists the only headings that have entries.
	Under []string
	// Single is set for a file that has one entry, right after its front matter.
	Single bool
}
