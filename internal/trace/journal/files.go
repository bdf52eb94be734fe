package journal

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"cltrace/internal/trace/record"
	"cltrace/internal/trace/wire"
)

const (
	checkpointName = "checkpoint-%016x"
	spillName      = record.SpillPrefix + "%016x-%016x.%s"
	trailerBytes   = 20 // a checkpoint ends with its position, its length and a CRC-32C of its body
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// stored is a checkpoint or a spill. A checkpoint reaches from 0.
type stored struct {
	path         string
	from, to     uint64
	isCheckpoint bool
}

func (r *Reader) list() ([]stored, error) {
	entries, err := os.ReadDir(r.folder)
	var files []stored
	for _, entry := range entries {
		file, writer := stored{path: filepath.Join(r.folder, entry.Name())}, ""
		if _, err := fmt.Sscanf(entry.Name(), checkpointName, &file.to); err == nil {
			file.isCheckpoint = true
		} else if _, err := fmt.Sscanf(entry.Name(), spillName, &file.from, &file.to, &writer); err != nil {
			continue
		}
		files = append(files, file)
	}
	return files, err
}

// readFreed gets past records that the ring no longer has. The follower replaces files
// while we look, so a failure counts only if it lasts.
func (r *Reader) readFreed() (err error) {
	torn := map[string]bool{} // the loser of a race to spill may have died before it removed its copy
	for range 20 {
		var files []stored
		files, err = r.list()
		if err != nil {
			return errors.New("its folder has gone")
		}
		var best *stored
		for i, file := range files {
			if file.from <= r.position && r.position < file.to && !torn[file.path] &&
				(best == nil || file.to > best.to) {
				best = &files[i]
			}
		}
		switch {
		case best == nil && len(torn) > 0:
			err = errDamaged
		case best == nil:
			err = errors.New("a part of it is missing")
		case best.isCheckpoint:
			if err = r.readCheckpoint(*best); !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		default:
			if err = r.readSpill(*best); errors.Is(err, errDamaged) {
				torn[best.path] = true
			}
		}
		if err == nil {
			break
		}
	}
	return err
}

func (r *Reader) readSpill(spill stored) error {
	file, _, err := openRegular(spill.path, os.O_RDONLY)
	if err != nil {
		return err
	}
	defer file.Close()
	for r.position < spill.to && r.Damage == nil {
		before, words := r.position, r.room(min(spill.to-r.position, chunkWords))
		size, _ := file.ReadAt(record.Bytes(words), int64(r.position-spill.from)*wordBytes) // too little shows below
		r.apply(words[:size/wordBytes])
		if r.position == before {
			return errDamaged
		}
	}
	return r.Damage
}

func (r *Reader) readCheckpoint(checkpoint stored) error {
	file, size, err := openRegular(checkpoint.path, os.O_RDONLY)
	if err != nil {
		return err
	}
	defer file.Close()
	damaged := errors.New("its checkpoint is damaged")
	var trailer [trailerBytes]byte
	size -= trailerBytes
	if _, err := file.ReadAt(trailer[:], size); err != nil ||
		binary.LittleEndian.Uint64(trailer[:]) != checkpoint.to ||
		binary.LittleEndian.Uint64(trailer[8:]) != uint64(size) {
		return damaged
	}
	// Memory is taken only for a body that has passed.
	sum := crc32.New(castagnoli)
	if _, err := io.CopyN(sum, file, size); err != nil || sum.Sum32() != binary.LittleEndian.Uint32(trailer[16:]) {
		return damaged
	}
	body := make([]byte, size)
	if _, err := file.ReadAt(body, 0); err != nil {
		return damaged
	}
	in := wire.NewReader(body)
	in.Version = r.Header.Version
	r.sink.Checkpoint(in)
	if in.Err() != nil {
		return fmt.Errorf("%w: %w", damaged, in.Err())
	}
	r.position = checkpoint.to
	return nil
}

// publish gives a file its name only when it is whole. Each name is new, because
// ext4 flushes a file that is renamed over another.
func (r *Reader) publish(name string, write func(*os.File) error) error {
	draft := filepath.Join(r.folder, ".draft")
	file, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_TRUNC|unix.O_NOFOLLOW, 0o600)
	if err != nil {
		return err
	}
	if err = errors.Join(write(file), file.Close()); err == nil {
		err = os.Rename(draft, filepath.Join(r.folder, name))
	}
	if err != nil {
		os.Remove(draft)
	}
	return err
}

// writeCheckpoint stores the sink, removes what that makes needless, and returns its size in words.
func (r *Reader) writeCheckpoint() (uint64, error) {
	var size int64
	err := r.publish(fmt.Sprintf(checkpointName, r.position), func(file *os.File) (err error) {
		sum := crc32.New(castagnoli)
		out := wire.NewWriter(io.MultiWriter(file, sum))
		r.sink.Checkpoint(out)
		if err = out.Flush(); err != nil {
			return err
		}
		size, err = file.Seek(0, io.SeekCurrent)
		if err != nil {
			return err
		}
		trailer := binary.LittleEndian.AppendUint64(nil, r.position)
		trailer = binary.LittleEndian.AppendUint64(trailer, uint64(size))
		_, err = file.Write(binary.LittleEndian.AppendUint32(trailer, sum.Sum32()))
		return err
	})
	if err != nil {
		return 0, err
	}
	files, _ := r.list() // leftovers cost only space
	for _, file := range files {
		if file.to < r.position || file.to == r.position && !file.isCheckpoint {
			os.Remove(file.path)
		}
	}
	return uint64(size) / wordBytes, nil
}

func (r *Reader) writeSpill(from, to uint64) error {
	return r.publish(fmt.Sprintf(spillName, from, to, "follower"), func(file *os.File) error {
		for at := from; at < to; at += chunkWords {
			words, err := r.readRing(at, min(to, at+chunkWords))
			if err == nil {
				_, err = file.Write(record.Bytes(words))
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}
