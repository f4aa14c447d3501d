package team

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// ErrWhichProject is returned, with the choices, when a name could be of several projects.
var ErrWhichProject = errors.New("name the project")

// Project returns the one that the caller means by a git remote, a name or a key, and checks their right in it.
// The end of a name is enough among those that they may read, and a member of just one need not name it.
// The project has no folder: nothing is looked up on disk.
func (c Caller) Project(ctx context.Context, r store.Reader, right session.Right, name string) (project.Project, error) {
	known := slices.DeleteFunc(grantedTo(c.Member), func(p project.Project) bool { return p.Key == session.AllProjects })
	if name = strings.TrimSpace(name); name == "" && len(known) == 1 && len(c.Grants) == 1 {
		name = known[0].Key
	} else if name == "" || name == session.AllProjects {
		return project.Project{}, fmt.Errorf("%w by its git remote or its name%s", ErrWhichProject, choices(known))
	}
	filed, err := filedIn(ctx, r, c.Scope(session.MayRead))
	if err != nil {
		return project.Project{}, err
	}
	p, err := pick(name, append(filed, known...))
	if err != nil {
		return p, err
	}
	return p, c.Check(right, p.Key)
}

// GrantOf returns the grant of a right in the project that whoever runs the hub means by a name. It need have no history yet.
func GrantOf(ctx context.Context, r store.Reader, right session.Right, name string) (session.Grant, error) {
	if name = strings.TrimSpace(name); name == "" {
		return session.Grant{}, fmt.Errorf("%w by its git remote or its name, or all by '*'", ErrWhichProject)
	}
	known, err := filedIn(ctx, r, store.Everywhere())
	if err != nil {
		return session.Grant{}, err
	}
	admissions, err := r.Admissions(ctx)
	if err != nil {
		return session.Grant{}, err
	}
	for _, a := range admissions {
		known = append(known, grantedTo(a.Member)...)
	}
	p, err := pick(name, known)
	return session.Grant{Project: p.Key, Name: p.Name, Right: right}, err
}

func grantedTo(m session.Member) (projects []project.Project) {
	for _, g := range m.Grants {
		projects = append(projects, project.Project{Key: g.Project, Name: g.Name})
	}
	return projects
}

func filedIn(ctx context.Context, r store.Reader, scope store.Scope) (projects []project.Project, err error) {
	checkouts, err := r.Checkouts(ctx, scope)
	for _, c := range checkouts {
		projects = append(projects, project.Project{Key: c.Project, Name: c.Name})
	}
	return projects, err
}

// pick returns the known project that has a name, or ends in it, and else the one that would have that name.
func pick(name string, known []project.Project) (project.Project, error) {
	exact := spelled(name)
	if i := slices.IndexFunc(known, func(p project.Project) bool { return p.Key == exact.Key }); i >= 0 {
		return known[i], nil
	}
	var ending []project.Project
	for _, p := range known {
		if strings.HasSuffix(strings.ToLower(p.Name), "/"+strings.ToLower(name)) && !slices.ContainsFunc(ending, func(e project.Project) bool { return e.Key == p.Key }) {
			ending = append(ending, p)
		}
	}
	if len(ending) > 1 {
		return project.Project{}, fmt.Errorf("%w in full%s", ErrWhichProject, choices(ending))
	}
	return append(ending, exact)[0], nil
}

// spelled returns the project that a name stands for by itself: a key, a remote in any spelling, or a folder that is in no repository.
func spelled(name string) project.Project {
	if name == session.AllProjects || len(name) == len(session.Hash()) && project.IsHash(name) {
		return project.Project{Key: name, Name: name}
	}
	if path.IsAbs(name) {
		return project.Project{Key: project.FolderKey(path.Clean(name)), Name: path.Clean(name)}
	}
	p, remote := project.OfRemote("", name)
	if !remote {
		p, _ = project.OfRemote("", "https://"+name)
	}
	p.Name = cmp.Or(strings.TrimSuffix(p.Name, "/"), name)
	return p
}

func choices(projects []project.Project) (text string) {
	const mostListed = 10
	for i, p := range projects[:min(mostListed, len(projects))] {
		if i == 0 {
			text = ": " + p.Name
		} else {
			text += ", " + p.Name
		}
	}
	return text
}
