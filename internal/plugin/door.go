package plugin

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"syscall"
)

// Run runs a compiler that loads the plug-in, and calls serve, on a goroutine
// of its own, for each module that any of its processes generates code for.
//
// The compiler inherits a socket, the door, through which each plug-in hands
// over one end of a socket of its own. So nothing has a name that another
// program could reach, or that a kill would leave behind.
func Run(compiler *exec.Cmd, serve func(*Channel)) error {
	door, theirs, err := socketPair()
	if err != nil {
		return err
	}
	defer syscall.Close(door)
	compiler.Env = append(compiler.Environ(), fmt.Sprint("REWRITE_DOOR=", theirs))
	compiler.SysProcAttr = diesWithParent()
	runtime.LockOSThread() // the parent is a thread
	defer runtime.UnlockOSThread()
	err = compiler.Start()
	if syscall.Close(theirs); err != nil {
		return err
	}
	var connections []*os.File
	var accepting, serving sync.WaitGroup
	accepting.Go(func() {
		for connection := accept(door); connection != nil; connection = accept(door) {
			connections = append(connections, connection)
			serving.Go(func() {
				defer connection.Close()
				serve(NewChannel(connection))
			})
		}
	})
	err = compiler.Wait()
	// A process that outlives a killed driver fails when it finds the engine gone.
	_ = syscall.Shutdown(door, syscall.SHUT_RDWR)
	accepting.Wait()
	for _, connection := range connections {
		connection.Close()
	}
	serving.Wait()
	return err
}

// socketPair leaves the second end to be inherited under its own number, which cannot be one of make's job server.
func socketPair() (ours, theirs int, _ error) {
	ends, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return 0, 0, os.NewSyscallError("socketpair", err)
	}
	syscall.CloseOnExec(ends[0])
	return ends[0], ends[1], nil
}

// accept waits for the next connection, and returns nil when there will be no more.
func accept(door int) *os.File {
	control := make([]byte, syscall.CmsgSpace(4))
	_, size, _, _, err := syscall.Recvmsg(door, make([]byte, 1), control, 0)
	if err == syscall.EINTR {
		return accept(door)
	}
	messages, _ := syscall.ParseSocketControlMessage(control[:max(size, 0)])
	if len(messages) != 1 {
		return nil
	}
	fds, _ := syscall.ParseUnixRights(&messages[0])
	if len(fds) != 1 {
		return nil
	}
	syscall.CloseOnExec(fds[0])
	_ = syscall.SetNonblock(fds[0], true) // so that Close ends a read
	return os.NewFile(uintptr(fds[0]), "the plug-in's socket")
}
