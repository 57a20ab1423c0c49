// Package container has the small data structures that the parts of the engine share.
package container
