"""Builds the test firmware and runs it in QEMU."""

import socket
import subprocess
import time
from contextlib import contextmanager
from dataclasses import dataclass

from support import PROGRAMS, need, run

SOURCES = PROGRAMS / "firmware"
ARM, RISCV = "arm-none-eabi-gcc", "riscv64-unknown-elf-gcc"
CLANG = "clang -fuse-ld=lld --target="
HARD_FLOAT = "-mcpu=cortex-m4 -mfloat-abi=hard -mfpu=fpv4-sp-d16"


@dataclass
class Board:
    machine: str
    compiler: str
    code: int = 0
    ram: int = 0x20000000
    start: str = "cortex_m.c"

    def build(self, output, *flags):
        words = self.compiler.split()
        need(words[0])
        places = f"-Wl,--defsym=CODE={self.code},--defsym=RAM={self.ram},--gc-sections"
        sources = (SOURCES / self.start, SOURCES / "work.c", "-T", SOURCES / "link.ld")
        common = "-O2 -g -nostdlib -ffreestanding -ffunction-sections".split()
        run(*words, *common, places, *sources, "-o", output, *flags)
        return output

    @contextmanager
    def running(self, elf, *options):
        """Gives the address of QEMU's GDB server."""
        words = f"qemu-system-{self.machine} -display none -serial none -monitor none".split()
        need(words[0])
        port = free_port()
        server = ["-gdb", f"tcp:127.0.0.1:{port}", "-kernel", str(elf)]
        with subprocess.Popen([*words, *server, *options], stderr=subprocess.DEVNULL) as qemu:
            try:
                wait_for_listener(port)
                yield f"127.0.0.1:{port}"
            finally:
                qemu.kill()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for_listener(port):
    """Connecting would halt the target, so this looks at the kernel's table."""
    for _ in range(1000):
        with open("/proc/net/tcp") as table:
            if f"0100007F:{port:04X} 00000000:0000 0A" in table.read():
                return time.sleep(0.3)
        time.sleep(0.02)
    raise TimeoutError(f"nothing listens on port {port}")


def riscv(bits, compiler, harts=1):
    machine = f"riscv{bits} -M virt -smp {harts} -bios none"
    return Board(machine, f"{compiler} -mcmodel=medany", 0x80000000, 0x80100000, "start.S")


BOARDS = {
    "m0": Board("arm -M microbit", f"{ARM} -mcpu=cortex-m0"),
    "m3": Board("arm -M mps2-an385", f"{ARM} -mcpu=cortex-m3"),
    "m3-clang": Board("arm -M mps2-an385", f"{CLANG}thumbv7m-none-eabi"),
    "m4f": Board("arm -M mps2-an386", f"{ARM} {HARD_FLOAT}"),
    "m33": Board("arm -M mps2-an505", f"{ARM} -mcpu=cortex-m33", 0x10000000, 0x38000000),
    "rv32": riscv(32, f"{RISCV} -march=rv32imac_zicsr -mabi=ilp32"),
    "rv32-two": riscv(32, f"{RISCV} -march=rv32imac_zicsr -mabi=ilp32", harts=2),
    "rv64": riscv(64, RISCV),
    "a32": Board(
        "arm -M virt -nic none", f"{ARM} -mcpu=cortex-a15 -marm", 0x40100000, 0x40200000, "start.S"
    ),
    "aarch64": Board(
        "aarch64 -M virt -cpu cortex-a53 -nic none",
        (
            f"{CLANG}aarch64-linux-gnu -static -fno-pic -mgeneral-regs-only"
            " -Wl,--build-id=none,--no-eh-frame-hdr"
        ),
        0x40100000,
        0x40200000,
        "start.S",
    ),
}
