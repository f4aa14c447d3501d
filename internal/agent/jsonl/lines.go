package jsonl

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"

	"github.com/baton/baton/session"
)

const (
	// longestLine has room for a message of 50 MB, or for several pictures.
	longestLine = 64 << 20
	// longestDocument bounds a transcript that is not read by lines.
	longestDocument = 128 << 20
	// A compressed file may unpack to longestLine and mostExpansion times its size. Transcripts reach about ten times.
	mostExpansion = 1000
	// bufferBytes holds nearly every line.
	bufferBytes = 128 << 10
	// mostHeld is how much of a plain file's line is kept while it may yet turn out too long.
	mostHeld = 4 << 20
	// widestWindow is that of zstd --long, and of its highest level.
	widestWindow = 128 << 20
)

// errLongLine says that a line has been passed over. The next can be read.
var errLongLine = fmt.Errorf("a line that is longer than %d MB is skipped", longestLine>>20)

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

var readers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, bufferBytes) }}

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
	l.reader = readers.Get().(*bufio.Reader)
	l.reader.Reset(content)
	return l, nil
}

func (l *lineReader) content(from position) (io.Reader, error) {
	var magic [4]byte
	if _, err := l.file.ReadAt(magic[:], 0); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	switch start := string(magic[:]); {
	case start == "\x28\xb5\x2f\xfd":
		info, err := l.file.Stat()
		if err != nil {
			return nil, err
		}
		l.decoded = true
		l.zstd, err = zstd.NewReader(l.file, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(widestWindow))
		return &unpacked{Reader: l.zstd, room: longestLine + mostExpansion*info.Size()}, err
	case strings.HasPrefix(start, "\xff\xfe"), strings.HasPrefix(start, "\xfe\xff"):
		// Windows PowerShell writes this by default.
		l.decoded = true
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder().Reader(l.file), nil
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
		data, _, err := l.read()
		line := own(data)
		if errors.Is(err, errLongLine) {
			line, err = err.Error(), nil // which is no record
		} else if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if failure := visit(number, strings.TrimSpace(strings.TrimPrefix(line, "\ufeff"))); failure != nil || err != nil {
			return failure
		}
	}
}

// next returns the next line. A last line with no newline is left for later,
// unless it is already a whole record.
func (l *lineReader) next() ([]byte, error) {
	line, size, err := l.read()
	if errors.Is(err, io.EOF) && len(line) > 0 {
		if _, intact := salvage(lend(line)); intact {
			err = nil
		}
	}
	if err == nil || errors.Is(err, errLongLine) {
		l.offset += size
	}
	return line, err
}

// read returns a line, which holds until the next is read. It keeps nothing of one that is too long.
func (l *lineReader) read() (line []byte, size int64, err error) {
	var pieces [][]byte
	for {
		piece, err := l.reader.ReadSlice('\n')
		if size += int64(len(piece)); size > longestLine || size > mostHeld && !l.decoded {
			pieces = nil
		} else if pieces == nil && err == nil {
			return piece, size, nil
		} else {
			pieces = append(pieces, bytes.Clone(piece))
		}
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
		case size > longestLine && (err == nil || errors.Is(err, io.EOF)):
			return nil, size, errLongLine
		case pieces == nil && (err == nil || errors.Is(err, io.EOF)):
			line, failure := l.reread(size)
			return line, size, cmp.Or(failure, err)
		default:
			return bytes.Join(pieces, nil), size, err
		}
	}
}

// reread returns the last bytes that were read of a plain file.
func (l *lineReader) reread(size int64) ([]byte, error) {
	at, err := l.file.Seek(0, io.SeekCurrent)
	if err != nil {
		return nil, err
	}
	line := make([]byte, size)
	if _, err = l.file.ReadAt(line, at-int64(l.reader.Buffered())-size); errors.Is(err, io.EOF) {
		return nil, errors.New("it was cut short while it was read")
	}
	return line, err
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
	if l.reader != nil {
		l.reader.Reset(nil)
		readers.Put(l.reader)
	}
	if l.zstd != nil {
		l.zstd.Close()
	}
	_ = l.file.Close() // it was only read
}

// unpacked ends a compressed stream that outgrows its room.
type unpacked struct {
	io.Reader
	room int64
}

func (u *unpacked) Read(data []byte) (int, error) {
	if u.room < 0 {
		return 0, fmt.Errorf("it unpacks to more than %d times its size; if that is right, unpack it first", mostExpansion)
	}
	n, err := u.Reader.Read(data)
	u.room -= int64(n)
	return n, err
}
