"""Prints the manual page or a shell's completions, made from profmill's own help.

Usage: from_help.py man|bash|zsh PROGRAM
"""

import os
import re
import subprocess
import sys
from dataclasses import dataclass

OPTION = re.compile(r"^  +((?:-\w, )?--[\w-]+|-\w)(?: (\S+))?\s\s+(\S.*)$", re.MULTILINE)
TOOLS = "redox-kprofiling harvey-profile nacl-oprofile"


@dataclass(frozen=True)
class Option:
    names: tuple[str, ...]
    value: str
    text: str

    @property
    def choices(self) -> str:
        return (
            self.value.replace("|", " ") if re.fullmatch(r"[a-z]+(\|[a-z]+)+", self.value) else ""
        )


@dataclass
class Command:
    name: str
    summary: str
    usage: str
    examples: list[str]
    options: list[Option]


def output_of(program: str, *words: str) -> str:
    # A leak check cannot run where the build itself is traced.
    env = dict(os.environ, ASAN_OPTIONS="detect_leaks=0")
    return subprocess.check_output([os.path.abspath(program), *words], text=True, env=env)


def read_commands(program: str) -> list[Command]:
    commands = []
    for name, summary in re.findall(r"(?m)^  (\w+)  +(.*)$", output_of(program, "--help")):
        text = output_of(program, name, "--help")
        options = [Option(tuple(names.split(", ")), *rest) for names, *rest in OPTION.findall(text)]
        usage = text.splitlines()[0].removeprefix("usage: ")
        commands.append(Command(name, summary, usage, re.findall(r"(?m)^  (p.*)$", text), options))
    return commands


def roff(text: str) -> str:
    return "\\&" + text.replace("\\", "\\e").replace("-", "\\-")


def roff_options(options: list[Option]) -> list[str]:
    return [
        f".TP\n\\fB{roff(', '.join(one.names))}\\fR {roff(one.value)}\n{roff(one.text)}"
        for one in options
    ]


def man(commands: list[Command], version: str) -> list[str]:
    everyone = [
        command.options for command in commands if command.name in ("flame", "doctor", "export")
    ]
    common = [one for one in everyone[0] if all(one in options for options in everyone)]
    lines = [
        f'.TH PROFMILL 1 "" "{version}"',
        (
            ".SH NAME\nprofmill \\- turn CPU samples into named call stacks, flame graphs, tables"
            " and diffs"
        ),
        ".SH SYNOPSIS\n.B profmill\n.I COMMAND\n.RI [ OPTION ...]\\ [ INPUT ...]",
        ".SH DESCRIPTION\nINPUT defaults to perf.data, and \\- is standard input.",
        "Its format is detected, with any gzip or zstd around it.\n.SH COMMANDS",
    ]
    for command in commands:
        lines += [
            f".SS {roff(command.usage)}",
            roff(f"{command.summary[0].upper()}{command.summary[1:]}."),
        ]
        lines += roff_options([one for one in command.options if one not in common])
        lines += [".PP\n.nf\n.RS", *map(roff, command.examples), ".RE\n.fi"]
    return [
        *lines,
        ".SH COMMON OPTIONS",
        *roff_options(common),
        (
            ".SH EXIT STATUS\n.TP\n0\nDone, perhaps with warnings.\n.TP\n1\nFailed, or warned under"
            " \\-\\-strict."
        ),
        ".TP\n2\nWrong usage.\n.TP\n3\nA gate was not met.\n.SH SEE ALSO\n.BR perf\\-record (1)",
    ]


def bash(commands: list[Command], version: str) -> list[str]:
    names = " ".join(command.name for command in commands)
    lines = [
        '_profmill() {\n\tlocal word=$2 words=\n\tcase "$COMP_CWORD ${COMP_WORDS[1]} $3 $word" in'
    ]
    lines += [f"\t'1 '*) words='{names}' ;;", f"\t'2 compat '*) words='{TOOLS}' ;;"]
    for command in commands:
        for option in (option for option in command.options if option.choices):
            lines.append(f"\t*' {command.name} {option.names[-1]} '*) words='{option.choices}' ;;")
        flags = " ".join(name for option in command.options for name in option.names)
        lines.append(f"\t*' {command.name} '*' -'*) words='{flags}' ;;")
    lines.append('\tesac\n\tmapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")\n}')
    return [*lines, "complete -o default -F _profmill profmill"]


def zsh_quoted(text: str) -> str:
    return re.sub(r"([][:])", r"\\\1", text).replace("'", "'\\''")


def zsh(commands: list[Command], version: str) -> list[str]:
    lines = ["#compdef profmill", "local -a commands=("]
    lines += [f"\t'{command.name}:{zsh_quoted(command.summary)}'" for command in commands]
    lines += [
        ")",
        "((CURRENT > 2)) || { _describe command commands; return }",
        "shift words; ((CURRENT--))",
    ]
    lines += ["case $words[1] in", f"compat) _arguments '1:tool:({TOOLS})' '*:file:_files' ;;"]
    for command in (command for command in commands if command.options):
        lines.append(f"{command.name}) _arguments \\")
        for option in command.options:
            action = f"({option.choices})" if option.choices else "_files"
            value = f":{zsh_quoted(option.value)}:{action}" if option.value else ""
            lines += [f"\t'*{name}[{zsh_quoted(option.text)}]{value}' \\" for name in option.names]
        lines.append("\t'*:input:_files' ;;")
    return [*lines, "esac"]


def main() -> None:
    kind, program = sys.argv[1:]
    write = {"man": man, "bash": bash, "zsh": zsh}[kind]
    print(*write(read_commands(program), output_of(program, "--version").strip()), sep="\n")


if __name__ == "__main__":
    main()
