package disk

// This file runs a job in a child process under ptrace, to see its system calls or to kill it at one of them.

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

// TestTracedJob is the child. Run by itself, it checks that a job which is left alone leaves no journal.
func TestTracedJob(t *testing.T) {
	job, top := os.Getenv("TRACED_JOB"), os.Getenv("TRACED_FOLDER")
	if job == "" {
		job, top = "replace", filepath.Dir(newFixture(t, tree{"a": "one\n"}).work)
	}
	f := &fixture{t: t, home: filepath.Join(top, "home"), work: filepath.Join(top, "work")}
	f.restart()
	if job == "recover" {
		must(t, f.Recover())
	} else {
		f.commit(tracedTransactions[job].changes(f))
	}
	f.wantNoJournal()
}

// tracedCalls are the system calls that change files. A path is an argument's index, or a descriptor's if it is 0.
var tracedCalls = map[uint64]struct {
	verb  string
	paths []int
}{
	unix.SYS_WRITE: {"write", []int{0}}, unix.SYS_FTRUNCATE: {"write", []int{0}}, unix.SYS_FCHMOD: {"write", []int{0}},
	unix.SYS_FSYNC: {"sync", []int{0}}, unix.SYS_FCHMODAT: {"chmod", []int{1}},
	unix.SYS_RENAMEAT: {"rename", []int{1, 3}}, unix.SYS_RENAMEAT2: {"rename", []int{1, 3}},
	unix.SYS_LINKAT: {"link", []int{3}}, unix.SYS_SYMLINKAT: {"link", []int{2}},
	unix.SYS_UNLINKAT: {"remove", []int{1}}, unix.SYS_MKDIRAT: {"mkdir", []int{1}},
}

// syscallInfo is the kernel's ptrace_syscall_info, as of a call's entry.
type syscallInfo struct {
	op        uint8
	_         [23]byte
	number    uint64
	arguments [6]uint64
}

var transactionID = regexp.MustCompile(`\b[0-9a-z]{13}\b`)

// trace returns the job's calls on the fixture's files, such as "sync work/a". An fsync counts when it has ended, and
// any other call as it starts. The child is killed in place of the call number killAt, if that is not negative.
func (f *fixture) trace(job string, killAt int) (calls []string, killed bool) {
	runtime.LockOSThread() // only the thread that started a tracee may steer it
	defer runtime.UnlockOSThread()
	child := exec.Command(os.Args[0], "-test.run=^TestTracedJob$")
	child.Env = append(os.Environ(),
		"TRACED_JOB="+job, "TRACED_FOLDER="+filepath.Dir(f.work), "GORACE=atexit_sleep_ms=0")
	child.Stderr = os.Stderr
	child.SysProcAttr = &syscall.SysProcAttr{Ptrace: true}
	must(f.t, child.Start())
	defer func() { _ = child.Process.Release() }()

	syncing := map[int]string{}
	for started := false; ; started = true {
		var status unix.WaitStatus
		thread, err := unix.Wait4(-1, &status, unix.WALL|unix.WNOTHREAD, nil)
		must(f.t, err)
		if !status.Stopped() && thread == child.Process.Pid {
			equal(f.t, "the job succeeds", killed || status.ExitStatus() == 0, true)
			f.restart()
			return calls, killed
		}
		if !started {
			options := unix.PTRACE_O_TRACESYSGOOD | unix.PTRACE_O_TRACECLONE | unix.PTRACE_O_EXITKILL
			must(f.t, unix.PtraceSetOptions(thread, options))
		}
		signal := status.StopSignal()
		if signal == unix.SIGTRAP|0x80 && !killed {
			switch call := f.startingCall(thread); {
			case syncing[thread] != "":
				calls = append(calls, syncing[thread])
				delete(syncing, thread)
			case strings.HasPrefix(call, "sync "):
				syncing[thread] = call
			case call != "" && killAt >= 0 && len(calls) >= killAt:
				must(f.t, unix.Kill(child.Process.Pid, unix.SIGKILL))
				killed = true
			case call != "":
				calls = append(calls, call)
			}
		}
		if signal&^0x80 == unix.SIGTRAP || signal == unix.SIGSTOP || !status.Stopped() {
			signal = 0 // it is the tracer's own
		}
		_ = unix.PtraceSyscall(thread, int(signal)) // the thread may have ended
	}
}

// startingCall describes the call that a stopped thread is about to make, if it changes a file of the fixture.
func (f *fixture) startingCall(thread int) string {
	var info syscallInfo
	_, _, _ = unix.Syscall6(unix.SYS_PTRACE, unix.PTRACE_GET_SYSCALL_INFO, uintptr(thread),
		unsafe.Sizeof(info), uintptr(unsafe.Pointer(&info)), 0, 0) // it fails only if the thread has ended
	call, isTraced := tracedCalls[info.number]
	if info.op != unix.PTRACE_SYSCALL_INFO_ENTRY || !isTraced {
		return ""
	}
	words := []string{call.verb}
	for _, index := range call.paths {
		name, isOurs := strings.CutPrefix(pathArgument(thread, info, index), filepath.Dir(f.work)+"/")
		if !isOurs {
			return ""
		}
		words = append(words, transactionID.ReplaceAllString(strings.TrimPrefix(name, "home/history/"), "ID"))
	}
	return strings.Join(words, " ")
}

func pathArgument(thread int, info syscallInfo, index int) string {
	if index == 0 {
		path, _ := os.Readlink(fmt.Sprintf("/proc/%d/fd/%d", thread, info.arguments[0]))
		return path
	}
	memory := make([]byte, 512)
	_, _ = unix.PtracePeekData(thread, uintptr(info.arguments[index]), memory) // it may end before the buffer does
	path, _, _ := bytes.Cut(memory, []byte{0})
	return string(path)
}
