package main

import (
	"strings"
	"testing"

	"github.com/postil/postil/plugins/internal/try"
)

func TestConforms(t *testing.T) { try.Conform(t, plugin) }

func TestWorkedCase(t *testing.T) {
	rules := "\ufeffnew york\tCity\r\nNew York Times\tPaper\t0.8\r\n\r\nyork\r\nIL-2\r\n/\\d+ mg/\tDose\r\n"
	d := try.Document("The New York Times in NEW YORK: York takes 20 mg of il 2, Yorkshire none")
	spans, err := try.Make(t, "patterns", try.Settings{"rules": []byte(rules)}, plugin).Propose(d)
	try.Spans(t, err, d, spans, "New York Times=Paper 0.8", "NEW YORK=City 0", "York", "il 2", "20 mg=Dose 0")
}

func TestABadRuleIsRefusedWithItsLine(t *testing.T) {
	for _, rules := range []string{"a\n/(/", "a\nb\tB\t2"} {
		if _, err := plugin.With(try.Settings{"rules": []byte(rules)}); err == nil || !strings.Contains(err.Error(), "line 2") {
			t.Errorf("%q gave %v", rules, err)
		}
	}
}
