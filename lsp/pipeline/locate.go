package pipeline

// This file turns the names that a caller gives into places.

import (
	"cmp"
	"slices"
	"strings"

	"emend/edits"
	"emend/lsp/changes"
	"emend/lsp/command"
	"emend/lsp/plan"
	"emend/lsp/policy"
)

func (c *call) scope() policy.Scope {
	scope := policy.Scope{Roots: c.caller.Roots}
	if c.caller.InEditor && len(c.caller.Roots) == 0 {
		scope.Files = c.editor.OpenPaths()
	}
	return scope
}

// locate judges a path. An untitled document has none, and belongs to its editor's own callers.
func (c *call) locate(scope policy.Scope, name string) (policy.Place, error) {
	if !changes.IsUntitled(name) || !c.caller.InEditor {
		place, err := c.rules.Locate(scope, name)
		if err == nil && c.caller.Denies(place.Path) {
			return policy.Place{}, edits.Fail(edits.ProtectedPath, "%s is denied by the agent's own permission rules",
				name).
				Hint("Use your own tool for this file; it follows those rules, and asks the user where they say so.")
		}
		return place, err
	}
	if !slices.Contains(c.editor.OpenPaths(), name) {
		return policy.Place{}, edits.Fail(edits.FileNotFound, "%.200s is not open", name)
	}
	return policy.Place{Path: name, Spelled: name, Relative: strings.TrimPrefix(name, "untitled:")}, nil
}

// A placeList collects places. Two spellings of one file are one place.
type placeList struct {
	places []policy.Place
	index  map[string]int
}

// add returns the index of the place.
func (l *placeList) add(place policy.Place) int {
	if l.index == nil {
		l.index = map[string]int{}
	}
	if respelled, differs := place.AsSpelled(); differs && l.has(respelled.Path) {
		place = respelled
	}
	if _, known := l.index[place.Path]; !known {
		l.index[place.Path], l.places = len(l.places), append(l.places, place)
	}
	return l.index[place.Path]
}

func (l *placeList) has(path string) bool {
	_, known := l.index[path]
	return known
}

// addSuccessor is add for a name that follows one that is going away. Where the disk takes the two
// for one name, as when only the case changes, it is a place of its own all the same.
func (l *placeList) addSuccessor(place policy.Place) int {
	if respelled, differs := place.AsSpelled(); differs && l.has(place.Path) {
		place = respelled
	}
	return l.add(place)
}

// locateParts returns the places that the parts name, and each part's among them.
func (c *call) locateParts() ([]policy.Place, []plan.Target, error) {
	scope, targets := c.scope(), make([]plan.Target, len(c.Parts))
	var list placeList
	leaving := map[string]bool{} // the paths that the parts so far delete or move away
	for i, part := range c.Parts {
		t, name, err := c.locatePart(scope, part, &list, leaving)
		if err != nil {
			return nil, nil, command.PartError{Err: err, Index: i, Path: name}
		}
		targets[i] = t
	}
	return list.places, targets, nil
}

// locatePart adds a part's places to the list. With an error it returns the name at fault.
func (c *call) locatePart(
	scope policy.Scope, part command.Part, list *placeList, leaving map[string]bool,
) (t plan.Target, name string, err error) {
	name = cmp.Or(part.Source, part.Path)
	if err := c.checkPadded(scope, part.Padded); err != nil {
		return t, part.Padded, err
	}
	source, err := c.locate(scope, name)
	if err != nil {
		return t, name, err
	}
	addNew := func(place policy.Place) int {
		if leaving[place.Path] {
			return list.addSuccessor(place)
		}
		return list.add(place)
	}
	if part.Creates && part.Source == "" {
		t.Source = addNew(source)
	} else {
		t.Source = list.add(source)
	}
	leaving[source.Path] = leaving[source.Path] || part.Deletes
	if t.File = t.Source; part.Source != "" {
		place, err := c.locate(scope, part.Path)
		if err != nil {
			return t, part.Path, err
		}
		if leaving[place.Path] && changesFolderCase(list.places[t.Source], place) {
			return t, part.Path, folderCase(place)
		}
		t.File = addNew(place)
	}
	for _, paste := range part.Pastes {
		place, err := c.locate(scope, paste.Path)
		if err != nil {
			return t, paste.Path, err
		}
		t.Pastes = append(t.Pastes, list.add(place))
	}
	return t, "", nil
}

// locateEntry is locate for a path that the timeline names. That is a link itself, and not the file that it leads to.
func (c *call) locateEntry(scope policy.Scope, path string) (policy.Place, error) {
	if changes.IsUntitled(path) {
		return c.locate(scope, path)
	}
	place, err := c.rules.LocateEntry(scope, path)
	if err == nil && c.caller.Denies(place.Path) {
		return c.locate(scope, path) // it words the refusal
	}
	return place, err
}

// reachable returns the places of those paths that the caller may touch.
func (c *call) reachable(paths []string) []policy.Place {
	scope := c.scope()
	var list placeList
	for _, path := range paths {
		if place, err := c.locateEntry(scope, path); err == nil {
			list.add(place)
		}
	}
	return list.places
}

func pathsOf(places []policy.Place) []string {
	paths := make([]string, len(places))
	for i, place := range places {
		paths[i] = place.Path
	}
	return paths
}
