package postgres

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// Maintain runs a command that needs a table to itself. It reports false if others have kept the table for longer than patience.
func (p *Pool) Maintain(ctx context.Context, command string, patience time.Duration) (bool, error) {
	conn, err := p.DB.Conn(ctx)
	if err != nil {
		return false, err
	}
	defer conn.Close()
	if _, err = conn.ExecContext(ctx, fmt.Sprint("SET lock_timeout = ", max(1, patience.Milliseconds()))); err != nil {
		return false, err
	}
	_, err = conn.ExecContext(ctx, command)
	_, resetErr := conn.ExecContext(context.WithoutCancel(ctx), "RESET lock_timeout")
	if isBusy(err) {
		return false, resetErr
	}
	return err == nil, errors.Join(err, resetErr)
}
