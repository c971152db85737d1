//go:build !linux && !darwin

package files

import "errors"

// exchange would swap two folders in one step, which this system cannot do.
func exchange(_, _ string) error { return errors.ErrUnsupported }
