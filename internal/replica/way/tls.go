package way

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"math/big"
	"net"
	"time"

	"github.com/baton/baton/internal/replica"
	"github.com/baton/baton/internal/replica/stream"
)

const (
	protocol = "baton/1"
	// greeting is how long a stranger has to shake hands, and silence how long a peer may take over one parcel.
	greeting = 30 * time.Second
	silence  = 3 * time.Minute
)

// tlsConfig has each side prove that it holds its signing key. No authority and no
// date comes into it: whether that key may sync is for the roster to say.
func tlsConfig(private ed25519.PrivateKey) (*tls.Config, error) {
	template := &x509.Certificate{SerialNumber: big.NewInt(1)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, private.Public(), private)
	return &tls.Config{
		MinVersion:             tls.VersionTLS13,
		Certificates:           []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: private}},
		NextProtos:             []string{protocol},
		ClientAuth:             tls.RequireAnyClientCert,
		InsecureSkipVerify:     true,
		SessionTicketsDisabled: true,
	}, err
}

// exchange runs the protocol over a connection, and closes it.
func exchange(ctx context.Context, r *replica.Replica, raw io.ReadWriteCloser, opens bool) error {
	defer raw.Close()
	defer context.AfterFunc(ctx, func() { _ = raw.Close() })()
	config, err := tlsConfig(r.Private())
	if err != nil {
		return err
	}
	ch := &channel{raw: raw, conn: tls.Server(anyConn{raw}, config)}
	if opens {
		ch.conn = tls.Client(anyConn{raw}, config)
	}
	wait := greeting
	if _, overSSH := raw.(*command); overSSH {
		wait = silence // a person may be typing a passphrase
	}
	if err := ch.within(wait, ch.conn.Handshake); err != nil {
		return err
	}
	key, ok := ch.conn.ConnectionState().PeerCertificates[0].PublicKey.(ed25519.PublicKey)
	if !ok {
		return errors.New("the other end is not a baton")
	}
	ch.peer = stream.Key(hex.EncodeToString(key))
	return r.Exchange(ctx, ch, opens)
}

// channel frames each parcel with its length.
type channel struct {
	raw  io.Closer
	conn *tls.Conn
	peer stream.Key
}

func (c *channel) Peer() stream.Key { return c.peer }

func (c *channel) Send(p stream.Parcel) error {
	data := p.Encode()
	return c.within(silence, func() error {
		_, err := c.conn.Write(append(binary.BigEndian.AppendUint32(nil, uint32(len(data))), data...))
		return err
	})
}

func (c *channel) Receive(most int) (stream.Parcel, error) {
	var data []byte
	if err := c.within(silence, func() (err error) {
		var length uint32
		if err := binary.Read(c.conn, binary.BigEndian, &length); err != nil {
			return err
		} else if int64(length) > int64(most) {
			return fmt.Errorf("a parcel of %d bytes is too large", length)
		}
		// Memory is taken as bytes come, and not on the peer's word.
		if data, err = io.ReadAll(io.LimitReader(c.conn, int64(length))); err == nil && len(data) < int(length) {
			err = io.ErrUnexpectedEOF
		}
		return err
	}); err != nil {
		return stream.Parcel{}, err
	}
	return stream.DecodeWithin(data, most)
}

// within closes the connection if work takes too long. Pipes have no deadlines on every system.
func (c *channel) within(limit time.Duration, work func() error) error {
	timer := time.AfterFunc(limit, func() { _ = c.raw.Close() })
	err := work()
	switch inTime := timer.Stop(); {
	case err == nil:
		return nil
	case !inTime:
		return fmt.Errorf("the other device was silent for %v", limit)
	}
	return fmt.Errorf("the connection was cut, and the next sync goes on from there: %w", err)
}

// anyConn lets TLS run over pipes as well as sockets.
type anyConn struct{ io.ReadWriteCloser }

func (anyConn) LocalAddr() net.Addr              { return &net.UnixAddr{} }
func (anyConn) RemoteAddr() net.Addr             { return &net.UnixAddr{} }
func (anyConn) SetDeadline(time.Time) error      { return nil }
func (anyConn) SetReadDeadline(time.Time) error  { return nil }
func (anyConn) SetWriteDeadline(time.Time) error { return nil }
