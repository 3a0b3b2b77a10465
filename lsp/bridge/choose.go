package bridge

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"emend/edits"
)

// A destination is where a call runs: through the client or, without one, in this process. An
// editor without a client has the files' folder, and lends the call its settings.
type destination struct {
	editor *editor
	client *client
}

// choose picks the editor that has the files open, else the one whose folders hold them, else none.
func choose(ctx context.Context, editors []*editor, paths []string) (destination, error) {
	holders, neighbours := rank(editors, paths)
	if len(holders) > 0 {
		holder, err := chooseHolder(ctx, holders, paths)
		if err != nil {
			return destination{}, err
		}
		c, err := holder.connect(ctx, holderWait)
		if err != nil {
			return destination{}, holder.unreachable(err)
		}
		return destination{holder, c}, nil
	}
	for _, e := range neighbours {
		if e.isAway() && !e.address.removeIfDead() {
			return destination{editor: e}, nil
		}
		if c, err := e.probe(ctx); !errors.Is(err, errGone) {
			return destination{e, c}, nil
		}
	}
	return destination{}, nil
}

// rank returns the editors that have any of the paths open, and the others whose folders hold one.
// The first has the most open, then the closest folders, then is nearest to the user.
func rank(editors []*editor, paths []string) (holders, neighbours []*editor) {
	open, depth := map[*editor]int{}, map[*editor]int{}
	for _, e := range editors {
		for _, path := range paths {
			open[e] += min(e.open[path], 1)
			depth[e] += e.depth(path)
		}
		if open[e] > 0 {
			holders = append(holders, e)
		} else if depth[e] > 0 {
			neighbours = append(neighbours, e)
		}
	}
	order := func(a, b *editor) int { return cmp.Or(open[b]-open[a], depth[b]-depth[a], nearerToUser(a, b)) }
	slices.SortStableFunc(holders, order)
	slices.SortStableFunc(neighbours, order)
	return holders, neighbours
}

// chooseHolder prefers the one with unsaved changes. With a single holder nobody is asked.
func chooseHolder(ctx context.Context, holders []*editor, paths []string) (*editor, error) {
	if len(holders) == 1 {
		return holders[0], nil
	}
	unsaved, err := unsavedIn(ctx, holders, paths)
	if err != nil {
		return nil, err
	}
	chosen := 0
	for i, files := range unsaved {
		if len(files) == 0 || i == chosen {
			continue
		}
		if theirs := unsaved[chosen]; len(theirs) > 0 {
			return nil, edits.Fail(edits.Conflict, "two editors have unsaved changes: %s to %s, and %s to %s",
				holders[chosen], theirs[0], holders[i], files[0]).
				In(files[0]).Hint("Ask the user to save or discard the changes in one of them.")
		}
		chosen = i
	}
	return holders[chosen], nil
}
