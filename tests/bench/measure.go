package main

import (
	"context"
	"log"
	"math"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// sample is the cost of a run: times in milliseconds, peak memory in MB. All are infinite if it ran out of time, or llc crashed.
type sample struct {
	cpu, wall, memory float64
	pass              float64 // the pass's own line under -time-passes
}

// patience bounds one run.
const patience = 20 * time.Second

// A command that takes under short milliseconds runs shortTurns times as often.
const short, shortTurns = 500, 5

// measure runs the commands in turn, several times over, and returns each one's medians.
func measure(commands ...[]string) []sample {
	samples := make([][]sample, len(commands))
	for turn := range *runs * shortTurns {
		for k, command := range commands {
			if turn == 0 || samples[k][0].wall < short || turn%shortTurns == 0 && !math.IsInf(samples[k][0].wall, 1) {
				samples[k] = append(samples[k], runOnce(command))
			}
		}
	}
	medians := make([]sample, len(commands))
	for k, all := range samples {
		median := func(field func(sample) float64) float64 {
			var values []float64
			for _, s := range all {
				values = append(values, field(s))
			}
			slices.Sort(values)
			return values[len(values)/2]
		}
		medians[k] = sample{
			median(func(s sample) float64 { return s.cpu }), median(func(s sample) float64 { return s.wall }),
			median(func(s sample) float64 { return s.memory }), median(func(s sample) float64 { return s.pass }),
		}
	}
	return medians
}

// passLine matches the wall time of a measured pass in what rewrite and llc print for -time-passes.
var passLine = regexp.MustCompile(`(?m)([\d.]+) (?:\( *[\d.]+%\) +(?:\d+ +)?(?:GCN DPP Combine|SI Lower i1 Copies|Post RA hazard recognizer)|s in .*)$`)

func runOnce(command []string) sample {
	if command[0] == "none" {
		return sample{math.NaN(), math.NaN(), math.NaN(), math.NaN()}
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Stderr = &stderr
	start := time.Now()
	err := cmd.Run()
	wall := time.Since(start)
	if err != nil {
		if command[0] == rewrite && ctx.Err() == nil {
			log.Fatalf("%s: %v\n%s", strings.Join(command, " "), err, &stderr)
		}
		return sample{math.Inf(1), math.Inf(1), math.Inf(1), math.Inf(1)}
	}
	s := sample{
		cpu:    1000 * (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds(),
		wall:   1000 * wall.Seconds(),
		memory: float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024,
	}
	for _, line := range passLine.FindAllStringSubmatch(stderr.String(), -1) {
		s.pass += 1000 * must(strconv.ParseFloat(line[1], 64))
	}
	return s
}
