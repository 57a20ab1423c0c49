// Package compile holds rewrite compile to llc, on kernels that need each repair of a restart.
package compile
