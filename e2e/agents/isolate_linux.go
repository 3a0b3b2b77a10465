package agents

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

const isolatedVariable = "EMEND_TEST_ISOLATED"

// Isolate runs this program again in a network namespace that has only loopback, and exits with it. It
// returns inside that namespace, or where the system allows none.
func Isolate() error {
	if os.Getenv(isolatedVariable) != "" {
		err := raiseLoopback()
		if errors.Is(err, unix.EPERM) {
			os.Exit(exitNoLoopback)
		}
		return err
	}
	cmd := exec.Command("/proc/self/exe", os.Args[1:]...)
	cmd.Env = append(os.Environ(), isolatedVariable+"=1")
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: unix.CLONE_NEWNET, Pdeathsig: unix.SIGKILL}
	if user, group := os.Getuid(), os.Getgid(); user != 0 {
		cmd.SysProcAttr.Cloneflags |= unix.CLONE_NEWUSER
		cmd.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{ContainerID: 0, HostID: user, Size: 1}}
		cmd.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{ContainerID: 0, HostID: group, Size: 1}}
	}
	err := cmd.Run()
	if cmd.ProcessState != nil && cmd.ProcessState.ExitCode() != exitNoLoopback {
		os.Exit(cmd.ProcessState.ExitCode())
	}
	fmt.Fprintf(os.Stderr, "The agents run without a network namespace: %v\n", err)
	return nil
}

// exitNoLoopback is for systems that grant the namespace but no rights in it.
const exitNoLoopback = 77

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}
