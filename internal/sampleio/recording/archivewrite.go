package recording

import (
	"archive/tar"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"path/filepath"
	"strings"
	"time"

	"github.com/flowrun/flowrun/internal/sampleio/stdio"
)

// metaRoom is the space kept before an archive's samples for its metadata to grow in.
const metaRoom = 16 << 10

// archiveStore writes a tar file that is whole after every Write: a folder,
// the metadata padded with spaces, and the samples.
type archiveStore struct {
	*stdio.Output
	path           string
	base           string // of the members' names
	room           int
	metaAt, dataAt int64
	size           int64
	dataHeader     []byte
}

// begin writes all that comes before the samples.
func (s *archiveStore) begin(meta []byte) error {
	name := strings.TrimSuffix(filepath.Base(s.path), filepath.Ext(s.path))
	if strings.Trim(name, ".") == "" {
		name = "recording"
	}
	s.base, s.room = name+"/"+name, len(meta)/tarBlock*tarBlock+metaRoom
	var start bytes.Buffer
	archive := tar.NewWriter(&start)
	err := errors.Join(
		archive.WriteHeader(&tar.Header{Typeflag: tar.TypeDir, Name: name + "/", Mode: 0o755, ModTime: time.Now()}),
		addMember(archive, s.base+extMeta, s.padded(meta)),
	)
	s.metaAt = int64(start.Len() - s.room)
	if err = errors.Join(err, addMember(archive, s.base+extData, nil)); err != nil {
		return stdio.Failed("write", s.path, err)
	}
	s.dataAt, s.dataHeader = int64(start.Len()), bytes.Clone(start.Bytes()[start.Len()-tarBlock:])
	if _, err := s.Output.Write(start.Bytes()); err != nil {
		return err
	}
	return s.seal()
}

func (s *archiveStore) padded(meta []byte) []byte {
	return append(meta, bytes.Repeat([]byte(" "), s.room-len(meta))...)
}

func addMember(archive *tar.Writer, name string, body []byte) error {
	h := &tar.Header{Name: name, Size: int64(len(body)), Mode: 0o644, ModTime: time.Now().Truncate(time.Second), Format: tar.FormatPAX}
	if err := archive.WriteHeader(h); err != nil {
		return err
	}
	_, err := archive.Write(body)
	return err
}

func (s *archiveStore) Write(items []byte) (int, error) {
	n, err := s.Output.Write(items)
	s.size += int64(n)
	if sealErr := s.seal(); err == nil {
		err = sealErr
	}
	return n, err
}

// end returns where the member after the samples would begin.
func (s *archiveStore) end() int64 { return s.dataAt + (s.size+tarBlock-1)/tarBlock*tarBlock }

// seal ends the archive after the samples so far, and counts them in their
// header. Package tar cannot: its header would grow at 8 GiB.
func (s *archiveStore) seal() error {
	size, checksum := s.dataHeader[124:136], s.dataHeader[148:156]
	if s.size < 1<<33 {
		putOctal(size, s.size)
	} else { // base 256, marked by the top bit
		binary.BigEndian.PutUint32(size, 1<<31)
		binary.BigEndian.PutUint64(size[4:], uint64(s.size))
	}
	copy(checksum, "        ")
	var sum int64
	for _, b := range s.dataHeader {
		sum += int64(b)
	}
	putOctal(checksum[:7], sum)
	if _, err := s.WriteAt(s.dataHeader, s.dataAt-tarBlock); err != nil {
		return err
	}
	return s.Truncate(s.end() + 2*tarBlock)
}

func putOctal(field []byte, n int64) {
	field[len(field)-1] = 0
	for i := len(field) - 2; i >= 0; i, n = i-1, n>>3 {
		field[i] = '0' + byte(n&7)
	}
}

// save writes the metadata in its room. What has outgrown that goes after the
// samples, once they are complete, and so replaces the first copy.
func (s *archiveStore) save(meta []byte, last bool) error {
	if s.room == 0 {
		return s.begin(meta)
	}
	if len(meta) <= s.room {
		_, err := s.WriteAt(s.padded(meta), s.metaAt)
		return err
	}
	if !last {
		return nil
	}
	archive := tar.NewWriter(io.NewOffsetWriter(s, s.end()))
	if err := addMember(archive, s.base+extMeta, meta); err != nil {
		return err
	}
	return archive.Close()
}
