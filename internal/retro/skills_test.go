package retro

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/baton/baton/internal/agent/agenttest"
)

func TestALinkedSkillIsFoundOnce(t *testing.T) {
	shared, own := t.TempDir(), t.TempDir()
	agenttest.Write(t, filepath.Join(shared, "glazing", skillFile), "# Glazing\n")
	for name, target := range map[string]string{"glazing": filepath.Join(shared, "glazing"), ".old": filepath.Join(shared, "glazing"), "loop": own, "gone": filepath.Join(shared, "gone")} {
		if err := os.Symlink(target, filepath.Join(own, name)); err != nil {
			t.Fatal(err)
		}
	}
	for _, folders := range [][]string{{own}, {own, shared}} {
		if skills := skillsUnder(folders); len(skills) != 1 || skills[0].name != "glazing" {
			t.Errorf("under %q there are %+v", folders, skills)
		}
	}
}
