package history

// Each project has a budget of its own, and so have the texts that were only read. Thus neither another project nor
// any amount of reading can cost a project the steps that its undecided changes need.

import (
	"cmp"
	"maps"
	"os"
	"slices"
	"time"
)

const (
	projectBudget = 512 << 20
	// agentBudgets is how many budgets the agents' steps of a project may fill by themselves.
	agentBudgets = 4
	// recentPrompts is how many prompts back the texts of everyone's steps stay.
	recentPrompts = 20
)

// A step is an entry as a budget sees it.
type step struct {
	id, turn         string
	isPrompt, isUser bool   // git's steps count as the user's
	entry, backups   []item // a keep's entry is two files
	texts            []string
}

// versions returns the texts that a file of an entry names.
func (f File) versions() []string {
	versions := []string{f.Delta.Base, f.Saved, f.OnDisk}
	if f.Stored {
		versions = append(versions, f.Disk.Before, f.Disk.After)
	}
	return slices.DeleteFunc(versions, func(version string) bool { return version == "" })
}

// pruneToBudget reads the entries only if the whole history exceeds one budget.
func (s *Store) pruneToBudget(budget int64, transactions map[string][]item, texts []item, viewed, held []string) {
	began := time.Now()
	graph := s.newTextGraph(transactions, texts)
	var total int64
	for _, files := range transactions {
		total += costOf(files)
	}
	for _, cost := range graph.costs {
		total += cost
	}
	if total <= budget {
		return
	}
	named, needed := newAccount(graph), newAccount(graph)
	for _, steps := range s.stepsByProject(transactions) {
		for _, step := range steps {
			named.add(step.texts)
		}
		for _, step := range s.pruneProject(graph, steps, budget) {
			needed.add(step.texts)
		}
	}
	isViewed := map[string]bool{}
	for _, version := range viewed {
		isViewed[version] = true
	}
	// The newest of the texts that were only read fill their budget.
	read := newAccount(graph)
	slices.SortFunc(texts, func(a, b item) int { return b.time.Compare(a.time) })
	for _, text := range texts {
		isOnlyRead := !needed.has(text.name) && (isViewed[text.name] || !named.has(text.name))
		if !isOnlyRead {
			continue
		}
		read.add([]string{text.name})
		if read.cost > budget {
			read.remove([]string{text.name})
			break
		}
	}
	s.removeTexts(held, func(text item) bool {
		return !needed.has(text.name) && !read.has(text.name) && text.time.Before(began.Add(-grace))
	})
}

// stepsByProject returns each project's steps, the oldest first.
func (s *Store) stepsByProject(transactions map[string][]item) map[string][]step {
	projects := map[string][]step{}
	for _, id := range slices.Sorted(maps.Keys(transactions)) {
		entry, err := s.read(id)
		if err != nil {
			continue // it goes when it expires
		}
		next := step{
			id: id, turn: cmp.Or(entry.Turn, id), isPrompt: entry.Command == Prompt,
			isUser: entry.Author == ByUser || entry.Author == ByGit,
		}
		for _, file := range transactions[id] {
			if file.name == id {
				next.entry = append(next.entry, file)
			} else {
				next.backups = append(next.backups, file)
			}
		}
		for _, file := range entry.Files {
			next.texts = append(next.texts, file.versions()...)
		}
		projects[entry.Project] = append(projects[entry.Project], next)
	}
	return projects
}

// pruneProject removes the entries and backups that exceed a project's budget. It returns the steps whose texts stay.
func (s *Store) pruneProject(graph *textGraph, steps []step, budget int64) (staying []step) {
	all, agents := newAccount(graph), newAccount(graph)
	var prompts []string
	var newestTurn string // of those that wrote something
	for _, step := range steps {
		all.addStep(step)
		switch {
		case step.isPrompt:
			prompts = append(prompts, step.id)
		case !step.isUser && !IsKeep(step.id):
			agents.addStep(step)
			newestTurn = step.turn
		}
	}
	prompts = prompts[max(len(prompts)-recentPrompts, 0):]
	for _, step := range steps {
		isRecent := len(prompts) > 0 && step.id > prompts[0] || time.Since(TimeOf(step.id)) < grace
		switch {
		case step.isPrompt || IsKeep(step.id):
		case step.isUser && !isRecent && all.cost > budget:
			all.remove(step.texts)
			all.cost -= costOf(step.backups)
			removeAll(step.backups)
			continue
		case !step.isUser && step.turn != newestTurn && agents.cost > agentBudgets*budget:
			if s.replace(s.Path(entriesFolder, step.id), tombstone) == nil {
				agents.remove(step.texts)
				agents.cost -= costOf(step.entry) + costOf(step.backups)
				removeAll(step.backups)
				continue
			}
		}
		staying = append(staying, step)
	}
	return staying
}

func costOf(files []item) (cost int64) {
	for _, file := range files {
		cost += file.cost()
	}
	return cost
}

func removeAll(files []item) {
	for _, file := range files {
		_ = os.Remove(file.path)
	}
}

// A textGraph knows what each stored text costs, and which other one it starts from.
type textGraph struct {
	store *Store
	costs map[string]int64
	bases map[string]string // as far as they have been read
}

func (s *Store) newTextGraph(transactions map[string][]item, texts []item) *textGraph {
	// A text with the size and the time stamp of a backup is a second name of it, and takes no more room.
	type stamp struct{ size, time int64 }
	isBackup := map[stamp]bool{}
	for id, files := range transactions {
		for _, file := range files {
			if file.name != id {
				isBackup[stamp{file.size, file.time.UnixNano()}] = true
			}
		}
	}
	graph := &textGraph{store: s, costs: map[string]int64{}, bases: map[string]string{}}
	for _, text := range texts {
		if !isBackup[stamp{text.size, text.time.UnixNano()}] {
			graph.costs[text.name] = text.cost()
		}
	}
	return graph
}

func (g *textGraph) baseOf(version string) string {
	base, known := g.bases[version]
	if !known {
		base = g.store.baseOf(version)
		g.bases[version] = base
	}
	return base
}

// An account adds up what some steps cost. It counts references, so that each text is charged once, with those that
// it starts from.
type account struct {
	graph      *textGraph
	references map[string]int
	cost       int64
}

func newAccount(graph *textGraph) *account {
	return &account{graph: graph, references: map[string]int{}}
}

func (a *account) has(version string) bool { return a.references[version] > 0 }

func (a *account) addStep(s step) {
	a.add(s.texts)
	a.cost += costOf(s.entry) + costOf(s.backups)
}

func (a *account) add(versions []string) {
	for _, version := range versions {
		for ; isVersion(version); version = a.graph.baseOf(version) {
			a.references[version]++
			if a.references[version] > 1 {
				break
			}
			a.cost += a.graph.costs[version]
		}
	}
}

func (a *account) remove(versions []string) {
	for _, version := range versions {
		for ; isVersion(version); version = a.graph.baseOf(version) {
			a.references[version]--
			if a.references[version] > 0 {
				break
			}
			a.cost -= a.graph.costs[version]
		}
	}
}
