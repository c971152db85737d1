package table

import (
	"fmt"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
)

func TestASheetIsReadUpToItsLastRow(t *testing.T) {
	book := excelize.NewFile()
	defer book.Close()
	if err := book.SetSheetCol("Sheet1", "A1", &[]string{"last", "past"}); err != nil {
		t.Fatal(err)
	}
	rows, err := book.Rows("Sheet1")
	if err != nil {
		t.Fatal(err)
	}
	s := sheet{in: &Workbook{}, rows: rows, line: excelize.TotalRows - 1}
	for _, want := range []string{"<nil>", "limit of 1048576"} {
		if _, err := s.next(); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("row %d: got %v, want %s", s.line, err, want)
		}
	}
}
