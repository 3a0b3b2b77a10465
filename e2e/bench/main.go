// Command bench times every command through every interface, beside the peers, and prints the
// tables of docs/performance.md. It checks each result.
package main

import (
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"time"

	"emend/e2e/harness"
)

// A bench is one run. Any error ends it, through must.
type bench struct {
	*harness.Workspace
	random *rand.Rand
	only   *regexp.Regexp
}

func main() {
	only := flag.String("only", "", `run the rows whose "table/row" matches this`)
	seed := flag.Uint64("seed", 1, "of the inputs")
	flag.Parse()
	for _, table := range []func(*bench){
		(*bench).peers,
		(*bench).commands,
		(*bench).changes,
		(*bench).longHistory,
		(*bench).hooks,
		(*bench).diffs,
		(*bench).characters,
		(*bench).growth,
		(*bench).costs,
		(*bench).plugin,
		(*bench).neovim,
	} {
		b := &bench{must(harness.NewWorkspace(must(harness.PlainBinary()))), rand.New(rand.NewPCG(*seed, 0)),
			regexp.MustCompile(*only)}
		func() {
			defer func() { check(b.Close()) }()
			table(b)
		}()
	}
}

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func must[V any](value V, err error) V {
	check(err)
	return value
}

// table returns a function that prints a row, if it is wanted, under the headings.
func (b *bench) table(name string, headings ...string) func(row string, cells func() []string) {
	started := false
	return func(row string, cells func() []string) {
		if !b.only.MatchString(name + "/" + row) {
			return
		}
		if !started {
			fmt.Printf("\n| %s | %s |\n| --- %s|\n", name, strings.Join(headings, " | "),
				strings.Repeat("| ---: ", len(headings)))
		}
		started = true
		fmt.Printf("| %s | %s |\n", row, strings.Join(cells(), " | "))
	}
}

// median repeats a measurement up to 31 times: for two seconds, but at least three times.
func median(measure func() time.Duration) time.Duration {
	var times []time.Duration
	for start := time.Now(); len(times) < 3 || len(times) < 31 && time.Since(start) < 2*time.Second; {
		times = append(times, measure())
	}
	return middle(times)
}

func middle(times []time.Duration) time.Duration {
	slices.Sort(times)
	return times[len(times)/2]
}

func timed(action func()) time.Duration {
	start := time.Now()
	action()
	return time.Since(start)
}

func ms(elapsed time.Duration) string {
	value := elapsed.Seconds() * 1000
	switch {
	case value < 1:
		return fmt.Sprintf("%.2f", value)
	case value < 10:
		return fmt.Sprintf("%.1f", value)
	}
	return fmt.Sprintf("%.0f", value)
}

func ratio[N time.Duration | int](a, b N) string { return fmt.Sprintf("%.1f×", float64(a)/float64(b)) }
