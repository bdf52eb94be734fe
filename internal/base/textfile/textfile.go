// Package textfile reads the files that users save.
package textfile

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"cltrace/internal/base/plain"
)

// Read returns a file as UTF-8. Its errors leave the path to the caller.
func Read(path string, limit int64) ([]byte, error) {
	tooLarge := fmt.Errorf("the file is larger than the limit of %s", plain.Bytes(uint64(limit)))
	file, err := os.Open(path)
	if err != nil {
		return nil, plain.Cause(err)
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() > limit {
		return nil, tooLarge
	}
	data, err := io.ReadAll(io.LimitReader(file, limit+1)) // a pipe has no size to check first
	if err != nil {
		return nil, plain.Cause(err)
	}
	if int64(len(data)) > limit {
		return nil, tooLarge
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	return text, err
}
