package digest

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/shell"
)

// fileChanges knows the usual ways to change files from the shell.
func (r *run) fileChanges(c shell.Command) []step {
	operands := c.Operands()
	switch c.Name {
	case "cat", "echo", "printf":
		return editOf(r.place, c.Writes)
	case "tee", "touch":
		return editOf(r.place, operands)
	case "sed", "perl":
		if c.Has("-i", "--in-place", "-i.bak") && len(operands) > 1 {
			return editOf(r.place, slices.DeleteFunc(operands[1:], isExpression))
		}
	case "go", "cargo", "npm", "pnpm", "yarn", "uv", "poetry":
		adds := len(operands) > 1 && (operands[0] == "add" || operands[0] == "get" || c.Name == "npm" && operands[0] == "install")
		if adds && !c.Has("-g", "--global") {
			return editOf(r.place, []string{manifestOf(c.Name)})
		}
	}
	return nil
}

func isExpression(operand string) bool {
	return strings.ContainsAny(operand, `|\^#;{ `) || strings.HasPrefix(operand, "s/") || strings.HasPrefix(operand, "/") && strings.HasSuffix(operand, "/d")
}

func manifestOf(tool string) string {
	switch tool {
	case "go":
		return "go.mod"
	case "cargo":
		return "Cargo.toml"
	case "uv", "poetry":
		return "pyproject.toml"
	}
	return "package.json"
}
