package main

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/postil/postil/host"
	"github.com/postil/postil/host/internal/nlp/encoder/encodertest"
	"github.com/postil/postil/host/internal/nlp/encoder/hub/hubtest"
)

const clusterExperiment = `
[experiment]
slurm = { time = "5", memory = "300M", max_array = 4 }
[[experiment.data]]
name = "it's \"the\" $(data)"
inputs = { source = "examples/transfer/source.jsonl", target = "examples/transfer/target.jsonl" }
[[experiment.system]]
name = "published; touch injected"
config = "configs/paper-baseline.toml"
set = { pruner = "threshold", weighting = "ratio" }
sweep.weighting.params.wf = [0.5, 2.0]
[[experiment.system]]
name = "default"
set = { encoder.use = "someone/tiny" }
`

// TestSlurm needs the cluster that .ci/slurm starts, or any other that SLURM_CONF names.
func TestSlurm(t *testing.T) {
	sbatch, err := exec.LookPath("sbatch")
	if err != nil || os.Getenv("SLURM_CONF") == "" {
		t.Skip("no Slurm: see .ci/slurm")
	}
	for shards, jobs := range map[int]int{1: 3, 2: 9} {
		t.Run(fmt.Sprint(shards, " shards"), func(t *testing.T) {
			c := cluster{t, filepath.Join(t.TempDir(), `a 'b' "c" $d %j`)}
			if err := host.Init(t.Context(), c.dir); err != nil {
				t.Fatal(err)
			}
			server := hubtest.New(t, "someone/tiny", os.DirFS(encodertest.Folder(t)))
			t.Setenv("HF_ENDPOINT", server.URL)
			t.Setenv("HF_HUB_OFFLINE", "")
			// Jobs are held until the test lets them go, so that one can be killed in time. They
			// cannot reach the hub, and share no vectors with the local run.
			c.write("sbatch", "#!/bin/sh\nHF_HUB_OFFLINE=1 XDG_CACHE_HOME=$XDG_CACHE_HOME/node exec "+sbatch+" --hold \"$@\"\n")
			t.Setenv("PATH", c.dir+string(os.PathListSeparator)+os.Getenv("PATH"))
			c.write("e.toml", clusterExperiment)
			run := []string{"postil", "run", "e.toml", "--set", fmt.Sprint("experiment.slurm.shards=", shards), "--json", "-o"}
			submit := func(submitted, queued int) host.Submission {
				t.Helper()
				var s host.Submission
				if err := json.Unmarshal([]byte(c.run(append(run, "cluster", "--slurm")...)), &s); err != nil || s.Submitted != submitted || s.Queued != queued {
					t.Fatalf("got %+v and %v, want %d submitted and %d queued", s, err, submitted, queued)
				}
				return s
			}

			merge := submit(jobs, 0).Merge
			name := "--name=" + c.run("squeue", "--noheader", "--format=%j", "--job="+merge)
			t.Cleanup(func() { _ = exec.Command("scancel", name).Run() })
			submit(0, jobs)
			if asked := c.run("squeue", "--noheader", "--format=%l %m", "--job="+merge); asked != "5:00 300M" {
				t.Errorf("the job asks for %q", asked)
			}
			queue := strings.Fields(c.run("squeue", "--noheader", "--array", "--format=%i", "--sort=i", name))
			c.run("scancel", queue[len(queue)-2])
			c.drain(name)
			log, _ := os.ReadFile(filepath.Join(c.dir, "cluster", "slurm", "merge-"+merge+"_0.log"))
			if !strings.Contains(string(log), "1 job did not finish") {
				t.Errorf("the merge job logged %q", log)
			}

			submit(1, 0)
			c.drain(name)
			want := c.run(append(run, "local")...)
			if got := c.run(append(run, "cluster", "--slurm")...); got != want {
				t.Errorf("the cluster's results are\n%s\nand the local ones\n%s", got, want)
			}
			local, remote := c.read("local"), c.read("cluster")
			for name := range remote {
				if !strings.HasPrefix(name, "slurm/") && local[name] != remote[name] {
					t.Errorf("%s differs from the local run's", name)
				}
				delete(local, name)
			}
			for name := range local {
				t.Errorf("the cluster did not write %s", name)
			}
		})
	}
}

type cluster struct {
	*testing.T
	dir string
}

func (c cluster) run(command ...string) string {
	c.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(c.Context(), command[0], command[1:]...)
	cmd.Dir, cmd.Stderr = c.dir, &stderr
	output, err := cmd.Output()
	if err != nil {
		c.Fatalf("%s: %v\n%s", cmd, err, &stderr)
	}
	return strings.TrimSpace(string(output))
}

func (c cluster) write(name, content string) {
	if err := os.WriteFile(filepath.Join(c.dir, name), []byte(content), 0o755); err != nil {
		c.Fatal(err)
	}
}

func (c cluster) read(folder string) map[string]string {
	contents, tree := map[string]string{}, os.DirFS(filepath.Join(c.dir, folder))
	if err := fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(tree, name)
		contents[name] = string(data)
		return err
	}); err != nil {
		c.Fatal(err)
	}
	return contents
}

// drain lets the jobs of a name go, and waits until they have ended.
func (c cluster) drain(name string) {
	queued := func() []string { return strings.Fields(c.run("squeue", "--noheader", "--format=%F", name)) }
	c.run("scontrol", "release", strings.Join(queued(), ","))
	for deadline := time.Now().Add(3 * time.Minute); len(queued()) > 0; time.Sleep(time.Second / 2) {
		if time.Now().After(deadline) {
			c.Fatalf("jobs are stuck:\n%s", c.run("squeue", name))
		}
	}
}
