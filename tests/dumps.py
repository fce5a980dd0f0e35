"""Writes core dumps: probe-rs's MessagePack, and ELF cores as ESP-IDF lays them out."""

import struct

EM_ARM, EM_XTENSA, EM_RISCV = 40, 94, 243


def packed(value):
    if isinstance(value, int):
        return bytes([value]) if value < 128 else b"\xce" + struct.pack(">I", value)
    if isinstance(value, str):
        return bytes([0xA0 + len(value)]) + value.encode()
    if isinstance(value, dict):
        head = (
            bytes([0x80 + len(value)]) if len(value) < 16 else struct.pack(">BH", 0xDE, len(value))
        )
        return head + b"".join(packed(key) + packed(item) for key, item in value.items())
    return b"\xdd" + struct.pack(">I", len(value)) + b"".join(map(packed, value))


def probe_rs_dump(registers, memory, core="armv7m", instructions="Thumb2"):
    data = [[dict(start=start, end=start + len(piece)), piece] for start, piece in memory.items()]
    values = {number: {"U32": value} for number, value in registers.items()}
    return packed(dict(registers=values, data=data, instruction_set=instructions, core_type=core))


def elf_core(machine, threads, memory, others=None):
    """THREADS has each one's register words, by its id. OTHERS has further notes, by type."""
    notes = b""
    for kind, body in (others or {}).items():
        notes += struct.pack("<III8s", 5, len(body), kind, b"CORE") + body
    for identity, words in threads.items():
        status = struct.pack(f"<24xI44x{len(words)}I4x", identity, *words)
        notes += struct.pack("<III8s", 8, len(status), 1, b"CORE") + status
    segments = [(4, 0, notes), *((1, start, piece) for start, piece in memory.items())]
    header = b"\x7fELF\1\1\1".ljust(16, b"\0")
    header += struct.pack(
        "<HHIIIIIHHHHHH", 4, machine, 1, 0, 52, 0, 0, 52, 32, len(segments), 0, 0, 0
    )
    offset = 52 + 32 * len(segments)
    for kind, start, piece in segments:
        header += struct.pack("<8I", kind, offset, start, start, len(piece), len(piece), 6, 0)
        offset += len(piece)
    return header + b"".join(piece for _, _, piece in segments)
