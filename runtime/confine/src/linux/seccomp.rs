//! The system calls that a confined process is refused. They fail with `EPERM`.

use std::collections::BTreeMap;
use std::io;

use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule, sock_filter,
};

/// The calls of `io_uring` pass no filter, and can open sockets.
const NETWORK: &[i64] = &[libc::SYS_socket, libc::SYS_connect, libc::SYS_bind, libc::SYS_io_uring_setup];

const OTHER_PROCESSES: &[i64] = &[
    libc::SYS_ptrace,
    libc::SYS_process_vm_readv,
    libc::SYS_process_vm_writev,
    libc::SYS_pidfd_getfd,
    libc::SYS_perf_event_open,
    libc::SYS_bpf,
    libc::SYS_shmat,
    libc::SYS_shmctl,
    libc::SYS_msgsnd,
    libc::SYS_msgrcv,
    libc::SYS_msgctl,
    libc::SYS_mq_open,
    libc::SYS_add_key,
    libc::SYS_request_key,
    libc::SYS_keyctl,
];

/// Changes to a file that Landlock lets through: its mode, owner, times and attributes, and on old kernels its length.
const FILE_CHANGES: &[i64] = &[
    libc::SYS_fchmod,
    libc::SYS_fchmodat,
    libc::SYS_fchown,
    libc::SYS_fchownat,
    libc::SYS_utimensat,
    libc::SYS_setxattr,
    libc::SYS_lsetxattr,
    libc::SYS_fsetxattr,
    libc::SYS_removexattr,
    libc::SYS_lremovexattr,
    libc::SYS_fremovexattr,
    libc::SYS_truncate,
    // `libc` does not name these everywhere. Their numbers are the same on all processors.
    452, // fchmodat2
    463, // setxattrat
    466, // removexattrat
    469, // file_setattr
];

/// Older forms of those.
#[cfg(target_arch = "x86_64")]
const OLD_FILE_CHANGES: &[i64] =
    &[libc::SYS_chmod, libc::SYS_chown, libc::SYS_lchown, libc::SYS_utime, libc::SYS_utimes, libc::SYS_futimesat];
#[cfg(not(target_arch = "x86_64"))]
const OLD_FILE_CHANGES: &[i64] = &[];

/// All that `ioctl` may do. Among the rest is typing commands into the user's terminal.
const HARMLESS_IOCTLS: [libc::Ioctl; 7] =
    [libc::TCGETS, libc::TCGETS2, libc::TIOCGWINSZ, libc::TIOCGPGRP, libc::FIONBIO, libc::FIONREAD, libc::FIOCLEX];

/// The bits of a socket's type that are no flags.
const SOCKET_TYPE: u64 = 0xf;

/// What `seccompiler` cannot say, to go before its own program.
const PREAMBLE: [sock_filter; 4] = [
    // Loads the caller's address, which nothing uses. The kernel would otherwise work out the answer to every system
    // call in advance, which takes six times as long as all the rest of installing the filter.
    instruction(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, 8, 0),
    // Loads the call's number, and refuses it from 2^30 on: there the x32 interface offers every call a second time.
    instruction(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, 0, 0),
    instruction(libc::BPF_JMP | libc::BPF_JGE | libc::BPF_K, 1 << 30, 1),
    instruction(libc::BPF_RET | libc::BPF_K, libc::SECCOMP_RET_ERRNO | libc::EPERM.cast_unsigned(), 0),
];

#[expect(clippy::cast_possible_truncation, reason = "a code has 16 bits, though `libc` gives it 32")]
const fn instruction(code: u32, value: u32, skipped_if_false: u8) -> sock_filter {
    sock_filter { code: code as u16, jt: 0, jf: skipped_if_false, k: value }
}

/// Filters the calls of every thread, and of all that they start.
pub fn filter_process() -> io::Result<()> {
    seccompiler::apply_filter_all_threads(&program().map_err(refused)?).map_err(refused)
}

/// Filters the calls of this thread.
pub fn filter_thread() -> io::Result<()> {
    seccompiler::apply_filter(&program().map_err(refused)?).map_err(refused)
}

fn refused(error: impl std::fmt::Display) -> io::Error {
    io::Error::other(format!("the kernel takes no seccomp filter, so the network stays open: {error}"))
}

fn program() -> Result<BpfProgram, BackendError> {
    let always = [NETWORK, OTHER_PROCESSES, FILE_CHANGES, OLD_FILE_CHANGES].into_iter().flatten();
    let mut refusals: BTreeMap<_, _> = always.map(|call| (*call, Vec::new())).collect();
    let argument = |at, comparison, value| SeccompCondition::new(at, SeccompCmpArgLen::Dword, comparison, value);

    #[allow(clippy::unnecessary_cast, clippy::cast_sign_loss, reason = "the type differs between C libraries")]
    let is_no_harmless_one = HARMLESS_IOCTLS.map(|request| argument(1, SeccompCmpOp::Ne, request as u64));
    let is_no_harmless_one = is_no_harmless_one.into_iter().collect::<Result<_, _>>()?;
    refusals.insert(libc::SYS_ioctl, vec![SeccompRule::new(is_no_harmless_one)?]);

    // Starting a program may take a connected pair. One for datagrams, which `SOCK_RAW` gives too, can send to any name.
    let of_type = |kind: i32| {
        SeccompRule::new(vec![argument(1, SeccompCmpOp::MaskedEq(SOCKET_TYPE), kind.cast_unsigned().into())?])
    };
    let is_not_local = SeccompRule::new(vec![argument(0, SeccompCmpOp::Ne, libc::AF_UNIX.cast_unsigned().into())?])?;
    refusals.insert(libc::SYS_socketpair, vec![is_not_local, of_type(libc::SOCK_DGRAM)?, of_type(libc::SOCK_RAW)?]);

    let is_about_another_process = argument(0, SeccompCmpOp::Ne, 0)?;
    refusals.insert(libc::SYS_prlimit64, vec![SeccompRule::new(vec![is_about_another_process])?]);

    let refuse = SeccompAction::Errno(libc::EPERM.cast_unsigned());
    let filter = SeccompFilter::new(refusals, SeccompAction::Allow, refuse, std::env::consts::ARCH.try_into()?)?;
    Ok(PREAMBLE.into_iter().chain(BpfProgram::try_from(filter)?).collect())
}
