"""Firmware stopped at a known place, for scripted servers and generated dumps."""

import re
import struct

from boards import BOARDS
from support import run

RAM, TOP = 0x20000000, 0x20004000
TASK = ("reset", "main", "sixty", "inlined", "leaf")


def after_call(listing, caller, callee):
    body = listing.split(f"<{caller}>:")[1]
    return int(re.search(rf"(\w+):.*\tbl\t\w+ <{callee}>", body)[1], 16) + 5


class Frozen:
    """In a handler's leaf on the main stack, which interrupted TASK on the process stack."""

    stack = ("reset", "main", "sixty", "inlined", "leaf", "on_call", "leaf")

    def __init__(self, folder):
        self.elf = BOARDS["m3"].build(folder / "firmware.elf")
        run("arm-none-eabi-objcopy", "-O", "binary", "-j", ".text", self.elf, folder / "code")
        self.code = (folder / "code").read_bytes()
        listing = run("arm-none-eabi-objdump", "-d", self.elf).stdout
        self.leaf = int(re.search(r"(\w+) <leaf>:", listing)[1], 16)
        self.ram = bytearray(TOP - RAM)
        # Each caller's frame, with the return address on top where the function saved one.
        psp = TOP - 0x1000
        psp = self.push_frame(listing, psp, "main", after_call(listing, "reset", "main"))
        psp = self.push_frame(listing, psp, "sixty", after_call(listing, "main", "sixty"))
        link = after_call(listing, "sixty", "leaf")
        psp -= 36  # with a word of padding, which bit 9 of xPSR tells of
        struct.pack_into(
            "<8I", self.ram, psp - RAM, 0, 0, 0, 0, 0, link, self.leaf, 1 << 24 | 1 << 9
        )
        sp = self.push_frame(listing, TOP, "on_call", 0xFFFFFFFD)
        self.registers = dict(
            sp=sp, msp=sp, psp=psp, pc=self.leaf, lr=after_call(listing, "on_call", "leaf")
        )

    def push_frame(self, listing, sp, function, return_address):
        saved = re.search(r"(?:push|stmdb)\t.*\{(.*)\}", listing.split(f"<{function}>:")[1])[1]
        struct.pack_into("<I", self.ram, sp - 4 - RAM, return_address)
        return sp - 4 * len(saved.split(","))

    def memory(self):
        return {0: self.code, RAM: bytes(self.ram)}
