"""Drives tacctl through a real adb and adbd, loses the device, and prints what happened as JSON.

adbd is a shell for anyone, on every interface and on vsock. So this program must be the first
process of new network and PID namespaces, and it refuses vsock sockets before it starts anything.
"""

import ctypes as c
import errno
import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

CANNOT_ISOLATE = 77
SERIAL = "127.0.0.1:5600"


def is_isolated(outer_network):
    if os.getpid() != 1 or os.readlink("/proc/self/ns/net") == outer_network:
        return False
    allow, fail_with, equal = 0x7FFF0000, 0x50000, 4
    seccomp = c.CDLL("libseccomp.so.2")
    seccomp.seccomp_init.restype = c.c_void_p
    rules = c.c_void_p(seccomp.seccomp_init(allow))
    family_is_vsock = (c.c_uint64 * 3)(equal << 32, socket.AF_VSOCK, 0)
    call = seccomp.seccomp_syscall_resolve_name(b"socket")
    if seccomp.seccomp_rule_add_array(
        rules, fail_with | errno.EDOM, call, 1, family_is_vsock
    ) or seccomp.seccomp_load(rules):
        return False
    try:
        socket.socket(socket.AF_VSOCK).close()
    except OSError as error:
        # No kernel gives this error by itself.
        return error.errno == errno.EDOM and not subprocess.call(["ip", "link", "set", "lo", "up"])
    return False


def adb(*words):
    return subprocess.run(["adb", *words], capture_output=True, text=True, timeout=60).stdout


def attach(unpacked):
    libraries = ":".join(map(str, unpacked.glob("usr/lib/*/android")))
    variables = {"ADBD_PORT": SERIAL.split(":")[1], "LD_LIBRARY_PATH": libraries}
    daemon = subprocess.Popen(
        [next(unpacked.glob("usr/**/*bin/adbd"))],
        env=os.environ | variables,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    for _ in range(100):
        adb("disconnect")
        adb("connect", SERIAL)
        if adb("-s", SERIAL, "get-state").strip() == "device":
            return daemon
        time.sleep(0.2)
    raise TimeoutError("adbd did not start")


def session(tacctl, unpacked, folder, *profile):
    storage = Path(folder, "storage")
    storage.mkdir()
    for name in [name for name in os.environ if name.startswith(("ADB_", "ANDROID_"))]:
        del os.environ[name]
    os.environ |= {"HOME": folder, "ADB_MDNS": "0"}
    os.chdir(folder)
    results, flags = {}, ["--runtime", "runtime", "--runs=5", "--adb", SERIAL]
    # Both mounts are private too. With the second, adb's server can find no USB device.
    subprocess.run(["mount", "--bind", storage, "/var/tmp"], check=True)
    subprocess.run(["mount", "-t", "tmpfs", "none", "/dev/bus"], stderr=subprocess.DEVNULL)
    if list(Path("/dev/bus").glob("*")):
        sys.exit(CANNOT_ISOLATE)

    def record(name, *words, at_line=lambda line: None):
        with subprocess.Popen(
            [tacctl, *words, *flags], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
        ) as process:
            log = ""
            for line in process.stderr:
                log += line
                at_line(line)
            printed = process.stdout.read()
        files = sorted(path.name for path in Path().glob("tuned*"))
        results[name] = {"status": process.returncode, "out": printed, "log": log, "files": files}

    record("no device", "run", "out.tflite")
    daemon = attach(Path(unpacked))
    record("run", "run", "out.tflite", "--json")
    results["left on the device"] = os.listdir(storage)
    tune = ["tune", "chain.tflite", "-o", "tuned.tflite", *profile]
    record("lost", *tune, at_line=lambda line: "measuring" in line and daemon.kill())
    daemon.kill()
    daemon.wait()
    attach(Path(unpacked))
    record("resumed", *tune)
    return results


if __name__ == "__main__":
    if not is_isolated(sys.argv[1]):
        sys.exit(CANNOT_ISOLATE)
    # When this process ends, the kernel ends adbd and adb's server with it.
    print(json.dumps(session(*sys.argv[2:])))
