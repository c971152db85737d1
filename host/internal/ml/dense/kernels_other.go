//go:build !amd64

package dense

func supported() []*kernels { return nil }
