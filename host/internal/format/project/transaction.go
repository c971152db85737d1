package project

import (
	"database/sql"
	"errors"
	"os"

	"github.com/go-json-experiment/json"

	"github.com/postil/postil/host/internal/platform/rawjson"
)

// transaction runs statements until one fails, and keeps that error.
type transaction struct {
	tx       *sql.Tx
	prepared map[string]*sql.Stmt
	err      error
}

// transact runs do as one transaction, which is on the disk if there is no error.
func (p *Project) transact(do func(t *transaction)) error {
	if now, _ := os.Stat(p.path); !os.SameFile(now, p.file) {
		return errors.New("the project's file was moved or deleted, so nothing was saved: put it back, or start Postil again")
	}
	return transact(p.db, do)
}

func transact(db *sql.DB, do func(t *transaction)) error {
	tx, err := db.Begin()
	if err != nil {
		return explain(err)
	}
	t := &transaction{tx: tx, prepared: map[string]*sql.Stmt{}}
	do(t)
	if t.err != nil {
		_ = tx.Rollback() // After a full disk, SQLite has rolled back by itself.
		return explain(t.err)
	}
	return explain(tx.Commit())
}

func (t *transaction) fail(err error) {
	if t.err == nil {
		t.err = err
	}
}

// script runs several statements that take no arguments.
func (t *transaction) script(statements string) {
	_, err := t.tx.Exec(statements)
	t.fail(err)
}

// exec runs a statement, and returns the number of the row that it inserted, if any.
func (t *transaction) exec(query string, args ...any) int {
	if t.err == nil && t.prepared[query] == nil {
		t.prepared[query], t.err = t.tx.Prepare(query) //nolint:sqlclosecheck // The transaction closes it.
	}
	if t.err != nil {
		return 0
	}
	result, err := t.prepared[query].Exec(args...)
	if err != nil {
		t.fail(err)
		return 0
	}
	number, err := result.LastInsertId()
	t.fail(err)
	return int(number)
}

// each scans each row of a query into columns, and then calls row, which may be nil.
func (t *transaction) each(columns []any, row func(), query string, args ...any) {
	if t.err != nil {
		return
	}
	rows, err := t.tx.Query(query, args...)
	if err != nil {
		t.fail(err)
		return
	}
	defer rows.Close()
	for t.err == nil && rows.Next() {
		t.fail(rows.Scan(columns...))
		if t.err == nil && row != nil {
			row()
		}
	}
	t.fail(rows.Err())
}

func (t *transaction) encode(value any) string {
	encoded, err := json.Marshal(value, rawjson.Lenient(), json.Deterministic(true))
	t.fail(err)
	return string(encoded)
}

func (t *transaction) decode(encoded []byte, value any) {
	t.fail(json.Unmarshal(encoded, value, rawjson.Lenient()))
}
