package transfer

import (
	"os"
	"testing"

	"github.com/postil/postil/host/internal/platform/files/filestest"
)

func TestMain(m *testing.M) { os.Exit(filestest.Run(m.Run)) }
