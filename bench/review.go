package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/postil/postil/host"
)

func init() {
	for _, pair := range []string{"entities", "aspects", "science", "contracts"} {
		suites["review-"+pair] = func(l *lab) { l.learningCurves(pair) }
	}
}

// The reviewer checks reviewRounds times roundSize documents, and waits for the model after each round.
const reviewRounds, roundSize = 4, 5

// simulation is the review of one target, from a source or from nothing.
type simulation struct {
	*lab
	source, target string
	gold           map[string]host.Document
	bySentence     bool
}

func (l *lab) newSimulation(pair string) simulation {
	s := simulation{lab: l, gold: map[string]host.Document{}, bySentence: pair == "contracts"}
	s.source, s.target = l.pair(pair)
	for document, err := range host.ReadCorpus(s.target, host.Format{}) {
		check(err)
		s.gold[document.ID] = document
	}
	return s
}

// learningCurves compares the queue's order with -runs random ones, and plots both.
func (l *lab) learningCurves(pair string) {
	l.begin("pair", "start", "F1 after 0, 5, 10, 15 and 20 documents", "the last update", "fresh transfer", "random order, at equal words", "mean gain over random", "actions", "by hand", "missed: estimated, and by the gold")
	s := l.newSimulation(pair)
	curves := map[string][]float64{}
	for _, start := range []string{"source", "nothing"} {
		if start == "nothing" {
			s.source = ""
		}
		r := l.startReview(s.source, s.target, *reviewEncoder)
		queue, updated, words, byHand := s.followQueue(r)
		missed := fmt.Sprint(fetch[struct{ Missed int }](r, "progress").Missed, ", ", s.countMissed(r))
		fresh := s.freshTransfer(r)
		r.stop()
		random, gain := make([]float64, len(queue)), 0.0
		for seed := range l.runs {
			for i, f1 := range s.followChance(uint64(seed), words) {
				random[i+1] += f1 / float64(l.runs)
				gain += (queue[i+1] - f1) / float64(l.runs*reviewRounds)
			}
		}
		random[0] = queue[0]
		curves["queue, from "+start], curves["random, from "+start] = queue, random
		cells := []string{pair, start, decimals(queue), decimals(updated), decimals([]float64{fresh}), decimals(random), fmt.Sprintf("%+.3f", gain), fmt.Sprint(r.actions), fmt.Sprint(byHand), missed}
		fmt.Fprintln(os.Stderr, strings.Join(cells, " | "))
		l.results.AppendRow(row(cells))
	}
	plotCurves(l.scratch("review-"+pair+".svg"), pair, curves)
}

func decimals(values []float64) string { return strings.Trim(fmt.Sprintf("%.3f", values), "[]") }

// followQueue returns F1 before and after each round, that of the last round's update if there was one,
// the words read by the end of each round, and the actions that marking by hand would take.
func (s simulation) followQueue(r *reviewer) (f1, updated []float64, words []int, byHand int) {
	f1, read := []float64{s.measure(r)}, 0
	for round := range reviewRounds {
		var a action
		for _, d := range r.unchecked()[:roundSize] {
			r.correct(&a, d.Number, s.gold[d.ID])
			read += d.Words
			byHand += len(s.gold[d.ID].Spans) + 1
		}
		r.send(a)
		if round == reviewRounds-1 {
			updated = s.measureUpdate(r)
		}
		f1, words = append(f1, s.measure(r)), append(words, read)
	}
	return f1, updated, words, byHand
}

// followChance checks documents in a random order, and returns F1 where the words read are nearest to each of the given numbers.
func (s simulation) followChance(seed uint64, words []int) (f1 []float64) {
	r := s.startReview(s.source, s.target, *reviewEncoder)
	defer r.stop()
	r.settle()
	order, read := r.unchecked(), 0
	slices.SortFunc(order, func(a, b listedDocument) int { return a.Number - b.Number })
	rand.New(rand.NewPCG(seed, 0)).Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
	for _, budget := range words {
		var a action
		for ; len(order) > 0 && read+order[0].Words/2 <= budget; order = order[1:] {
			r.correct(&a, order[0].Number, s.gold[order[0].ID])
			read += order[0].Words
		}
		r.send(a)
		f1 = append(f1, s.measure(r))
	}
	return f1
}

// measure returns F1 of the page's suggestions on the unchecked documents.
func (s simulation) measure(r *reviewer) float64 {
	r.settle()
	return s.uncheckedF1(r.export())
}

// measureUpdate returns that F1 before the full fit has ended, or nothing if no update came before that.
func (s simulation) measureUpdate(r *reviewer) []float64 {
	before := r.await(reviewState.suggested)
	path := r.export()
	if !before.Learning.Provisional || fetch[reviewState](r, "state").Model != before.Model {
		return nil
	}
	return []float64{s.uncheckedF1(path)}
}

// countMissed returns how many gold spans of the unchecked documents are not suggested.
func (s simulation) countMissed(r *reviewer) (missed int) {
	for _, d := range r.unchecked() {
		shown := fetch[shownDocument](r, fmt.Sprint("documents/", d.Number))
		for _, span := range s.gold[d.ID].Spans {
			if !slices.Contains(shown.Suggestions, annotation{span.Start, span.End, span.Label}) {
				missed++
			}
		}
	}
	return missed
}

// freshTransfer returns that F1 for a new run of transfer on the checked documents.
func (s simulation) freshTransfer(r *reviewer) float64 {
	reviewed, out := r.project+".checked.jsonl", r.project+".fresh.jsonl"
	check(os.WriteFile(reviewed, r.request(http.MethodGet, "export?format=jsonl&only=checked", nil), 0o666))
	source := s.source
	if source == "" {
		source = r.project + ".empty.jsonl"
		check(os.WriteFile(source, nil, 0o666))
	}
	must(execute(s.postil, "transfer", source, s.target, "--fresh", "--reviewed", reviewed, "--encoder", *reviewEncoder, "-o", out))
	return s.uncheckedF1(out)
}

// uncheckedF1 also leaves out a document that has the text of a checked one.
func (s simulation) uncheckedF1(path string) float64 {
	documents, checked := readAll(path), map[string]bool{}
	for _, document := range documents {
		checked[document.Text] = checked[document.Text] || document.Checked
	}
	var gold, predicted []host.Document
	for _, document := range documents {
		if !checked[document.Text] {
			gold, predicted = append(gold, s.gold[document.ID]), append(predicted, document)
		}
	}
	e := must(host.Evaluate(context.Background(), host.Documents(gold...), host.Documents(predicted...), host.EvaluateOptions{}))
	if s.bySentence {
		return e.Sentence.F1
	}
	return e.Exact.F1
}

// plotCurves draws F1, from 0 to 1, against the documents checked. Random orders are dashed.
func plotCurves(path, title string, curves map[string][]float64) {
	const left, top, step, height = 40, 30, 70, 200
	svg := fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 480 270" font-family="sans-serif" font-size="11">
<rect width="480" height="270" fill="white"/><text x="%d" y="16">%s: F1 on the unchecked documents, by the number checked</text>`, left, title)
	for i := range 6 {
		y := top + height - i*height/5
		svg = fmt.Appendf(svg, "\n"+`<path d="M%d %dh%d" stroke="#ddd"/><text x="15" y="%d">%.1f</text>`, left, y, reviewRounds*step, y+4, float64(i)/5)
	}
	for i := range reviewRounds + 1 {
		svg = fmt.Appendf(svg, "\n"+`<text x="%d" y="%d" text-anchor="middle">%d</text>`, left+i*step, top+height+16, i*roundSize)
	}
	for i, name := range []string{"queue, from source", "random, from source", "queue, from nothing", "random, from nothing"} {
		style := fmt.Sprintf(`fill="none" stroke-width="2" stroke="%s" stroke-dasharray="%s"`, []string{"#0072b2", "#d55e00"}[i/2], []string{"none", "4"}[i%2])
		svg = fmt.Appendf(svg, "\n"+`<path %s d="M330 %dh20"/><text x="355" y="%d">%s</text><polyline %[1]s points="`, style, top+18*i, top+18*i+4, name)
		for j, f1 := range curves[name] {
			svg = fmt.Appendf(svg, "%d,%.1f ", left+j*step, top+height*(1-f1))
		}
		svg = append(svg, `"/>`...)
	}
	check(os.WriteFile(path, append(svg, "\n</svg>\n"...), 0o666))
}
