"""A scripted GDB server on loopback. It plays a Cortex-M that is always at the same place."""

import select
import socket
import struct
import threading
from dataclasses import dataclass, field

DEMCR, PCSR = 0xE000EDFC, 0xE000101C
CORE_REGISTERS = [f"r{number}" for number in range(13)] + ["sp", "lr", "pc", "xpsr", "msp", "psp"]


def run_length_encoded(body):
    pieces, at = [], 0
    while at < len(body):
        run = min(len(body[at : at + 90]) - len(body[at : at + 90].lstrip(body[at])), 90)
        run = 6 if run in (7, 8) else run  # their counts would be # and $
        pieces.append(f"{body[at]}*{chr(run + 28)}" if run > 3 else body[at] * run)
        at += run
    return "".join(pieces)


def escaped(text):
    return "".join(f"}}{chr(ord(c) ^ 32)}" if c in "#$}*" else c for c in text)


@dataclass
class Server:
    registers: dict  # by name
    memory: dict  # bytes by start
    names: list = field(default_factory=lambda: CORE_REGISTERS)
    feature: str = "org.gnu.gdb.arm.m-profile"
    has_xml: bool = True
    in_g: int = 999  # how many registers the reply to `g` has
    packet_size: int = 0x1000
    longest_reply: int = 99999
    no_ack: bool = True
    run_lengths: bool = False
    chatter: bool = False  # console output and notifications
    corrupts: bool = False  # every tenth reply, once
    ram: tuple = ()
    bad_address: str = "E01"
    while_running: str = "serve"  # or "wait", or "halt" without a word
    interrupt_signal: int = 2
    prefix: str = ""  # of thread ids
    threads: dict = field(default_factory=lambda: {1: ""})  # descriptions by id
    threads_as_xml: bool = False
    resets: tuple = ("reset halt",)
    on_resume: object = None  # is given the server and the count of resumes

    def __enter__(self):
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self.listener.getsockname()[1]}"
        self.log, self.reads, self.selected = [], [], []
        self.running = self.silent = self.skips_acks = False
        self.resumes = self.halts = self.replies = 0
        self.held = self.last = None
        self.thread = threading.Thread(target=self.serve, daemon=True)
        self.thread.start()
        return self

    def __exit__(self, *details):
        self.thread.join(10)
        self.listener.close()

    def serve(self):
        self.connection = self.listener.accept()[0]
        self.connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        try:
            with self.connection, self.connection.makefile("rb", buffering=0) as stream:
                assert stream.read(1) == b"+"
                while select.select([stream], [], [], 10)[0] and (byte := stream.read(1)):
                    self.take(byte, stream)
        except (OSError, ValueError):
            pass

    def take(self, byte, stream):
        if byte == b"\3" and self.running:
            self.halts += 1
            self.stop(self.interrupt_signal)
        elif byte == b"-":
            self.connection.sendall(self.last)
        elif byte == b"$":
            packet = b"".join(iter(lambda: stream.read(1) or b"#", b"#")).decode()
            stream.read(1), stream.read(1)
            self.log.append(packet)
            if self.running and self.while_running == "halt":
                self.running = False
                return
            if not self.skips_acks:
                self.connection.sendall(b"+")
            if self.running and self.while_running == "wait":
                self.held = packet
            else:
                self.send(self.answer(packet))

    def send(self, body, start="$"):
        if body is None or self.silent:
            return
        body = run_length_encoded(body) if self.run_lengths and "}" not in body else body
        self.last = f"{start}{body}#{sum(body.encode()) % 256:02x}".encode()
        self.replies += 1
        spoiled = self.corrupts and self.replies % 10 == 0
        self.connection.sendall(self.last[:1] + b"?" + self.last[1:] if spoiled else self.last)

    def stop(self, number, reason=""):
        self.running = False
        if self.chatter:
            self.send("oocd_keepalive:00", start="%")
            self.send("O" + b"halted\n".hex())
        thread = list(self.threads)[self.halts % len(self.threads)]
        self.send(f"T{number:02x}{reason}thread:{self.prefix}{thread:x};")
        if self.held:
            self.send(self.answer(self.held))
            self.held = None

    def document(self, name):
        if name == "target.xml":
            return "<?xml version='1.0'?><!DOCTYPE target SYSTEM 'gdb-target.dtd'><target><!-- #} --><architecture>armv7</architecture><xi:include href='core.xml'/></target>"  # noqa: E501
        if name == "core.xml":
            rows = "".join(f'<reg name="{name}" bitsize="32"/>' for name in self.names)
            return f'<feature name="{self.feature}">{rows}</feature>'
        if name == "memory-map":
            rows = (f'<memory type="ram" start="{a:#x}" length="{b - a:#x}"/>' for a, b in self.ram)
            return f"<memory-map>{''.join(rows)}</memory-map>"
        rows = (f'<thread id="{id:x}" name="{name}"/>' for id, name in self.threads.items())
        return f"<threads>{''.join(rows)}</threads>"

    def register(self, name):
        value = self.registers.get(name, 0)
        return "x" * 8 if value is None else struct.pack("<I", value).hex()

    def read(self, address, size):
        self.reads.append((address, size))
        assert 2 * size <= self.packet_size
        for start, data in self.memory.items():
            if start <= address and address + size <= start + len(data):
                return data[address - start :][: min(size, self.longest_reply)].hex()
        return self.bad_address or "00" * size

    def answer_query(self, packet):
        if packet.startswith("qSupported"):
            offers = {"QStartNoAckMode+": self.no_ack, "qXfer:features:read+": self.has_xml}
            offers.update(
                {"qXfer:memory-map:read+": self.ram, "qXfer:threads:read+": self.threads_as_xml}
            )
            return ";".join([f"PacketSize={self.packet_size:x}", *filter(offers.get, offers)])
        if packet.startswith("qXfer"):
            _, kind, _, name, span = packet.split(":")
            offset, size = (int(number, 16) for number in span.split(","))
            rest = self.document(name or kind)[offset:]
            return "lm"[len(rest) > min(size, 100)] + escaped(rest[: min(size, 100)])
        if packet.startswith("qRcmd"):
            return "OK" if bytes.fromhex(packet[6:]).decode() in self.resets else "E01"
        if self.threads_as_xml:
            return ""
        if packet.startswith("qThreadExtraInfo"):
            return self.threads[int(packet[17:].split(".")[-1], 16)].encode().hex()
        ids = ",".join(f"{self.prefix}{id:x}" for id in self.threads)
        return {"qfThreadInfo": f"m{ids}", "qsThreadInfo": "l"}.get(packet, "")

    def answer(self, packet):
        if packet == "c":
            self.running = True
            self.resumes += 1
            return self.on_resume(self, self.resumes) if self.on_resume else None
        if packet == "?":
            return self.stop(5)
        if packet == "g":
            return "".join(map(self.register, self.names[: self.in_g]))
        if packet[0] == "p":
            return self.register(self.names[int(packet[1:], 16)])
        if packet[0] == "m":
            return self.read(*(int(number, 16) for number in packet[1:].split(",")))
        if packet[0] == "M":
            self.memory[int(packet[1:].split(",")[0], 16)] = bytes.fromhex(packet.split(":")[1])
        elif packet.startswith("Hg"):
            self.selected.append(packet[2:])
        elif packet == "QStartNoAckMode":
            self.skips_acks = True
        else:
            return self.answer_query(packet)
        return "OK"
