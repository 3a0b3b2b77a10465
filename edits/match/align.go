package match

// This file lines up two passages that differ only in optional tokens.

import (
	"math"
	"slices"

	"emend/edits/lex"
)

func isQuote(token string) bool { return oneOf(token, `"'`) }

func sameKey(a, b *token) bool { return a.key == b.key || isQuote(a.key) && isQuote(b.key) }

// A side is one of the two passages that are being aligned.
type side struct {
	tokens   []token
	next     int
	unpaired []bool
	needed   []bool // it closes a parenthesis that has a partner
	closers  []int  // for each opening parenthesis, its partner in the passage, or 0
	reach    []int  // and how many words there are up to that partner
}

func newSide(p passage) *side {
	n := len(p.tokens)
	s := &side{
		tokens: p.tokens, unpaired: make([]bool, n), needed: make([]bool, n),
		closers: make([]int, n), reach: make([]int, n),
	}
	var open []int
	words := 0
	for i := range n - 1 {
		switch t := &p.tokens[i]; {
		case t.isCode("("):
			open, s.reach[i] = append(open, i), math.MaxInt
		case t.isCode(")") && len(open) > 0:
			opener := open[len(open)-1]
			open, s.closers[opener], s.reach[opener] = open[:len(open)-1], i, words
		case isWord(t.key) && t.key != "0":
			words++
		}
	}
	return s
}

func (s *side) done() bool { return s.next == len(s.tokens)-1 }

func (s *side) token() *token { return &s.tokens[s.next] }

func (s *side) pair() {
	if closer := s.closers[s.next]; closer > 0 {
		s.needed[closer] = true
	}
	s.next++
}

// skip leaves the next token unpaired, if it is optional. A closing parenthesis goes only with its opening one.
func (s *side) skip() bool {
	if s.done() || !s.token().optional || s.needed[s.next] {
		return false
	}
	if closer := s.closers[s.next]; closer > 0 {
		s.unpaired[closer] = true
	}
	s.unpaired[s.next] = true
	s.next++
	return true
}

// align returns which tokens of each passage have no partner in the other, and false if any of those is needed.
func align(theirs, ours passage) (onlyTheirs, onlyOurs []bool, ok bool) {
	a, b := newSide(theirs), newSide(ours)
	for !a.done() || !b.done() {
		equal := !a.done() && !b.done() && sameKey(a.token(), b.token())
		switch {
		case a.unpaired[a.next]:
			a.next++
		case b.unpaired[b.next]:
			b.next++
		case equal && a.reach[a.next] > b.reach[b.next] && a.skip():
		case equal && a.reach[a.next] < b.reach[b.next] && b.skip():
		case equal:
			a.pair()
			b.pair()
		case !a.skip() && !b.skip():
			return nil, nil, false
		}
	}
	return a.unpaired, b.unpaired, true
}

// absorb returns a passage in which the chosen tokens have become part of the gaps, and each token's new index.
func (p passage) absorb(chosen []bool) (_ passage, indexes []int) {
	indexes = make([]int, len(p.tokens))
	if !slices.Contains(chosen, true) {
		for i := range indexes {
			indexes[i] = i
		}
		return p, indexes
	}
	result := passage{p.previous, make([]token, 0, len(p.tokens))}
	var held token
	for i, t := range p.tokens {
		if i > 0 && chosen[i-1] {
			t.gap = held.gap.absorb(held.text, t.gap)
			t.ends, t.mayEnd = t.ends || held.ends, t.mayEnd || held.mayEnd
			t.statement = t.statement || held.statement
			if held.list != (list{}) {
				t.list = held.list
			}
		}
		if indexes[i] = len(result.tokens); chosen[i] {
			held, indexes[i] = t, -1
		} else {
			result.tokens = append(result.tokens, t)
		}
	}
	return result, indexes
}

// unclosed returns how many more brackets a passage opens than it closes.
func (p passage) unclosed() (count int) {
	for _, t := range p.tokens[:len(p.tokens)-1] {
		if t.kind == lex.Code {
			count += unclosedBrackets(t.text)
		}
	}
	return count
}
