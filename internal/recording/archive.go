package recording

import (
	"archive/tar"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/flowrun/flowrun/internal/stdio"
)

const (
	tarBlock    = 512
	mostMembers = 10_000
	// metaRoom is the space kept for metadata before an archive's samples.
	metaRoom = 16 << 10
)

// parseArchive describes the recording in a SigMF archive, which is a
// tar file. The samples are read where they lie.
func parseArchive(file *io.SectionReader) (*Layout, error) {
	members, metas, err := listArchive(file)
	if err != nil {
		return nil, err
	}
	if len(metas) > 1 {
		return nil, fault("", "unpack it with tar -xf, and name one of them",
			"the archive has %d recordings, among them %q and %q", len(metas), metas[0], metas[1])
	}
	name := metas[0]
	m, err := readMeta(io.NewSectionReader(file, members[name].Offset, members[name].Size))
	if err != nil {
		return nil, err
	}
	data, ok := members[path.Join(path.Dir(name), strings.ToLower(m.dataset))]
	if !ok {
		data, ok = members[strings.TrimSuffix(name, extMeta)+extData]
	}
	if !ok {
		return nil, fmt.Errorf("the archive has no samples for %q", name)
	}
	if there := file.Size() - data.Offset; data.Size > there {
		m.warn("the archive is cut short: %d of its %d bytes of samples are there", there, data.Size)
		data.Size = there
	}
	m.Container = "SigMF archive"
	m.place(data.Offset, data.Size)
	return &m.Layout, nil
}

// listArchive returns the files by lower-case name, and the names of the
// metadata among them. As in tar, a later file replaces one of the same name.
func listArchive(file *io.SectionReader) (members map[string]Span, metas []string, err error) {
	members = map[string]Span{}
	archive := tar.NewReader(file)
	for range mostMembers {
		h, err := archive.Next()
		switch {
		case err != nil && len(metas) > 0: // a damaged end costs only what lies after it
			return members, metas, nil
		case errors.Is(err, io.EOF):
			return nil, nil, errors.New("the archive has no .sigmf-meta file")
		case err != nil:
			return nil, nil, fault("", "if it is compressed, unpack it first", "not a SigMF archive, which is a plain tar file: %v", err)
		}
		if h.Typeflag == tar.TypeGNUSparse || h.PAXRecords["GNU.sparse.size"]+h.PAXRecords["GNU.sparse.realsize"] != "" {
			return nil, nil, fault("", "unpack it with tar first", "%q is stored as a sparse file", h.Name)
		}
		name := strings.ToLower(path.Clean(h.Name))
		if h.Typeflag != tar.TypeReg || strings.HasPrefix(path.Base(name), "._") { // macOS keeps attributes in ._ files
			continue
		}
		if _, again := members[name]; !again && strings.HasSuffix(name, extMeta) {
			metas = append(metas, name)
		}
		at, _ := file.Seek(0, io.SeekCurrent) // cannot fail
		members[name] = Span{at, h.Size}
	}
	return nil, nil, fault("", "unpack it with tar first", "the archive has more than %d files", mostMembers)
}

// archiveStore writes a tar file that is whole after every Write: a folder,
// the metadata padded with spaces to metaRoom, and the samples.
type archiveStore struct {
	*stdio.Output
	base           string
	metaAt, dataAt int64
	size           int64
	dataHeader     []byte
}

func newArchiveStore(out *stdio.Output, file string) (*archiveStore, error) {
	if !out.Seekable {
		return nil, fmt.Errorf("%s is not a regular file, which a SigMF archive must be", file)
	}
	name := strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))
	if strings.Trim(name, ".") == "" {
		name = "recording"
	}
	s := &archiveStore{Output: out, base: name + "/" + name}
	var start bytes.Buffer
	archive := tar.NewWriter(&start)
	err := errors.Join(
		archive.WriteHeader(&tar.Header{Typeflag: tar.TypeDir, Name: name + "/", Mode: 0o755, ModTime: time.Now()}),
		addMember(archive, s.base+extMeta, bytes.Repeat([]byte(" "), metaRoom)),
	)
	s.metaAt = int64(start.Len()) - metaRoom
	if err = errors.Join(err, addMember(archive, s.base+extData, nil)); err != nil {
		return nil, stdio.Failed("write", file, err)
	}
	s.dataAt, s.dataHeader = int64(start.Len()), bytes.Clone(start.Bytes()[start.Len()-tarBlock:])
	if _, err := out.Write(start.Bytes()); err != nil {
		return nil, err
	}
	return s, s.seal()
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
	if len(meta) <= metaRoom {
		_, err := s.WriteAt(append(meta, bytes.Repeat([]byte(" "), metaRoom-len(meta))...), s.metaAt)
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
