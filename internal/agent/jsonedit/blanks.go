package jsonedit

import (
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// wholeFile stands among the blanks for a file with no JSON in it. It is no pointer.
const wholeFile = "file"

// Pointer spells a path the way that blanks are named.
func Pointer(path []string) string {
	return strings.Join(slices.Concat([]string{""}, path), "/")
}

// noteBlank records a container that was empty until now, with the white space
// that stood before its closing bracket.
func (d *Document) noteBlank(path []string, inside hujson.Extra) {
	d.blanks[Pointer(path)] = string(inside[len(commentsOf(inside)):])
}

// Restore gives those of blanks that are empty again the white space that they had.
func (d *Document) Restore(blanks map[string]string) {
	for pointer, space := range blanks {
		if inside := insideOfEmpty(d.root.Find(pointer)); inside != nil {
			if restored := slices.Concat(commentsOf(*inside), []byte(space)); closes(restored) {
				*inside = restored
			}
		}
	}
	if space, ok := blanks[wholeFile]; ok && strings.TrimSpace(string(d.root.Pack())) == "{}" {
		d.emptied = append([]byte{}, space...)
	}
}

// insideOfEmpty returns what is between the brackets of an empty container, and nil for any other value.
func insideOfEmpty(at *hujson.Value) *hujson.Extra {
	if at == nil {
		return nil
	}
	if object, ok := at.Value.(*hujson.Object); ok && len(object.Members) == 0 {
		return &object.AfterExtra
	}
	if list, ok := at.Value.(*hujson.Array); ok && len(list.Elements) == 0 {
		return &list.AfterExtra
	}
	return nil
}

// lent names, among the blanks, a member that [Document.Lend] has added. It is no pointer.
func lent(name string) string { return "lent " + name }

// Lend adds a member at the top unless there is one, and notes among the blanks in what state it did.
func (d *Document) Lend(name string, value any, state string) error {
	if d.find([]string{name}) != nil {
		return nil
	}
	d.blanks[lent(name)] = state
	return d.Add([]string{name}, value)
}

// TakeBack removes a member if blanks say that [Document.Lend] added it, in the same state.
func (d *Document) TakeBack(name, state string, blanks map[string]string) {
	if then, added := blanks[lent(name)]; added && then == state && d.find([]string{name}) != nil {
		d.Remove([]string{name})
	}
}
