"""Confine this process, and all that it starts, for good. Nothing needs installing, or special rights."""

import ctypes
import errno
import json
import os
import struct
import sys
from pathlib import Path

from tools import ROOT

SYSTEM = [
    *["/usr/lib", "/usr/lib64", "/lib", "/lib64", "/etc/ld.so.cache", "/dev/urandom"],
    *["/sys/devices/system/cpu", "/sys/fs/cgroup", "/proc/self/maps"],  # scikit-learn counts cores and BLAS
]
# Landlock guards the contents of files. What else could reach outside is simply not among these calls:
# sockets, signals, a file's mode and times, other processes' limits, and leaving the process group.
CALLS = """
    read readv pread64 write writev pwrite64 lseek close close_range dup dup2 dup3 fcntl flock fsync fdatasync
    ftruncate stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat
    getdents64 getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 umask
    mmap munmap mremap mprotect madvise msync brk mbind futex rseq set_robust_list set_tid_address arch_prctl
    clone clone3 fork vfork execve exit exit_group wait4 waitid pipe pipe2 socketpair getsockname recvfrom
    poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait restart_syscall
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack nanosleep clock_nanosleep clock_gettime clock_getres
    gettimeofday time times getrusage getrandom getcpu sched_getaffinity sched_yield sysinfo uname
    getpid getppid gettid getuid geteuid getgid getegid
"""
WHOLE, TRUNCATING = 2**64 - 1, os.O_TRUNC | os.O_WRONLY | os.O_RDWR
# Allowed if (argument & mask) == value. Before Linux 6.2, Landlock lets a mere reader truncate a file.
CONDITIONAL = [
    ("kill", 0, WHOLE, 0),  # its own group
    ("prlimit64", 0, WHOLE, 0),  # its own limits
    ("sendto", 4, WHOLE, 0),  # no address: only the grader's own socket
    *[
        (call, place, mask, value)
        for call, place in (("open", 1), ("openat", 2))
        for mask, value in [
            (os.O_TRUNC, 0),
            *((TRUNCATING, os.O_TRUNC | w) for w in (os.O_WRONLY, os.O_RDWR)),
        ]
    ],
]


def readable() -> list[Path]:
    """Return all that a confined process may read: Python with the system's libraries, rbflib, and data."""
    python = [sys.prefix, sys.executable, *(f"{sys.base_prefix}/{lib}" for lib in ("lib", sys.platlibdir))]
    paths = [*map(Path, python + SYSTEM), ROOT / "rbflib", ROOT / "data"]
    return [path.resolve() for path in paths if path.exists()]


def confine(scratch: Path) -> None:
    """Leave only `scratch` to write in, or raise OSError."""
    if sys.platform == "linux":
        if len(os.listdir("/proc/self/task")) > 1:
            raise OSError("a library has started a thread, which would stay free")
        _landlock(scratch)
        _seccomp()
    elif sys.platform == "darwin":
        _seatbelt(scratch)
    else:
        raise OSError("this system has no sandbox that the grader can use")


def _landlock(scratch: Path) -> None:
    libc, create, add_rule, restrict = ctypes.CDLL(None, use_errno=True), 444, 445, 446

    def call(*arguments: int | bytes | None) -> int:
        if (result := libc.syscall(*(ctypes.c_long(a) if isinstance(a, int) else a for a in arguments))) < 0:
            raise OSError(f"Landlock is not available ({os.strerror(ctypes.get_errno())})")
        return result

    version = call(create, None, 0, 1)
    run, write, read, listing, every = 1, 2, 4, 8, 2 ** {1: 13, 2: 14}.get(version, 15) - 1
    rules = call(create, struct.pack("QQQ", every, 0, 3 * (version >= 6)), 24, 0)  # 3: signals stay inside
    rights = {path: run | read | listing * path.is_dir() for path in readable()}
    for path, right in (rights | {scratch: every, Path(os.devnull): read | write}).items():
        handle = os.open(path, os.O_PATH)
        call(add_rule, rules, 1, struct.pack("=Qi", right, handle), 0)
        os.close(handle)
    libc.prctl(*map(ctypes.c_ulong, (38, 1, 0, 0, 0)))  # PR_SET_NO_NEW_PRIVS
    call(restrict, rules, 0)
    os.close(rules)


def _seccomp() -> None:
    library, allow, refuse, masked_equal = ctypes.CDLL("libseccomp.so.2"), 0x7FFF0000, 0x50000, 7
    library.seccomp_init.restype = ctypes.c_void_p
    rules = ctypes.c_void_p(library.seccomp_init(refuse | errno.EACCES))
    for name, place, mask, value in [*((name, 0, 0, 0) for name in CALLS.split()), *CONDITIONAL]:
        if (number := library.seccomp_syscall_resolve_name(name.encode())) >= 0:  # this processor has it
            condition = struct.pack("IIQQ", place, masked_equal, mask, value)
            library.seccomp_rule_add_array(rules, allow, number, bool(mask), condition)
    if library.seccomp_load(rules):
        raise OSError("seccomp is not available")


def _seatbelt(scratch: Path) -> None:
    """This is the call that sandbox-exec makes."""
    own, *others = (f"(subpath {json.dumps(str(p), ensure_ascii=False)})" for p in (scratch, *readable()))
    profile = f"""(version 1) (deny default) (import "system.sb") (deny network*)
        (allow process-fork process-exec sysctl-read file-read-metadata) (allow signal (target pgrp))
        (allow file-read* file-map-executable {" ".join(others)}) (allow file-read* file-write* {own})"""
    if ctypes.CDLL(None).sandbox_init(profile.encode(), ctypes.c_uint64(0), ctypes.byref(ctypes.c_char_p())):
        raise OSError("macOS refused the sandbox")
