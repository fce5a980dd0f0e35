"""The ways in which GDB servers differ, against a scripted one."""

import socket
import struct

import pytest
from frozen import RAM, TOP, Frozen
from gdb_server import CORE_REGISTERS, DEMCR, PCSR, Server
from support import fold, profmill, profmill_json

DIALECTS = {
    "openocd": dict(packet_size=0x4000, chatter=True, bad_address="", ram=((RAM, 1 << 32),)),
    "probe-rs": dict(
        run_lengths=True, names=CORE_REGISTERS + ["xpsr", "msp", "psp"], ram=((RAM, TOP),)
    ),
    "pyocd": dict(packet_size=0x800, while_running="wait", threads_as_xml=True),
    "j-link": dict(no_ack=False, interrupt_signal=5, resets=("reset",)),
    "qemu": dict(
        no_ack=False, prefix="p01.", threads={1: "CPU#0 [running]"}, resets=("system_reset",)
    ),
    "short g": dict(in_g=13),
    "short reads": dict(longest_reply=6),
    "tiny packets": dict(packet_size=0x80),
    "noisy line": dict(no_ack=False, corrupts=True),
    "another order": dict(names=CORE_REGISTERS[::-1]),
}


@pytest.fixture(scope="module")
def frozen(tmp_path_factory):
    return Frozen(tmp_path_factory.mktemp("frozen"))


def serve(frozen, **traits):
    return Server(dict(frozen.registers), frozen.memory(), **traits)


def sample(frozen, server, *options, duration=0.5, status=0):
    output = frozen.elf.with_suffix(".folded")
    target = ("--gdb", server.address, "--elf", frozen.elf, "--rate", 500, "--duration", duration)
    result = profmill("sample", *target, "-o", output, *options, status=status)
    return fold(output) if not status else None, result


def assert_unharmed(server, allowed=()):
    assert server.running and not [packet for packet in server.log if packet[0] in "MXPGDkZ"]
    for address, size in server.reads:
        assert (
            address in allowed
            or address + size <= len(server.memory[0])
            or RAM <= address <= TOP - size
        )


@pytest.mark.parametrize("name", DIALECTS)
def test_dialect(name, frozen):
    with serve(frozen, **DIALECTS[name]) as server:
        stacks, result = sample(frozen, server, "--reset")
    assert stacks == {("core0", *frozen.stack): server.halts} and result.stderr == ""
    assert_unharmed(server)


def test_a_known_stack_takes_one_read(frozen):
    with serve(frozen) as server:
        sample(frozen, server)
    assert [packet[0] for packet in server.log[-4:]] == ["g", "m", "m", "c"]  # there are two stacks


def test_without_xml_or_psp_the_stack_is_marked_as_cut(frozen):
    with serve(frozen, has_xml=False) as server:
        stacks, _ = sample(frozen, server)
    assert list(stacks) == [("core0", "[truncated]", "on_call", "leaf")]


@pytest.mark.parametrize("psp", [None, 0x30000000, 0x40001000, 0xE000E010])
def test_a_bad_pointer_cuts_one_stack_and_reads_no_device(psp, frozen):
    def spoil(server, resumes):
        server.registers["psp"] = psp if resumes == 2 else frozen.registers["psp"]

    with serve(frozen, on_resume=spoil) as server:
        stacks, _ = sample(frozen, server)
    assert stacks[("core0", "[truncated]", "on_call", "leaf")] == 1 and len(stacks) == 2
    assert max(address for address, _ in server.reads) < 0x40000000


@pytest.mark.parametrize("as_xml", [False, True])
def test_tasks_are_named(as_xml, frozen):
    names = ("idle", "net rx") if as_xml else ("Name: idle, State: Ready", "Name: net rx")
    with serve(
        frozen, threads=dict(zip((0x20000100, 0x20000200), names)), threads_as_xml=as_xml
    ) as server:
        stacks, _ = sample(frozen, server)
    assert {stack[0] for stack in stacks} == {"idle", "net rx"}
    assert server.selected[:2] == ["20000200", "20000100"]


def test_cores_as_threads_and_as_ports(frozen):
    with serve(frozen, threads={1: "", 2: ""}) as server:
        stacks, _ = sample(frozen, server, "--cores", 1)
    assert {stack[0] for stack in stacks} == {"core1"} and set(server.selected) == {"2"}
    with serve(frozen) as first, serve(frozen) as second:
        stacks, _ = sample(frozen, first, "--gdb", second.address)
    assert stacks == {("core0", *frozen.stack): first.halts, ("core1", *frozen.stack): second.halts}
    assert first.running and second.running and abs(first.halts - second.halts) <= 1


@pytest.mark.parametrize(
    "while_running, control", [("serve", 1), ("serve", 1 << 24), ("wait", 1), ("halt", 1)]
)
def test_pcsr_is_used_where_it_can_be_and_restored(while_running, control, frozen):
    with serve(frozen, while_running=while_running) as server:
        server.memory.update(
            {DEMCR: struct.pack("<I", control), PCSR: struct.pack("<I", frozen.leaf)}
        )
        stacks, _ = sample(frozen, server, "--unwind", "pc")
    assert list(stacks) == [("core0", "leaf")] and server.running
    assert (server.halts == 0) == (while_running == "serve")
    writes = [packet for packet in server.log if packet[0] == "M"]
    assert writes == (["Me000edfc,4:01000001", "Me000edfc,4:01000000"] if control == 1 else [])


def test_a_stop_that_we_did_not_ask_for_is_no_sample(frozen):
    def hit_breakpoint(server, resumes):
        if resumes == 3:
            server.stop(5)

    with serve(frozen, on_resume=hit_breakpoint) as server:
        stacks, result = sample(frozen, server)
    assert sum(stacks.values()) <= server.halts and "stopped by itself 1 times" in result.stderr
    with serve(frozen, on_resume=lambda server, _: server.stop(5, "hwbreak:;")) as server:
        assert "breakpoint" in sample(frozen, server, duration=600, status=1)[1].stderr


ENDINGS = {
    "closed the connection|was lost": lambda server: server.connection.shutdown(socket.SHUT_RDWR),
    "has not answered": lambda server: setattr(server, "silent", True),
    "has exited": lambda server: server.send("W00"),
}


@pytest.mark.parametrize("message", ENDINGS)
def test_a_lost_server_keeps_the_samples_so_far(message, frozen):
    with serve(
        frozen, on_resume=lambda server, n: ENDINGS[message](server) if n == 6 else None
    ) as server:
        stacks, result = sample(frozen, server, duration=600)
    assert sum(stacks.values()) == 5 and any(part in result.stderr for part in message.split("|"))
    assert server.running or "exited" in message


def test_a_fractional_rate_and_the_figures(frozen, tmp_path):
    with serve(frozen) as server:
        target = ("--gdb", server.address, "--elf", frozen.elf)
        figures = profmill_json("sample", *target, "--rate", 0.1, "--duration", 1, cwd=tmp_path)
    assert figures["samples"] == server.halts == 1 and figures["halt_us_median"] > 0


def test_an_output_that_cannot_be_written_leaves_the_target_running(frozen, tmp_path):
    with serve(frozen) as server:
        sample(frozen, server, "-o", tmp_path / "absent" / "flame.html", status=1)
    assert_unharmed(server)
