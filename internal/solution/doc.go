// Package solution reads and amends solution docs: Markdown files with YAML front
// matter, which are committed with a project and which people edit.
//
// [Load] reads a folder of them, whoever wrote them. [Folders] says where a
// project's are. The files are the only copy: nothing of them is in the store.
package solution

import (
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/baton/baton/session"
)

// Type is what a doc teaches, and the name of its folder.
type Type string

// The types. None is for a session that deserves no doc, and for a doc of some other type.
const (
	None         Type = "none"
	BugFix       Type = "bug-fix"
	Architecture Type = "architecture-pattern"
	Tooling      Type = "tooling-decision"
	Workflow     Type = "workflow"
	Integration  Type = "integration"
)

// The headings of a doc, in order.
const (
	Problem      = "Problem"
	Symptoms     = "Symptoms"
	DeadEnds     = "What Didn't Work"
	Alternatives = "Alternatives Considered"
	Solution     = "Solution"
	Why          = "Why This Works"
	Prevention   = "Prevention"
	Again        = "Seen Again"
	Related      = "Related"
	References   = "References"
)

// Unrecorded stands under a heading for which nothing was found. The session may yet have it in other words.
const Unrecorded = "_None found._"

// Generated is the status of a doc until a person changes it to Reviewed.
const (
	Generated = "generated"
	Reviewed  = "reviewed"
)

// Front is a doc's front matter.
type Front struct {
	Title  string `yaml:"title"`
	Date   string `yaml:"date"`
	Type   Type   `yaml:"type"`
	Status string `yaml:"status"`
	// Category and ProblemType are how docs from other tools give their type.
	Category    string `yaml:"category,omitempty"`
	ProblemType string `yaml:"problem_type,omitempty"`
	Problem     string `yaml:"problem,omitempty"`
	Symptoms    list   `yaml:"symptoms,omitempty"`
	RootCause   string `yaml:"root_cause,omitempty"`
	// Lesson is the one sentence that is worth knowing without opening the doc.
	Lesson string `yaml:"lesson,omitempty"`
	Tags   list   `yaml:"tags,omitempty,flow"`
	Files  list   `yaml:"files,omitempty"`
	// Skills are those that the session used.
	Skills list `yaml:"skills,omitempty,flow"`
	// Model is the one that had a hand in the wording.
	Model string `yaml:"model,omitempty"`
	// ID lasts when the file is moved. Basis stands for what was drawn from the session, and Checksum for the text as baton left it.
	ID       string `yaml:"id,omitempty"`
	Basis    string `yaml:"basis,omitempty"`
	Checksum string `yaml:"checksum,omitempty"`
}

// list also reads a lone value.
type list []string

func (l *list) UnmarshalYAML(node *yaml.Node) error {
	for _, item := range append(node.Content, node) {
		if item.Kind == yaml.ScalarNode && item.Value != "" {
			*l = append(*l, item.Value)
		}
	}
	return nil
}

// Source is a session that a doc tells of. It is kept in a comment beside the reference to it.
type Source struct {
	session.Key
	// Errors are the signatures of those that the session mended.
	Errors []string `json:"errors,omitempty"`
}

// SourceMark opens the comment that holds a [Source].
const SourceMark = "<!-- baton "

// Comment returns the source as it is written in a doc. JSON's escapes keep an id from closing the comment.
func (s Source) Comment() string {
	data, _ := json.Marshal(s) // strings always encode
	return SourceMark + string(data) + " -->"
}

// Doc is one file.
type Doc struct {
	Front
	// Path is absolute, and Name is the path within the library, with forward slashes.
	Path, Name string
	// Text is the whole file, and Body what follows the front matter.
	Text, Body string
	Sources    []Source
	// saved is what the file held when it was read.
	saved string
}

// New returns a doc that is not saved yet, sealed with a checksum.
func New(front Front, body string) *Doc {
	front.Checksum = "unsealed"
	var head strings.Builder
	encoder := yaml.NewEncoder(&head)
	encoder.SetIndent(2)
	_ = encoder.Encode(front) // strings always encode
	status := "\nstatus: " + Generated
	d := &Doc{}
	d.set("---\n" + strings.Replace(head.String(), status+"\n", status+" # change this to "+Reviewed+" once you have checked the doc\n", 1) + "---\n\n" + body)
	d.seal()
	return d
}

// set takes what it can from text. A doc with broken front matter, or none, still has its headings.
func (d *Doc) set(text string) {
	d.Text, d.Front, d.Sources = text, Front{}, nil
	d.Body = plain(text)
	if rest, ok := strings.CutPrefix(d.Body, "---\n"); ok {
		if head, body, closed := strings.Cut(rest, "\n---"); closed {
			d.Body = strings.TrimLeft(body, "\n")
			_ = yaml.Unmarshal([]byte(head), &d.Front) // see above
		}
	}
	for line := range strings.Lines(d.Body) {
		if title, ok := strings.CutPrefix(line, "# "); ok && d.Title == "" {
			d.Title = strings.TrimSpace(title)
		}
		var source Source
		if _, comment, ok := strings.Cut(line, SourceMark); ok && json.NewDecoder(strings.NewReader(comment)).Decode(&source) == nil {
			d.Sources = append(d.Sources, source)
		}
	}
	d.Title = cmp.Or(d.Title, strings.TrimSuffix(path.Base(d.Name), ".md"))
	d.Type = typeNamed(cmp.Or(string(d.Type), d.ProblemType, d.Category, path.Dir(d.Name)))
}

func plain(text string) string {
	return strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")
}

// typeNamed also knows the types of docs from other tools, such as runtime_error and workflow-issues.
func typeNamed(name string) Type {
	for _, t := range []Type{BugFix, Architecture, Tooling, Workflow} {
		if first, _, _ := strings.Cut(string(t), "-"); strings.HasPrefix(name, first) {
			return t
		}
	}
	if Type(name) == Integration {
		return Integration
	}
	return None
}

// sum is the checksum of the text without its own. A checkout that changes line ends leaves it as it was.
func (d *Doc) sum() string {
	return "sum-" + session.Hash(strings.Replace(plain(d.Text), "\nchecksum: "+d.Checksum, "", 1))
}

func (d *Doc) seal() {
	d.set(strings.Replace(d.Text, "\nchecksum: "+d.Checksum, "\nchecksum: "+d.sum(), 1))
}

// Untouched reports whether baton wrote the doc and nobody has changed it since.
func (d *Doc) Untouched() bool { return d.Checksum != "" && d.Checksum == d.sum() }

// IsGenerated reports whether the doc is one that baton wrote and no person has reviewed.
func (d *Doc) IsGenerated() bool { return d.Status == Generated }

// Tells reports whether a session is among the doc's sources.
func (d *Doc) Tells(key session.Key) bool {
	return d.ID == IDOf(key) || slices.ContainsFunc(d.Sources, func(s Source) bool { return s.Key == key })
}

// IDOf returns the id of the doc that a session gives rise to.
func IDOf(key session.Key) string { return "doc-" + session.Hash(key.Agent, key.Source, key.ID) }

// Replace gives the doc the text of a new one.
func (d *Doc) Replace(with *Doc) { d.set(with.Text) }

// Banner stands under the title of a doc that baton writes.
const Banner = "> Written by baton from an agent's session. `status` above says whether a person has reviewed it.\n"

// Prose returns what the doc itself says, without its links, references and baton's fixed wording.
func (d *Doc) Prose() string {
	text := d.Body
	for _, fixed := range []string{Banner, Unrecorded, d.Section(Related), d.Section(References)} {
		text = strings.ReplaceAll(text, fixed, "")
	}
	lines := slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return strings.HasPrefix(line, "## ") || strings.HasPrefix(line, "# ") })
	return strings.Join(slices.Concat([]string{d.Title}, lines, d.Symptoms, d.Tags), "\n")
}
