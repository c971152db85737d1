// The unruly plugin misbehaves as its parameter "act" says. The linker flag
// -X main.kind=KIND picks its kind.
package main

import (
	"errors"
	"net"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/postil/postil/sdk"
)

var kind string

func init() {
	offer[sdk.Weighting]()
	offer[sdk.Tokenizer]()
	offer[sdk.Proposer]()
	offer[sdk.Features]()
	offer[sdk.Scorer]()
	offer[sdk.Decoder]()
	offer[sdk.Selector]()
}

func offer[S any]() {
	if sdk.KindOf[S]() != sdk.Kind(kind) {
		return
	}
	sdk.Register(sdk.Plugin[S]{
		Name: "unruly",
		Params: []sdk.Param{
			sdk.String("act", "", "what to do"), sdk.String("on", "", "a path, an address or a variable"),
		},
		New: func(v sdk.Values) (none S, _ error) {
			if v.String("act") == "refuse" {
				return none, errors.New("these parameters will not do")
			}
			return any(unruly{v.String("act"), v.String("on")}).(S), nil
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

// misbehave does what is the same for every kind.
func (u unruly) misbehave() (err error) {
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
		hoard[len(hoard)] = nil
	case "exit":
		os.Exit(0)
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
