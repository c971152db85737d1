package main

import (
	"os"
	"regexp"
	"runtime/debug"
	"strconv"
	"syscall"
	"time"
)

func peakMemory(state *os.ProcessState) int64 {
	return state.SysUsage().(*syscall.Rusage).Maxrss << 10
}

// ownUsage returns this process's CPU time, and its peak memory since forgetPeak.
func ownUsage() timing {
	var usage syscall.Rusage
	check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	peak := regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(must(os.ReadFile("/proc/self/status")))[1]
	return timing{cpu: time.Duration(usage.Utime.Nano() + usage.Stime.Nano()), memory: must(strconv.ParseInt(string(peak), 10, 64)) << 10}
}

// forgetPeak resets this process's peak memory, which a child would inherit as its own.
func forgetPeak() {
	debug.FreeOSMemory()
	check(os.WriteFile("/proc/self/clear_refs", []byte("5"), 0))
}
