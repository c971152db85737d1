package main

import "testing"

func TestAHeapThatTheUserHasTunedGetsNoBallast(t *testing.T) {
	for variable, value := range map[string]string{"GOGC": "200", "GOMEMLIMIT": "200MiB"} {
		t.Run(variable, func(t *testing.T) {
			t.Setenv(variable, value)
			if tuneHeap(nil, nil); ballast[0] != nil {
				t.Error("there is ballast")
			}
		})
	}
}
