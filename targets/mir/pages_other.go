//go:build !linux

package mir

func preferHugePages[T any]([]T) {}
