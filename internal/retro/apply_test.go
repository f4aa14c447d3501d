package retro

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/baton/baton/internal/agent"
)

func TestALessonThatCameInMeanwhileIsNotAddedAgain(t *testing.T) {
	const lesson = "The kiln needs its cap before firing."
	notes := filepath.Join(t.TempDir(), "AGENTS.md")
	for range 2 {
		if err := Apply(t.Context(), []*Suggestion{{Kind: Fact, Target: notes, Text: lesson, school: agent.Schooling{Notes: notes}}}); err != nil {
			t.Fatal(err)
		}
	}
	if text, err := os.ReadFile(notes); err != nil || strings.Count(string(text), lesson) != 1 {
		t.Errorf("got %q, %v", text, err)
	}
}
