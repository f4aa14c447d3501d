package jsonl

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf16"

	"github.com/klauspost/compress/zstd"

	"github.com/baton/baton/session"
)

// position is a place in a file, with proof that the file is still the same.
type position struct {
	Offset int64 `json:"offset"`
	// Proof is a hash of the file's first bytes and of those before Offset.
	Proof string `json:"proof"`
}

type lineReader struct {
	file   *os.File
	reader *bufio.Reader
	// offset is the end of the last line that was returned.
	offset int64
	// decoded is set for compressed and UTF-16 files, which are always read whole.
	decoded bool
	zstd    *zstd.Decoder
}

// open starts at from if the file still agrees with it, and else at the top.
func open(path string, from position) (*lineReader, error) {
	// Opening a pipe would block until someone writes to it.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	l := &lineReader{file: file}
	content, err := l.content(from)
	if err != nil {
		l.close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	l.reader = bufio.NewReaderSize(content, 64<<10)
	return l, nil
}

func (l *lineReader) content(from position) (io.Reader, error) {
	var magic [4]byte
	if _, err := l.file.ReadAt(magic[:], 0); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	switch start := string(magic[:]); {
	case start == "\x28\xb5\x2f\xfd":
		var err error
		l.decoded = true
		l.zstd, err = zstd.NewReader(l.file, zstd.WithDecoderConcurrency(1))
		return l.zstd, err
	case strings.HasPrefix(start, "\xff\xfe"), strings.HasPrefix(start, "\xfe\xff"):
		l.decoded = true
		return fromUTF16(l.file)
	}
	if proof, err := l.proof(from.Offset); err == nil && proof == from.Proof {
		l.offset = from.Offset
	}
	_, err := l.file.Seek(l.offset, io.SeekStart)
	return l.file, err
}

// EachLine calls visit with every line of a file that is complete as it is, numbered from 1.
func EachLine(path string, visit func(number int, line string) error) error {
	l, err := open(path, position{})
	if err != nil {
		return err
	}
	defer l.close()
	for number := 1; ; number++ {
		line, err := l.reader.ReadString('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if failure := visit(number, strings.TrimSpace(strings.TrimPrefix(line, "\ufeff"))); failure != nil || err != nil {
			return failure
		}
	}
}

// next returns the next line. A last line with no newline is left for later,
// unless it is already a whole record.
func (l *lineReader) next() (string, error) {
	line, err := l.reader.ReadString('\n')
	if errors.Is(err, io.EOF) && line != "" {
		if _, intact := salvage(line); intact {
			err = nil
		}
	}
	if err != nil {
		return "", err
	}
	l.offset += int64(len(line))
	return line, nil
}

func (l *lineReader) position() (position, error) {
	if l.decoded {
		return position{}, nil
	}
	proof, err := l.proof(l.offset)
	return position{Offset: l.offset, Proof: proof}, err
}

func (l *lineReader) proof(offset int64) (string, error) {
	size := max(0, min(offset, 4096))
	head, tail := make([]byte, size), make([]byte, size)
	if _, err := l.file.ReadAt(head, 0); err != nil {
		return "", err
	}
	if _, err := l.file.ReadAt(tail, offset-size); err != nil {
		return "", err
	}
	return session.Hash(string(head), string(tail)), nil
}

func (l *lineReader) close() {
	if l.zstd != nil {
		l.zstd.Close()
	}
	_ = l.file.Close() // it was only read
}

// fromUTF16 decodes what Windows PowerShell writes by default.
func fromUTF16(r io.Reader) (io.Reader, error) {
	data, err := io.ReadAll(r)
	if err != nil {
		return nil, err
	}
	high, low := 0, 1
	if bytes.HasPrefix(data, []byte("\xff\xfe")) {
		high, low = 1, 0
	}
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = uint16(data[2*i+high])<<8 | uint16(data[2*i+low])
	}
	return strings.NewReader(string(utf16.Decode(units))), nil
}
