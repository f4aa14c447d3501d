package way

import (
	"bytes"
	"crypto/ed25519"
	"crypto/sha256"
	"errors"
	"io"
	"path/filepath"

	"filippo.io/age"

	"github.com/baton/baton/internal/replica"
	"github.com/baton/baton/internal/replica/stream"
	"github.com/baton/baton/internal/safefile"
)

// A file in a folder is an age file of a signature and a parcel, named by the hash of its bytes.

const (
	extension = ".baton"
	sumDigits = 2 * sha256.Size
)

var errNotOurs = errors.New("it is for other devices")

func signedText(parcel []byte) []byte { return []byte("baton parcel 1\n" + stream.Sum(parcel)) }

// seal writes a parcel for some recipients to a folder, and returns the file's name.
func seal(d replica.Device, folder string, p stream.Parcel, to []string) (name string, err error) {
	var recipients []age.Recipient
	for _, text := range to {
		recipient, err := age.ParseX25519Recipient(text)
		if err != nil {
			return "", err
		}
		recipients = append(recipients, recipient)
	}
	var file bytes.Buffer
	plain, err := age.Encrypt(&file, recipients...)
	if err != nil {
		return "", err
	}
	p.From = d.Key()
	parcel := p.Encode()
	_, err = plain.Write(append(ed25519.Sign(d.Private(), signedText(parcel)), parcel...))
	if err = errors.Join(err, plain.Close()); err != nil {
		return "", err
	}
	name = stream.Sum(file.Bytes()) + extension
	return name, safefile.WriteDurably(filepath.Join(folder, name), file.Bytes(), safefile.FileMode)
}

// unseal returns the parcel in a file, which is then known to be from its From.
func unseal(d replica.Device, file []byte) (p stream.Parcel, err error) {
	identity, err := age.ParseX25519Identity(d.Identity)
	if err != nil {
		return p, err
	}
	reader, err := age.Decrypt(bytes.NewReader(file), identity)
	if _, other := errors.AsType[*age.NoIdentityMatchError](err); other {
		return p, errNotOurs
	} else if err != nil {
		return p, errors.New("it is not an age file")
	}
	plain, err := io.ReadAll(reader)
	if err != nil || len(plain) < ed25519.SignatureSize {
		return p, errors.New("it cannot be decrypted")
	}
	signature, parcel := plain[:ed25519.SignatureSize], plain[ed25519.SignatureSize:]
	if p, err = stream.Decode(parcel); err == nil && !p.From.Signed(signedText(parcel), signature) {
		err = errors.New("its signature is wrong")
	}
	return p, err
}
