// The unruly plugin is a weighting that misbehaves as its parameter "act" says.
package main

import (
	"errors"
	"math"
	"net"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/postil/postil/sdk"
)

func init() {
	sdk.Register(sdk.Plugin[sdk.Weighting]{
		Name: "unruly",
		Params: []sdk.Param{
			sdk.String("act", "", "what to do"), sdk.String("on", "", "a path, an address or a variable"),
		},
		New: func(v sdk.Values) (sdk.Weighting, error) {
			if v.String("act") == "refuse" {
				return nil, errors.New("these parameters will not do")
			}
			return unruly{v.String("act"), v.String("on")}, nil
		},
	})
}

func main() {}

type unruly struct{ act, on string }

var hoard [][]byte

func branch(depth int) int {
	if depth == 0 {
		return 1
	}
	return branch(depth-1) + branch(depth-1)
}

func (u unruly) Weigh(_ sdk.Vocabulary, weights []float32) (err error) {
	for i := range weights {
		weights[i] = 1
	}
	switch u.act {
	case "loop":
		for {
		}
	case "branch":
		branch(100)
	case "recurse":
		branch(-1)
	case "sleep":
		for {
			time.Sleep(time.Hour)
		}
	case "hoard":
		for {
			hoard = append(hoard, make([]byte, 8<<20))
		}
	case "flood":
		for {
			os.Stdout.WriteString(strings.Repeat("flood ", 20) + "\n")
		}
	case "panic":
		panic("the moon is in the wrong phase")
	case "overrun":
		weights[len(weights)] = 1
	case "exit":
		os.Exit(0)
	case "nan":
		weights[2] = float32(math.NaN())
	case "negative":
		weights[2] = -1
	case "huge":
		weights[2] = 3e38
	case "read":
		_, err = os.ReadFile(u.on)
	case "write":
		err = os.WriteFile(u.on, nil, 0o666)
	case "dial":
		_, err = net.Dial("tcp", u.on)
	case "look":
		err = errors.New("variable " + strconv.Quote(os.Getenv(u.on)) + ", year " + strconv.Itoa(time.Now().Year()))
	}
	return err
}
