package match

// This file indents each line of the result, by the kind of text that it starts in.

import (
	"slices"
	"strings"

	"emend/edits/lex"
)

func (w *writer) indentOf(j int, from sources) string {
	t := &w.new[j]
	stepOf := func(i int) []step {
		if i < 0 || w.old.tokens[i].within != t.within {
			return nil
		}
		if s, ok := w.stepAt(w.old, w.file, i); ok && (i == from.right || s.statement == t.statement) {
			return []step{s}
		}
		return nil
	}
	switch {
	case j == len(w.new)-1:
		return w.finalIndent()
	case t.within == lex.String:
		return t.gap.indent
	case !inCode(t) && t.within != lex.LineComment:
		return w.indentInLiteral(j, slices.Concat(stepOf(from.right), stepOf(from.left)))
	}
	line := step{theirs: t.gap.indent, item: w.Name == "yaml" && w.isItem(t), statement: t.statement}
	kept := slices.DeleteFunc(stepOf(from.right), func(s step) bool { return s.theirs != line.theirs })
	ours, ok := w.indent(line, kept, stepOf(from.left))
	if w.tabbed && len(kept) == 0 {
		ours, ok = w.recipeIndent(t, ours, ok)
	}
	line.ours, w.depthUnknown = ours, w.depthUnknown || !ok
	w.line, w.literal = line, nil
	return ours
}

// recipeIndent corrects the indentation of a new line in a Makefile, where only a tab starts a recipe.
func (w *writer) recipeIndent(t *token, ours string, ok bool) (string, bool) {
	switch {
	case t.gap.indent == "":
		w.conditional = among(t.text, "ifeq ifneq ifdef ifndef else define")
	case t.gap.indent[0] == '\t':
		return t.gap.indent, true
	case w.conditional && strings.HasPrefix(ours, "\t"):
		return "", false // under a conditional, spaces may be meant as spaces
	}
	return ours, ok
}

// finalIndent returns the white space that ends the new text, and indents the line after it.
func (w *writer) finalIndent() string {
	wanted, old, file := w.new[len(w.new)-1].gap, w.old.last().gap, w.file.last().gap
	switch {
	case old.opensLine && file.opensLine && old.indent == wanted.indent:
		return file.indent
	case old.opensLine && !file.opensLine && w.file.last().text != "":
		return w.line.ours // the rest of a line has become a line of its own
	case wanted.indent == "":
		return ""
	}
	return w.relativeTo(closest(slices.Concat(w.open, w.known), wanted.indent), wanted.indent)
}

// indentInLiteral indents a line of a comment, a docstring or a block of text. These move as a whole, so the line
// keeps its distance from the others, whose steps in the old text are given if it is next to them.
func (w *writer) indentInLiteral(j int, nearby []step) string {
	t := &w.new[j]
	if j > 0 && w.new[j-1].region != t.region {
		w.literal = nil
	}
	if w.literal == nil {
		w.literal = w.stepsOfLiteral(j)
	}
	alike := func(s step) bool { return s.theirs == t.gap.indent }
	if t.within == lex.TabIndented && !slices.ContainsFunc(nearby, alike) {
		return t.gap.indent
	}
	return shift(closest(slices.Concat(nearby, w.literal), t.gap.indent), t.gap.indent)
}

// stepsOfLiteral returns the steps that the literal around the new token at j is to follow.
func (w *writer) stepsOfLiteral(j int) []step {
	t := &w.new[j]
	for k := j; k < len(w.new) && (k == j || w.new[k-1].region == t.region); k++ {
		from := w.sources(k)
		for _, i := range []int{from.left, from.right} {
			if i < 0 || w.old.tokens[i].within != t.within || w.new[k].within != t.within && i == from.right {
				continue
			}
			if steps := w.literals[w.file.tokens[i].region]; len(steps) > 0 {
				return steps[:min(len(steps), mostSteps)]
			}
		}
	}
	base := closest(slices.Concat([]step{w.line}, w.open), t.gap.indent)
	if w.Name == "yaml" { // a scalar's first line is a level of its own
		return []step{{theirs: t.gap.indent, ours: w.relativeTo(base, t.gap.indent)}}
	}
	return []step{base}
}
