package etcd

import (
	"encoding/binary"
	"fmt"
	"iter"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"
	clientv3 "go.etcd.io/etcd/client/v3"
)

const (
	// maxNamesBytes keeps a claim well under etcd's 1.5 MiB for a request.
	maxNamesBytes = 1 << 20
	// nameOverhead is the most that a name's length and digest add to it.
	nameOverhead = 3 + digestBytes
	digestBytes  = 8
	// headerBytes holds a claim's place and its two times.
	headerBytes = 1 + 8 + 8
)

// The first byte of a claim's value is its place.
const (
	placeInLine = 'L'
	placeAside  = 'A'
)

// digest is what names are compared by, so that an abbreviated name still meets its full form.
type digest = uint64

func digests(names []string) []digest {
	all := make([]digest, len(names))
	for i, name := range names {
		all[i] = xxhash.Sum64String(name)
	}
	return all
}

// claim is one request's key in etcd.
type claim struct {
	id    string
	lease clientv3.LeaseID
	// revision is its place in line. seniority is the revision of its first
	// write, which it keeps when it steps aside and comes back.
	revision, seniority int64
	// aside means that it waits without standing in anybody's way.
	aside              bool
	requested, written time.Time
	owner, reason      string
	names              []byte // encoded
	digests            []digest

	granted bool
	// since is when this process saw it granted or, before that, written.
	since time.Time
	// calledAt is when this process first saw that it could come back from aside.
	calledAt time.Time
}

// encodeBody returns the part of a value that follows the header: the owner,
// the reason and the names, as fields. If the names are too long together, each
// that is over an even share keeps only its start and its digest.
func encodeBody(owner, reason string, names []string) []byte {
	size := 0
	for _, name := range names {
		size += len(name) + nameOverhead - digestBytes
	}
	share := maxNamesBytes
	if size > maxNamesBytes {
		share = maxNamesBytes/len(names) - nameOverhead
	}
	body := make([]byte, 0, len(owner)+len(reason)+2*nameOverhead+min(size, maxNamesBytes))
	body = appendField(appendField(body, owner, len(owner)), reason, len(reason))
	for _, name := range names {
		body = appendField(body, name, share)
	}
	return body
}

func encodeClaim(aside bool, requested time.Time, body []byte) string {
	header := append(make([]byte, 0, headerBytes), placeInLine)
	if aside {
		header[0] = placeAside
	}
	header = binary.BigEndian.AppendUint64(header, uint64(requested.UnixMicro()))
	header = binary.BigEndian.AppendUint64(header, uint64(time.Now().UnixMicro()))
	return string(header) + string(body)
}

// decode fills in what value says. One that is not a claim names nothing.
func (c *claim) decode(value []byte) {
	if len(value) < headerBytes {
		return
	}
	c.aside = value[0] == placeAside
	c.requested = time.UnixMicro(int64(binary.BigEndian.Uint64(value[1:])))
	c.written = time.UnixMicro(int64(binary.BigEndian.Uint64(value[9:])))
	owner, rest, _ := cutField(value[headerBytes:])
	reason, rest, _ := cutField(rest)
	c.owner, c.reason, c.names = string(owner.text), string(reason.text), rest
	count := 0
	for range fields(c.names) {
		count++
	}
	c.digests = make([]digest, 0, count)
	for name := range fields(c.names) {
		c.digests = append(c.digests, name.digest())
	}
}

// spell returns the claim's names. An abbreviated one is spelled in full if it is among known.
func (c *claim) spell(known map[digest]string) []string {
	names := make([]string, 0, len(c.digests))
	for field := range fields(c.names) {
		name, found := known[field.digest()]
		if !found {
			name = field.String()
		}
		names = append(names, name)
	}
	return names
}

// field is a text after its length. The length's lowest bit says that the text
// is cut short, and followed by the digest of the whole.
type field struct{ text, whole []byte }

func appendField(to []byte, text string, limit int) []byte {
	if len(text) <= limit {
		return append(binary.AppendUvarint(to, uint64(len(text))<<1), text...)
	}
	to = append(binary.AppendUvarint(to, uint64(limit)<<1|1), text[:limit]...)
	return binary.BigEndian.AppendUint64(to, xxhash.Sum64String(text))
}

func cutField(from []byte) (first field, rest []byte, ok bool) {
	length, width := binary.Uvarint(from)
	textBytes := length >> 1
	end := textBytes + (length&1)*digestBytes
	if width <= 0 || end > uint64(len(from)-width) {
		return field{}, nil, false
	}
	from = from[width:]
	return field{from[:textBytes], from[textBytes:end]}, from[end:], true
}

func fields(encoded []byte) iter.Seq[field] {
	return func(yield func(field) bool) {
		for next, rest, ok := cutField(encoded); ok && yield(next); {
			next, rest, ok = cutField(rest)
		}
	}
}

func (f field) digest() digest {
	if len(f.whole) > 0 {
		return binary.BigEndian.Uint64(f.whole)
	}
	return xxhash.Sum64(f.text)
}

func (f field) String() string {
	if len(f.whole) > 0 {
		return fmt.Sprintf("%s…%x", strings.ToValidUTF8(string(f.text), ""), f.whole)
	}
	return string(f.text)
}
