//go:build !cgo

package patch

import "errors"

func parse([]token) (*node, error) {
	return nil, errors.New("this cltrace was built without cgo, which its parser needs")
}
