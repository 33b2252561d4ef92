"""A sandbox like an agent host's, which denies a command its local sockets."""

import ctypes
import errno
import platform
import socket
import struct

_SOCKET_CALL = {"x86_64": 41, "aarch64": 198}
IS_AVAILABLE = platform.system() == "Linux" and platform.machine() in _SOCKET_CALL


def deny_local_sockets():
    """For `preexec_fn`: a seccomp filter under which making a Unix socket fails with EPERM."""
    load, jump_if_equal, give = 0x20, 0x15, 0x06
    steps = [
        (load, 0, 0, 0),  # the call's number
        (jump_if_equal, 0, 3, _SOCKET_CALL[platform.machine()]),
        (load, 0, 0, 16),  # its first argument
        (jump_if_equal, 0, 1, socket.AF_UNIX),
        (give, 0, 0, 0x50000 | errno.EPERM),
        (give, 0, 0, 0x7FFF0000),  # allowed
    ]
    program = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    no_new_privileges, set_seccomp, by_filter = 38, 22, 2
    prctl, word = ctypes.CDLL(None).prctl, ctypes.c_ulong
    assert prctl(no_new_privileges, word(1), word(0), word(0), word(0)) == 0
    assert prctl(set_seccomp, word(by_filter), struct.pack("HP", len(steps), ctypes.addressof(program))) == 0
