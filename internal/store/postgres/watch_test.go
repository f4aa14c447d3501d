package postgres

import (
	"net"
	"testing"
	"time"
)

func TestASlowAnswerIsWaitedForWhileTheServerIsThere(t *testing.T) {
	client, server := net.Pipe()
	asked := 0
	w := &watched{Conn: client, patience: time.Millisecond, serverAnswers: func() bool {
		if asked++; asked == 3 {
			_, _ = server.Write([]byte{7}) // the read tells of a failure
		}
		return true
	}}
	if n, err := w.Read(make([]byte, 1)); n != 1 || err != nil {
		t.Errorf("read %d bytes: %v", n, err)
	}
}
