package authors

// This file tells which of a step's new files are its missing ones under another name.

import (
	"maps"
	"slices"
	"strings"
)

// mostComparedBytes bounds the search for files that were moved and edited at once.
const mostComparedBytes = 256 << 20

// pairMoves returns, for the index of each write that is a file's departure, that of its arrival. A new file is the one
// that it is known to be, else one with the same bytes, else the most alike, if half of it is.
func pairMoves(writes []write) map[int]int {
	byName, byBytes := map[string]int{}, map[string][]int{}
	var departures, arrivals []int
	for i, w := range writes {
		if w.before.Exists && !w.after.Exists {
			departures = append(departures, i)
			byName[w.path], byBytes[w.before.Bytes] = i, append(byBytes[w.before.Bytes], i)
		} else if !w.before.Exists && w.after.Exists {
			arrivals = append(arrivals, i)
		}
	}
	pairs := map[int]int{}
	isFree := func(departure int) bool {
		_, isTaken := pairs[departure]
		return !isTaken
	}
	budget := mostComparedBytes
	finders := []func(arrival write) (departure int, found bool){
		func(arrival write) (int, bool) {
			departure, found := byName[arrival.formerName]
			return departure, found && isFree(departure)
		},
		func(arrival write) (int, bool) {
			for _, departure := range byBytes[arrival.after.Bytes] {
				if isFree(departure) && arrival.after.Bytes != "" {
					return departure, true
				}
			}
			return 0, false
		},
		func(arrival write) (best int, found bool) {
			most := 0.5
			for _, departure := range departures {
				if !isFree(departure) || budget < 0 {
					continue
				}
				budget -= len(writes[departure].before.Bytes) + len(arrival.after.Bytes)
				if share := likeness(writes[departure].before.Bytes, arrival.after.Bytes); share >= most {
					best, found, most = departure, true, share
				}
			}
			return best, found
		},
	}
	for _, find := range finders {
		var unpaired []int
		for _, arrival := range arrivals {
			if departure, found := find(writes[arrival]); found {
				pairs[departure] = arrival
			} else {
				unpaired = append(unpaired, arrival)
			}
		}
		arrivals = unpaired
	}
	return pairs
}

// aimMoves tells the trail of each missing file which new one it seems to be.
func aimMoves(trails map[string]*trail) {
	var writes []write
	for _, path := range slices.Sorted(maps.Keys(trails)) {
		t := trails[path]
		writes = append(writes, write{t, t.state, t.found})
	}
	for departure, arrival := range pairMoves(writes) {
		writes[departure].movedTo = writes[arrival].trail
	}
}

// likeness returns the share of the longer of two texts that is lines of the other too.
func likeness(a, b string) float64 {
	longer := max(len(a), len(b))
	if longer == 0 || 2*min(len(a), len(b)) < longer {
		return 0
	}
	lines := map[string]int{}
	for line := range strings.Lines(a) {
		lines[line]++
	}
	shared := 0
	for line := range strings.Lines(b) {
		if lines[line] > 0 {
			lines[line]--
			shared += len(line)
		}
	}
	return float64(shared) / float64(longer)
}
