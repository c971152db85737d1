package main

import (
	"bufio"
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	json "github.com/go-json-experiment/json/v1"
)

func init() {
	// The copies of the target make loading the model a small part of annotate's time.
	suites["serve"] = func(l *lab) { l.serveBeside("disease", "none", 10) }
	suites["serve-encoder"] = func(l *lab) { l.serveBeside("science", *serveEncoder, 1) }
}

const loadClients = 64

var (
	loadTime     = flag.Duration("serve-time", time.Minute, "how long the serve suites load the server")
	serveEncoder = flag.String("serve-encoder", "auto", "the encoder of the suite serve-encoder")
)

// serveBeside loads a server of its own on loopback, and compares it with annotate on the same documents.
func (l *lab) serveBeside(pair, encoder string, copies int) {
	source, documents := l.pair(pair)
	model := l.generated(pair+"-"+filepath.Base(encoder)+".model", func(path string) {
		must(execute(l.postil, "train", source, "--encoder", encoder, "-o", path))
	})
	var bodies [][]byte
	for _, document := range readAll(documents) {
		bodies = append(bodies, must(json.Marshal(map[string]string{"text": document.Text})))
	}
	target := l.scratch("serve.jsonl")
	check(os.WriteFile(target, bytes.Join(slices.Repeat(bodies, copies), []byte("\n")), 0o666))
	annotate := l.command("annotate", model, target, "--force", "-o", l.scratch("served.jsonl"))

	server, address := startServer(l.postil, model)
	var memory []string
	latencies, elapsed, err := load(address, bodies, func() { memory = append(memory, residentMemory(server.Process.Pid)) })
	stopServer(server)
	check(err)

	// Both rows are scaled to the documents that annotate was given.
	share := float64(copies*len(bodies)) / float64(len(latencies))
	state := server.ProcessState
	served := timing{time.Duration(share * float64(elapsed)), time.Duration(share * float64(state.UserTime()+state.SystemTime())), peakMemory(state)}
	slices.Sort(latencies)
	percentile := func(p int) time.Duration { return latencies[len(latencies)*p/100].Round(100 * time.Microsecond) }
	l.report(fmt.Sprintf("%s, encoder %s, %d documents", pair, encoder, copies*len(bodies)), "command", annotate, "", timing{})
	l.report(fmt.Sprintf("the same at the rate of %d clients: %d requests, no error, p50 %v, p99 %v, resident %q",
		loadClients, len(latencies), percentile(50), percentile(99), memory), "server", served, "annotate", annotate)
}

// startServer returns a running server, and the address on loopback that it chose.
func startServer(postil string, args ...string) (*exec.Cmd, string) {
	server := exec.Command(postil, append([]string{"serve", "--listen", "127.0.0.1:0"}, args...)...)
	server.Env = append(os.Environ(), "POSTIL_TOKEN=")
	log := bufio.NewScanner(must(server.StderrPipe()))
	check(server.Start())
	for log.Scan() {
		if address := regexp.MustCompile(`127\.0\.0\.1:\d+`).FindString(log.Text()); address != "" {
			go func() { // A log that nobody reads would stop the server.
				for log.Scan() {
				}
			}()
			return server, address
		}
	}
	check(fmt.Errorf("the server did not start: %w", server.Wait()))
	return nil, ""
}

func stopServer(server *exec.Cmd) {
	check(errors.Join(server.Process.Signal(os.Interrupt), server.Wait()))
}

// load posts the bodies in turn for loadTime, and calls sample after each quarter of it.
func load(address string, bodies [][]byte, sample func()) (latencies []time.Duration, elapsed time.Duration, err error) {
	var requests [][]byte
	for _, body := range bodies {
		requests = append(requests, fmt.Appendf(nil, "POST /annotate HTTP/1.1\r\nHost: %s\r\nContent-Length: %d\r\n\r\n%s", address, len(body), body))
	}
	var (
		next     atomic.Int64
		clients  sync.WaitGroup
		measured = make([][]time.Duration, loadClients)
		failures = make([]error, loadClients)
		start    = time.Now()
	)
	for i := range loadClients {
		clients.Go(func() {
			const answerBytes = 64 << 10
			connection := must(net.Dial("tcp", address))
			defer connection.Close()
			answers := bufio.NewReaderSize(connection, answerBytes)
			for sent := time.Now(); sent.Sub(start) < *loadTime && failures[i] == nil; sent = time.Now() {
				failures[i] = post(connection, answers, requests[int(next.Add(1))%len(requests)])
				measured[i] = append(measured[i], time.Since(sent))
			}
		})
	}
	for range 4 {
		time.Sleep(*loadTime / 4)
		sample()
	}
	clients.Wait()
	return slices.Concat(measured...), time.Since(start), errors.Join(failures...)
}

// post sends a whole request on an open connection. An http.Client would take more of the cores from the server.
func post(connection net.Conn, answers *bufio.Reader, request []byte) error {
	if _, err := connection.Write(request); err != nil {
		return err
	}
	response, err := http.ReadResponse(answers, nil)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return errors.New(response.Status)
	}
	_, err = io.Copy(io.Discard, response.Body)
	return err
}

// residentMemory returns a running process's memory, or "" where there is no /proc.
func residentMemory(pid int) string {
	var size, pages int64
	statm, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/statm")
	_, _ = fmt.Sscan(string(statm), &size, &pages)
	return mebibytes(pages * int64(os.Getpagesize()))
}
