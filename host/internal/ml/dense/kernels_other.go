//go:build !amd64 && !arm64

package dense

func supported() []*kernels { return nil }
