package all

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/baton/baton/internal/agent"
)

// ShortNames returns what people call the agents: the first word of each name.
func ShortNames() []string {
	names := Names()
	for i, name := range names {
		names[i], _, _ = strings.Cut(name, "-")
	}
	return names
}

// Called returns the agent that has a name, in full or for short.
func Called(name string) (agent.Host, bool) {
	if i := slices.Index(ShortNames(), name); i >= 0 {
		return Hosts()[i], true
	}
	return Host(name)
}

// Command returns the process for what [agent.Program.Launch] gave. No shell comes between.
func Command(ctx context.Context, words []string) (*exec.Cmd, error) {
	program, err := exec.LookPath(words[0])
	if err != nil {
		return nil, fmt.Errorf("%s is not on the PATH", words[0])
	}
	args := slices.Clone(words[1:])
	// On Windows, npm installs a batch file, whose arguments cmd.exe reads as commands if they can leave their quotes.
	if ending := strings.ToLower(filepath.Ext(program)); ending == ".cmd" || ending == ".bat" {
		for i := range args {
			args[i] = strings.NewReplacer(`"`, "'", "%", "％", "!", "！", "\r", "", "\n", " ").Replace(args[i])
		}
	}
	return exec.CommandContext(ctx, program, args...), nil
}
